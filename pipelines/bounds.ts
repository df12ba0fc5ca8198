import { boundsFigure } from '../src/report/figures/paper.js';
import { aggregate, bootstrap, combine, estimate, factRows } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { lowerBounds, nominal } from './parts/cells.js';
import { distributions } from './parts/distributions.js';
import { confounded, GRID, logs, REPLICATES } from './parts/sources.js';

export const bounds = pipeline({
  name: 'bounds',
  rows: combine({
    bounds: logs.pipe(estimate([nominal, ...lowerBounds({ delta: GRID })]), aggregate()),
    bands: logs.pipe(bootstrap({ replicates: REPLICATES }), estimate(lowerBounds({ delta: [2] })), distributions()),
    facts: confounded().pipe(factRows()),
  }),
  figures: {
    bounds: {
      caption:
        'After Figure 1. Lower bounds on the evaluation policy’s value as the confounding Γ of the logged policy ' +
        'grows. Limiting the confounding Δ of the transitions tightens them. Δ = 2 and confounded FQE are shaded down ' +
        `to the end of the 95% percentile interval of ${REPLICATES} bootstrap replicates. “Nominal” ignores confounding; ` +
        '“behaviour” and “true” are the exact values of the logged and the evaluation policy.',
      spec: boundsFigure,
    },
  },
});
