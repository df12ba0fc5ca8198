// Lower bounds against Γ.
import type { Observable } from 'rxjs';

import { boundsFigure } from '../src/report/figures/paper.js';
import {
  aggregate,
  bootstrap,
  type Cell,
  combine,
  estimate,
  factRows,
  grid,
  type Row,
  type Snapshot,
} from '../src/stages/index.js';
import { confounded, distributions, logs, nominal, paperFigure, REPLICATES } from './shared.js';

/** The paper's values of Γ and of Δ. */
export const GRID = [1.1, 1.5, 2, 3, 4, 6, 8, 10];

/** The robust MDP's lower bound at each Δ, and confounded FQE's, along the grid of Γ. */
export function lowerBounds({ delta, p = 0.5 }: { delta: readonly number[]; p?: number }): Cell[] {
  return [
    ...grid({ estimator: 'robust-mdp', side: 'lower', p, delta, gamma: GRID }),
    ...grid({ estimator: 'confounded-fqe', side: 'lower', gamma: GRID }),
  ];
}

const withNominal = (cells: readonly Cell[]): Observable<Snapshot<Row[]>> =>
  logs.pipe(estimate([nominal, ...cells]), aggregate());
const facts = confounded().pipe(factRows());

export const bounds = paperFigure({
  name: 'bounds',
  rows: combine({
    bounds: withNominal(lowerBounds({ delta: GRID })),
    bands: logs.pipe(bootstrap({ replicates: REPLICATES }), estimate(lowerBounds({ delta: [2] })), distributions()),
    facts,
  }),
  caption:
    'After Figure 1. Lower bounds on the evaluation policy’s value as the confounding Γ of the logged policy ' +
    'grows. Limiting the confounding Δ of the transitions tightens them. Δ = 2 and confounded FQE are shaded down ' +
    `to the end of the 95% percentile interval of ${REPLICATES} bootstrap replicates. “Nominal” ignores confounding; ` +
    '“behaviour” and “true” are the exact values of the logged and the evaluation policy.',
  spec: boundsFigure,
});

export const rectangularity = paperFigure({
  name: 'rectangularity',
  rows: combine({ bounds: withNominal(lowerBounds({ delta: [10, 100, 1e6] })), facts }),
  caption:
    'After Figure 2, and appendix Figure 3. As Δ grows the robust MDP falls towards confounded FQE. A gap that ' +
    'remains comes from fixing p = 0.5 and from making one confounder serve all of a state’s actions.',
  spec: boundsFigure,
});

export const priors = [0.1, 0.4, 0.45].map((p, i) =>
  paperFigure({
    name: `p-${p}`,
    rows: combine({ bounds: withNominal(lowerBounds({ delta: GRID, p })), facts }),
    caption:
      `Appendix Figure ${4 + i}. The lower bounds when the robust MDP assumes that one level of u has probability ` +
      `p = ${p}. The logs are unchanged, with both levels equally likely, and confounded FQE does not use p.`,
    spec: boundsFigure,
  }),
);
