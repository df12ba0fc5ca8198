import test from 'ava';
import { mean, sum } from 'd3-array';
import { randomNormal } from 'd3-random';

import { trueBounds } from '../../../bench/regression-truth.js';
import { fitBehaviour } from '../../../src/methods/regression/behaviour.js';
import { freshRegression, regression } from '../../../src/methods/regression/method.js';
import { lasting } from '../../../src/methods/lasting/method.js';
import { sampleOf } from '../../../src/methods/sample.js';
import { anyConfounder } from '../../../src/methods/tables/methods.js';
import { END } from '../../../src/model/episodes.js';
import { stationaryPolicy } from '../../../src/model/policy.js';
import { randomStream } from '../../../src/model/random.js';
import { indices } from '../../../src/model/sort.js';
import { benchmark, near, simulated } from '../../support/models.js';
import { bounds, fit, logOf, question, worldNamed } from './support.js';

test('the grid recursion gives the reference values of the survival world', (t) => {
  for (const [isFresh, lower, upper] of [
    [true, 0.581, 0.686],
    [false, 0.449, 0.74],
  ] as const) {
    const truth = trueBounds(worldNamed('Survival'), { gamma: 1.5, isFresh });
    near(t, truth.lower, lower, 0.002);
    near(t, truth.upper, upper, 0.002);
  }
});

for (const [name, delta] of [
  ['Reward', Infinity],
  ['Survival', 2],
  ['Three actions', Infinity],
  ['Drop-out', Infinity],
  ['No overlap', Infinity],
  ['Treatment that cannot stop', Infinity],
] as const) {
  test(`${name}: the bounds lie near the infinite-data ones, and are as wide`, async (t) => {
    const { episodes, policy } = logOf(name, 3000);
    const fitted = await fit(episodes);
    for (const method of [regression, freshRegression]) {
      const truth = trueBounds(worldNamed(name), { gamma: 1.5, delta, isFresh: method === freshRegression });
      const { lower, upper, error } = await bounds(fitted, question(policy, 5, { gamma: 1.5, delta }), method);
      near(t, lower, truth.lower, 3 * error, `${method.name} lower`);
      near(t, upper, truth.upper, 3 * error, `${method.name} upper`);
      near(t, (upper - lower) / (truth.upper - truth.lower), 1, 0.15, `${method.name} width`);
    }
  });
}

test('over twenty steps the laws do not swell', async (t) => {
  const { episodes, policy } = logOf('Reward, 20 steps', 600);
  const truth = trueBounds(worldNamed('Reward, 20 steps'), { gamma: 1.2 });
  const { lower, upper } = await bounds(await fit(episodes), question(policy, 20, { gamma: 1.2 }));
  near(t, (upper - lower) / (truth.upper - truth.lower), 1, 0.15);
});

test('Γ = 1 stays right when either model is crippled, but not when both are', async (t) => {
  const world = worldNamed('Reward, one step');
  const { episodes, policy } = logOf(world.name, 20_000);
  const always = { ...policy, keyOfRow: new Int32Array(episodes.step.length) };
  const truth = trueBounds({ ...world, policy: [[[1, 1]], [[1, 1]]] }, { gamma: 1 }).lower;
  const fitted = await fit(episodes);
  const blind = await fitBehaviour(fitted.log, fitted.partitions, []);
  const missBy = async ({ action }, outcomeColumns) => {
    const behaviour = { action: { ...action, outcomeColumns } };
    const { lower, error } = await bounds({ ...fitted, behaviour }, question(always, 1));
    return Math.abs(lower - truth) / error;
  };
  t.true((await missBy(blind, fitted.features)) < 3);
  t.true((await missBy(fitted.behaviour, [])) < 3);
  t.true((await missBy(blind, [])) > 10);
});

