import test from 'ava';

import { freshRegression, regression } from '../../../src/methods/regression/method.js';
import { indices } from '../../../src/model/sort.js';
import { near } from '../../support/models.js';
import { bounds, fit, logOf, question } from './support.js';

const { episodes, policy } = logOf('Reward', 60);
const withColumn = (of, levels?) => ({
  covariates: [{ name: 'x', values: episodes.reward.map((_, row) => of(row)), levels, origin: 'covariate' }],
});

for (const [name, change] of Object.entries({
  'no covariates': { covariates: [] },
  'a covariate that is always blank': withColumn(() => NaN),
  'one value and blanks': withColumn((row) => (row % 2 ? 3 : NaN)),
  'values that differ by rounding': withColumn((row) => [0.3, 0.1 + 0.2, 0.7 - 0.4][row % 3]),
  'one huge value': withColumn((row) => (row === 7 ? 1e300 : row % 17)),
  'a level for every row': withColumn((row) => row, Array.from(episodes.reward.keys(), String)),
  'one reward': { reward: episodes.reward.map(() => 2) },
  'no reward': { reward: episodes.reward.map(() => 0) },
  'a single event': { reward: episodes.reward.map((_, row) => +(row === 9)) },
  'huge rewards': { reward: episodes.reward.map((reward) => 1e98 * reward) },
  'an action taken once': { action: episodes.action.map((_, row) => +(row === 5)) },
  'one cluster': { cluster: new Int32Array(60) },
  'two uneven clusters': { cluster: indices(60).map((episode) => +(episode === 0)) },
})) {
  test(`with ${name}, every figure is finite and the bounds are in order`, async (t) => {
    const fitted = await fit({ ...episodes, ...change });
    for (const gamma of [1, 2, Infinity]) {
      for (const method of [regression, freshRegression]) {
        const { lower, upper, error } = await bounds(fitted, question(policy, 5, { gamma }), method);
        t.true(lower <= upper && Number.isFinite(upper - lower + error), `${lower} to ${upper} ± ${error} at ${gamma}`);
      }
    }
    t.notRegex(JSON.stringify(await regression.diagnose(fitted, question(policy, 5))), /null/);
  });
}

test('a change of units changes the bounds by just that', async (t) => {
  const asked = question(policy, 5, { gamma: 2 });
  const rescaled = { ...episodes, reward: episodes.reward.map((reward) => reward / 2 ** 40) };
  const [own, small] = [await bounds(await fit(episodes), asked), await bounds(await fit(rescaled), asked)];
  // The folds are dealt anew, so the two agree only to within their noise.
  near(t, small.lower * 2 ** 40, own.lower, 2 * own.error);
  near(t, small.upper * 2 ** 40, own.upper, 2 * own.error);
});
