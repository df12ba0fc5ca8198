import { benchmarks } from '../src/environments/spec.js';
import { horizonFigure } from '../src/report/figures/paper.js';
import { aggregate, combine, estimate, factRows, grid, simulate } from '../src/stages/index.js';
import { confounded, logs, paperFigure, STEPS } from './shared.js';

const HORIZONS = [1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140, 200];
const WITH_THOSE_BEFORE = [...new Set(HORIZONS.flatMap((horizon) => [horizon - 1 || 1, horizon]))];

export const horizon = paperFigure({
  name: 'horizon',
  rows: combine({
    bounds: logs.pipe(
      estimate(({ facts: { trueGamma: gamma, trueDelta: delta } }) =>
        grid({ estimator: ['fqe', 'confounded-fqe', 'robust-mdp'], side: 'lower', gamma, delta, horizon: HORIZONS }),
      ),
      aggregate(),
    ),
    facts: confounded(benchmarks.flatMap((spec) => HORIZONS.map((steps) => ({ ...spec, horizon: steps })))).pipe(
      factRows(),
    ),
    endless: confounded([
      { name: 'ope-gridworld', label: 'ope-gridworld, never ending', goalEnds: false, discount: 1 },
    ]).pipe(
      simulate({ steps: STEPS }),
      estimate(({ facts: { trueGamma: gamma } }) => [
        ...grid({ estimator: 'confounded-fqe', side: 'lower', gamma, horizon: WITH_THOSE_BEFORE }),
        { estimator: 'steady-state', side: 'lower', gamma },
      ]),
      aggregate(),
    ),
  }),
  caption:
    'After Figure 3. Lower bounds at each environment’s true Γ and Δ, for horizons up to 200, all from the same ' +
    'short episodes. In the last row the gridworld’s goal does not end the episode and nothing is discounted: ' +
    'confounded FQE’s reward per step approaches the steady-state bound, which is a linear program.',
  spec: horizonFigure,
});