for (const name of ['toy', 'ope-graph']) {
  test(`on a large Markov log of ${name} it agrees with tables`, async (t) => {
    const { environment, policy } = benchmark(name);
    const episodes = simulated(name, 20_000);
    const [fitted, sample] = [await fit(episodes), sampleOf({ episodes, time: 'per-step' })];
    for (const [method, onTables] of [
      [regression, lasting],
      [freshRegression, anyConfounder],
    ] as const) {
      for (const gamma of [1, 2]) {
        const asked = question(policy, environment.horizon, { gamma, objective: environment });
        const own = await bounds(fitted, asked, method);
        for (const side of ['lower', 'upper'] as const) {
          const { value } = await onTables.bound((await onTables.fit(sample)) as never, { ...asked, side });
          // Splitting a table's atoms between nodes errs outward, by up to the tenth of the width that the method allows itself.
          const outward = (side === 'lower' ? -1 : 1) * (own[side] - value);
          t.true(
            outward > -0.02 && outward < Math.max(0.02, (own.upper - own.lower) / 10),
            `${method.name} ${side} at ${gamma}: ${outward}`,
          );
        }
      }
    }
  });
}

for (const [name, exact] of Object.entries({
  toy: { 1: [0.0814, 0.0814], 1.5: [-0.4115, 0.4081], 3: [-1.5127, 0.6695] },
  'ope-graph': { 1: [0.7719, 0.7719], 1.5: [0.487, 0.9778], 3: [-0.0473, 1.1958] },
})) {
  test(`with a persistent factor in ${name}, the history gives the exact bounds of the whole tree`, async (t) => {
    const { environment, policy } = benchmark(name);
    const fitted = await fit(simulated(name, 20_000, 1, true));
    for (const [gamma, [lower, upper]] of Object.entries(exact)) {
      const own = await bounds(
        fitted,
        question(policy, environment.horizon, { gamma: Number(gamma), objective: environment }),
      );
      near(t, own.lower, lower, 3 * own.error, `lower at ${gamma}`);
      near(t, own.upper, upper, 3 * own.error, `upper at ${gamma}`);
    }
  });
}

/**
 * Two steps. A coin picks the first action, and the second is forced. Its reward is a standard normal, plus the sum of 20
 * new standard normals scaled to the deviation `spread`: the next step's true value, too faint in each to be fitted well.
 */
function faintSignal(count, spread, seed) {
  const random = randomStream(['faint', seed]);
  const normal = randomNormal.source(() => random.double())();
  const step = indices(2 * count).map((row) => row % 2);
  const columns = Array.from({ length: 20 }, () => Float64Array.from(step, (own) => own && normal()));
  const value = (row) => (spread * sum(columns, (values) => values[row])) / Math.sqrt(columns.length);
  return {
    stateCount: 1,
    actionCount: 2,
    episodeStart: indices(count + 1).map((episode) => 2 * episode),
    state: step.map(() => 0),
    step,
    next: step.map((own) => (own ? END : 0)),
    action: step.map((own) => own || +(random.double() < 0.5)),
    reward: Float64Array.from(step, (own, row) => own && value(row) + normal()),
    stateParts: [],
    covariates: columns.map((values, index) => ({ name: `x${index}`, values, origin: 'covariate' })),
  };
}

for (const [spread, fitIs, least, most] of [
  [0.15, 'mostly shrunk away', 0.9, 1.5],
  [0.3, 'noisy', 0.9, 1.25],
  [1, 'good', 0.95, 1.05],
] as const) {
  test(`a fresh factor's bounds keep their true width where the fit of the next value is ${fitIs}`, async (t) => {
    // Half the rows lose (Γ − 1/Γ)·φ(z) deviations on each side, where z is the normal quantile at 1/(1 + Γ).
    const truth = (3 - 1 / 3) * 0.31777 * spread;
    const asked = question(stationaryPolicy([[0, 1]]), 2, { gamma: 3 });
    const widths = [];
    // One log's width has a deviation of up to 0.3, so the mean of these has 0.04.
    for (let seed = 0; seed < 60; seed++) {
      const { lower, upper } = await bounds(await fit(faintSignal(1000, spread, seed)), asked, freshRegression);
      widths.push((upper - lower) / truth);
    }
    t.true(least < mean(widths) && mean(widths) < most, `${mean(widths)} of the true width`);
  });
}
