import type { Method, Sample } from '../method.js';
import { parametersNamed } from '../parameters.js';
import { resampledBound } from '../tables/scores/scores.js';
import { diagnose } from '../tables/diagnostics.js';
import { nkybBound } from './nkyb.js';

export const nkyb: Method<Sample> = {
  name: 'nkyb',
  module: import.meta.url,
  parameters: parametersNamed('gamma', 'horizon', 'discount'),
  needs: { episodes: true, merged: true },
  hidden: 'lasting',
  family: 'tables',
  option: {
    name: 'nkyb',
    help: 'the bound of Namkoong et al. (2020): a confounded first decision, then importance weights',
  },
  trueGamma: 'nkybGamma',
  assumptions: () => [
    'affects only the first decision',
    'has no two values whose odds of an action differ by more than Γ',
  ],
  fit: (sample) => sample,
  bound: ({ episodes, counts }, { policy, objective, gamma, side }) => ({
    value: nkybBound(episodes!, policy, objective, gamma, side, counts),
  }),
  async scores(sample, query) {
    return resampledBound(await this.bound(sample, query), sample, { ...query, delta: Infinity, confoundedSteps: 1 });
  },
  diagnose,
};
