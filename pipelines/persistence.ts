import { persistenceFigure } from '../src/report/figures/paper.js';
import { aggregate, combine, estimate, factRows, grid, simulate } from '../src/stages/index.js';
import { confounded, paperFigure, STEPS } from './shared.js';

export const persistence = paperFigure({
  name: 'persistence',
  rows: combine({
    bounds: confounded().pipe(
      simulate({ steps: STEPS, persistent: [false, true] }),
      estimate(({ facts: { trueGamma: gamma, trueDelta: delta } }) =>
        grid({ estimator: ['confounded-fqe', 'robust-mdp', 'any-confounder'], gamma, delta }),
      ),
      aggregate(),
    ),
    facts: confounded().pipe(factRows()),
  }),
  caption:
    'Not in the paper. Each bar runs from a lower to an upper bound. The bounds assume that u is drawn afresh at ' +
    'each step. When it lasts the episode they promise nothing: on ope-mc they miss the true value.',
  spec: persistenceFigure,
});
