import type { Method, Sample } from '../method.js';
import { parametersNamed } from '../parameters.js';
import { fitTables } from '../tables/methods.js';
import { steadyStateBound } from './steady-state.js';

export const steadyState: Method<Sample> = {
  name: 'steady-state',
  module: import.meta.url,
  parameters: parametersNamed('gamma', 'delta', 'minCount'),
  hidden: 'fresh',
  family: 'tables',
  option: { name: 'steadyState', help: 'bound the reward per step in the long run, for a process that never ends' },
  perStep: true,
  fit: fitTables,
  bound: async ({ model }, query) => ({
    value: await steadyStateBound(model, query.policy, query, query.side, query.objective),
  }),
};
