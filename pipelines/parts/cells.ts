import { type Cell, grid } from '../../src/stages/index.js';
import { GRID } from './sources.js';

type Values = readonly number[];

export const nominal: Cell = { estimator: 'fqe', side: 'lower' };

/** The robust MDP's lower bound at each Δ, and confounded FQE's, along the grid of Γ. */
export function lowerBounds({ delta, p = 0.5 }: { delta: Values; p?: number }): Cell[] {
  return [
    ...grid({ estimator: 'robust-mdp', side: 'lower', p, delta, gamma: GRID }),
    ...grid({ estimator: 'confounded-fqe', side: 'lower', gamma: GRID }),
  ];
}

/** NKYB confounds only the first step, so the robust MDP that it is compared with does too. */
export function againstNkyb(gamma: Values, nkybGamma = gamma): Cell[] {
  return [
    nominal,
    ...grid({ estimator: 'robust-mdp', side: 'lower', p: 0.5, delta: Infinity, confoundedSteps: 1, gamma }),
    ...grid({ estimator: 'nkyb', side: 'lower', gamma: nkybGamma }),
  ];
}
