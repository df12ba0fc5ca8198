import { priorsFigure } from '../src/report/figures/paper.js';
import { aggregate, estimate, grid } from '../src/stages/index.js';
import { logs, paperFigure } from './shared.js';

const PRIORS = Array.from({ length: 50 }, (_, i) => (i + 1) / 100);
const strengths = [2, 4, 10].map((gamma) => ({ gamma, delta: gamma, side: 'lower' as const }));

export const anyConfounder = paperFigure({
  name: 'any-confounder',
  rows: logs.pipe(
    estimate([
      ...strengths.flatMap((strength) => grid({ estimator: 'robust-mdp', ...strength, p: PRIORS })),
      ...strengths.map((strength) => ({ estimator: 'any-confounder' as const, ...strength })),
    ]),
    aggregate(),
  ),
  caption:
    'Not in the paper. The robust MDP’s lower bound depends on the assumed probability p of a two-valued ' +
    'confounder, and p and 1 − p give the same bound. The dashed floors hold for every confounder, with any ' +
    'number of levels and any distribution.',
  spec: priorsFigure,
});
