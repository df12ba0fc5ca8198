import { rewardRange } from '../../model/table.js';
import type { Method, Sample } from '../method.js';
import { parametersNamed } from '../parameters.js';
import { startingIn } from '../sample.js';
import { diagnose } from '../tables/diagnostics.js';
import { anyConfounder, fitTables } from '../tables/methods.js';
import { scoredBound } from '../tables/scores/scores.js';
import { steadyStateBound } from './steady-state.js';

/** The imagined row's effect on each step is averaged over this many. */
const LONG_RUN = 1000;

export const steadyState: Method<Sample> = {
  name: 'steady-state',
  module: import.meta.url,
  parameters: parametersNamed('gamma', 'delta', 'minCount'),
  hidden: 'fresh',
  family: 'tables',
  option: { name: 'steadyState', help: 'bound the reward per step in the long run, for a process that never ends' },
  perStep: true,
  fit: fitTables,
  among: startingIn,
  bound: async ({ model }, query) => ({
    value: await steadyStateBound(model, query.policy, query, query.side, query.objective),
  }),
  async scores(sample, query) {
    const bound = await this.bound(sample, query);
    const objective = { ...query.objective, horizon: LONG_RUN, discount: 1 };
    const { imagined } = scoredBound(sample, { ...query, objective }, query, false);
    const [lower, upper] = rewardRange(sample.model);
    return { ...bound, imagined: imagined / LONG_RUN, possible: { lower, upper } };
  },
  diagnose,
  benchmark: (sample, column, question) => anyConfounder.benchmark!(sample, column, question),
};
