import { boundsFigure } from '../src/report/figures/paper.js';
import { aggregate, combine, estimate, factRows } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { lowerBounds, nominal } from './parts/cells.js';
import { confounded, logs } from './parts/sources.js';

export const rectangularity = pipeline({
  name: 'rectangularity',
  rows: combine({
    bounds: logs.pipe(estimate([nominal, ...lowerBounds({ delta: [10, 100, 1e6] })]), aggregate()),
    facts: confounded().pipe(factRows()),
  }),
  figures: {
    rectangularity: {
      caption:
        'After Figure 2, and appendix Figure 3. As Δ grows the robust MDP falls towards confounded FQE. A gap that ' +
        'remains comes from fixing p = 0.5 and from making one confounder serve all of a state’s actions.',
      spec: boundsFigure,
    },
  },
});
