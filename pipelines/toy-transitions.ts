import * as rx from 'rxjs';

import { compute } from '../src/engine/engine.js';
import { TOY_STATES } from '../src/environments/benchmarks.js';
import { transitionsFigure } from '../src/report/figures/transitions.js';
import { finished } from '../src/stages/index.js';
import { confounded, paperFigure } from './shared.js';

export const toyTransitions = paperFigure({
  name: 'toy-transitions',
  rows: confounded([{ name: 'toy' }]).pipe(
    rx.mergeMap(({ environment }) => compute(environment)),
    rx.map(finished),
  ),
  caption:
    'Appendix Figures 1 and 2. The toy’s transitions under each value of the hidden u, whatever the action. ' +
    'Each state shows the reward for entering it or staying in it, and Good ends the episode.',
  spec: (environment) => transitionsFigure(environment, TOY_STATES),
});
