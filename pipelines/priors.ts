import { boundsFigure } from '../src/report/figures/paper.js';
import { aggregate, combine, estimate, factRows } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { lowerBounds, nominal } from './parts/cells.js';
import { confounded, GRID, logs } from './parts/sources.js';

export const priors = [0.1, 0.4, 0.45].map((p, i) =>
  pipeline({
    name: `p-${p}`,
    rows: combine({
      bounds: logs.pipe(estimate([nominal, ...lowerBounds({ delta: GRID, p })]), aggregate()),
      facts: confounded().pipe(factRows()),
    }),
    figures: {
      [`p-${p}`]: {
        caption:
          `Appendix Figure ${4 + i}. The lower bounds when the robust MDP assumes that one level of u has probability ` +
          `p = ${p}. The logs are unchanged, with both levels equally likely, and confounded FQE does not use p.`,
        spec: boundsFigure,
      },
    },
  }),
);
