import { aggregate, estimate, grid } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { logs, rounded } from './shared.js';

const COLUMNS = ['env', 'gamma', 'delta', 'horizon', 'bound', 'witnessValue', 'gap'];

export const tightness = pipeline({
  name: 'tightness',
  rows: logs.pipe(
    estimate(({ facts: { horizon } }) =>
      [2, 10, 50].flatMap((gamma) =>
        grid({ estimator: 'tightness', gamma, delta: gamma, horizon: [horizon, horizon + 20] }),
      ),
    ),
    aggregate(),
  ),
  captions: {
    tightness:
      'Each lower bound beside the value of a confounded MDP that fits the same data, and the gap between them.',
  },
  tables: {
    tightness: (rows) => rounded(rows.map((row) => Object.fromEntries(COLUMNS.map((name) => [name, row[name]])))),
  },
});
