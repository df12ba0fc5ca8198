import test from 'ava';
import { mean, sum } from 'd3-array';

import { simulateWorld } from '../../../bench/regression-worlds.js';
import { freshRegression, regression } from '../../../src/methods/regression/method.js';
import { CENSORED, discountedReturns, END } from '../../../src/model/episodes.js';
import { currentPractice, decisionRule, stationaryPolicy } from '../../../src/model/policy.js';
import { withProgress } from '../../../src/model/progress.js';
import { indices } from '../../../src/model/sort.js';
import { subset } from '../../../src/model/subset.js';
import { near } from '../../support/models.js';
import { bounds, fit, logOf, question, worldNamed } from './support.js';

const { episodes, policy } = logOf('Reward', 600);
const fitted = await fit(episodes);
const always = (action) => stationaryPolicy([action === 0 ? [1, 0] : [0, 1]]);

/** A log of single decisions in one state, from groups of [rows, action, reward, other fields]. */
function decisions(groups) {
  const rows = groups.flatMap(([count, action, reward, more]) => Array(count).fill({ action, reward, ...more }));
  const column = (name) => (name in rows[0] ? Float64Array.from(rows, (row) => row[name]) : undefined);
  const zeros = new Int32Array(rows.length);
  return {
    stateCount: 1,
    actionCount: 2,
    episodeStart: indices(rows.length + 1),
    state: zeros,
    step: zeros,
    next: zeros.map(() => END),
    action: Int32Array.from(column('action')),
    reward: column('reward'),
    weight: column('weight'),
    propensity: column('propensity'),
  };
}

test('current practice is the mean return at any Γ, with that mean’s scores', async (t) => {
  const returns = discountedReturns(episodes, 0.9, 4);
  const asked = question(currentPractice(1), 4, { gamma: 3, objective: { horizon: 4, discount: 0.9 } });
  const { value, scores } = await regression.scores(fitted, { ...asked, side: 'lower' });
  near(t, value, mean(returns));
  t.true(returns.every((own, episode) => Math.abs(scores[episode] - (own - value) / returns.length) < 1e-12));
});

test('bounds meet at Γ = 1, widen with Γ and Δ, and hold the fresh ones', async (t) => {
  let last = await bounds(fitted, question(policy, 5));
  t.is(last.lower, last.upper);
  t.deepEqual(await bounds(fitted, question(policy, 5, { gamma: 5, delta: 1 })), last);
  t.deepEqual(await bounds(fitted, question(policy, 5, { gamma: 5, confoundedSteps: 0 })), last);
  const holds = (outer, inner) => outer.lower <= inner.lower && inner.upper <= outer.upper;
  for (const gamma of [1.001, 1.1, 1.25, 1.5, 2, 3, 5, 10, Infinity]) {
    const own = await bounds(fitted, question(policy, 5, { gamma }));
    t.true(holds(own, last), `Γ = ${gamma}`);
    t.true(holds(own, await bounds(fitted, question(policy, 5, { gamma }), freshRegression)), `fresh at ${gamma}`);
    t.true(holds(own, await bounds(fitted, question(policy, 5, { gamma, delta: 2 }))), `Δ at ${gamma}`);
    t.true(
      holds(own, await bounds(fitted, question(policy, 5, { gamma, confoundedSteps: 1 }))),
      `one step at ${gamma}`,
    );
    last = own;
  }
});

test('a bound has no jump in Γ, even where every row shares one law', async (t) => {
  const own = await fit(
    decisions([
      [120, 1, 0],
      [180, 1, 1],
      [300, 0, 0],
    ]),
  );
  let last = 0.6;
  for (let gamma = 1; gamma < 3; gamma += 0.01) {
    const { lower, error } = await bounds(own, question(always(1), 1, { gamma }));
    const exact = 1 - (0.2 + 0.5 * Math.min(0.4 * gamma, 1 - 0.6 / gamma));
    // The exact bound falls by at most 0.002 a step. Held-out rows put the estimate outside it, most of all at the kink.
    t.true(lower <= last + 1e-3 && last - lower < 0.004, `${last} to ${lower} at ${gamma}`);
    t.true(lower <= exact + 1e-3 && exact - lower < error, `${lower} against ${exact} at ${gamma}`);
    last = lower;
  }
});

test('scores are centred, and one more row moves a proportion by 1 in n + 1', async (t) => {
  const own = await fit(
    decisions([
      [150, 1, 1],
      [500, 0, 0],
      [500, 0, 1],
    ]),
  );
  const { value, imagined, possible } = await regression.scores(own, { ...question(always(1), 1), side: 'lower' });
  near(t, value, 1);
  near(t, imagined, 1 / 151);
  t.deepEqual(possible, { lower: 0, upper: 1 });
  near(t, sum((await regression.scores(fitted, { ...question(policy, 5, { gamma: 2 }), side: 'upper' })).scores), 0);
});

test('sampling weights, resampled counts and logged propensities each reweigh the rows', async (t) => {
  const groups = (of) => [
    [500, 1, 1, of(0)],
    [500, 1, 0, of(1)],
    [1000, 0, 0, of(2)],
  ];
  const valueOf = async (log, counts?) => (await bounds(await fit(log, counts), question(always(1), 1))).lower;
  near(t, await valueOf(decisions(groups((group) => ({ weight: [0.5, 1.5, 1][group] })))), 0.25, 0.005);
  near(
    t,
    await valueOf(
      decisions(groups(() => ({}))),
      indices(2000).map((row) => (row < 500 ? row % 2 : 1)),
    ),
    1 / 3,
    0.005,
  );
  near(t, await valueOf(decisions(groups((group) => ({ propensity: [1, 1 / 3, 2 / 3][group] })))), 0.25, 0.01);
});

test('an action that nobody took, and a key with no rule, get the worst outcome', async (t) => {
  const own = await fit(
    decisions([
      [50, 0, -2],
      [50, 0, 7],
    ]),
  );
  for (const unseen of [always(1), { rules: [decisionRule(1, () => [])] }]) {
    t.like(await bounds(own, question(unseen, 1, { gamma: 2 })), { lower: -2, upper: 7 });
    t.is((await regression.diagnose(own, question(unseen, 1))).noData, 1);
  }
});

test('a forced action is not confounded', async (t) => {
  const log = logOf('Treatment that cannot stop', 1000);
  const own = await fit(log.episodes);
  // Once everyone is treated at the first step, no later decision is free.
  const [first, all] = [
    await bounds(own, question(always(1), 5, { gamma: 2, confoundedSteps: 1 })),
    await bounds(own, question(always(1), 5, { gamma: 2 })),
  ];
  t.true(first.upper - first.lower > 5 * first.error);
  near(t, all.lower, first.lower, 0.02);
  near(t, all.upper, first.upper, 0.02);
});

test('a censored row keeps its reward, and its episode goes on like the others', async (t) => {
  // Every third episode is paid 1 and then not seen at the second step, which pays 10. All come back for a third.
  const steps = Array.from({ length: 90 }, (_, episode) => (episode % 3 === 0 && episode < 30 ? [0, 2] : [0, 1, 2]));
  const flat = (of) => steps.flatMap((own) => own.map((step) => of(step, own.length < 3)));
  let row = 0;
  const log = {
    stateCount: 1,
    actionCount: 1,
    episodeStart: Int32Array.from([0, ...steps.map((own) => (row += own.length))]),
    state: new Int32Array(row),
    action: new Int32Array(row),
    step: Int32Array.from(flat((step) => step)),
    reward: Float64Array.from(flat((step, skips) => [+skips, 10, 100][step])),
    next: Int32Array.from(flat((step, skips) => (step === 2 ? END : skips ? CENSORED : 0))),
  };
  const { lower, upper } = await bounds(await fit(log), question(currentPractice(1), 3));
  near(t, lower, 110 + 1 / 9, 0.05);
  near(t, upper, 110 + 1 / 9, 0.05);
});

test('the order of the episodes changes nothing, and folds keep clusters whole', async (t) => {
  const backward = subset(episodes, indices(600).reverse());
  const asked = question(always(1), 5, { gamma: 2 });
  near(t, (await bounds(await fit(backward), asked)).lower, (await bounds(fitted, asked)).lower);
  const { log, partitions } = await fit({ ...episodes, cluster: indices(600).map((episode) => episode % 12) });
  for (const folds of partitions) {
    const clusters = folds.map(({ isHeldOut }) => new Set(log.cluster.filter((_, row) => isHeldOut[row])).size);
    t.true(sum(clusters) === 12 && !clusters.includes(0));
  }
});

test('each episode’s bounds follow its start, and average about the whole', async (t) => {
  const asked = question(policy, 5, { gamma: 1.5 });
  const [{ lower, upper }, whole] = [await regression.details(fitted, asked), await bounds(fitted, asked)];
  t.true(lower.every((value, episode) => value <= upper[episode]));
  near(t, mean(lower), whole.lower, 3 * whole.error);
  const startsLow = (episode) => episodes.covariates[0].values[5 * episode] < -1;
  t.true(mean(upper.filter((_, episode) => startsLow(episode))) < whole.lower);
});

test('what a regression cannot do is refused with its cause', async (t) => {
  await t.throwsAsync(async () => fit(logOf('Reward', 29).episodes), {
    name: 'InputError',
    message: /at least 30 episodes/,
  });
  await t.throwsAsync(async () => fit({ ...episodes, actionCount: 201 }), {
    name: 'InputError',
    message: /at most 200 actions/,
  });
  const running = await fit({ ...episodes, next: episodes.next.map((to) => (to === END ? CENSORED : to)) });
  for (const horizon of [6, Infinity]) {
    await t.throwsAsync(bounds(running, question(policy, horizon)), {
      name: 'InputError',
      message: /still running after 5 steps/,
    });
  }
  t.deepEqual(await bounds(fitted, question(policy, 6)), await bounds(fitted, question(policy, 5)));
});

test('a fit publishes its progress', async (t) => {
  const tasks = new Set();
  await withProgress(
    (progress) => void tasks.add(progress?.task),
    async () => bounds(await fit(logOf('Survival', 100).episodes), question(always(1), 5)),
  );
  t.true(tasks.has('Fitting the actions') && tasks.has('Fitting the outcome'));
});

test('over a long horizon, a policy that seldom differs from the log keeps narrow bounds', async (t) => {
  const world = {
    ...worldNamed('Reward'),
    horizon: 60,
    behaviour: () => [0.995, 0.005],
    policy: [[[0, 1]], [[0, 1]]],
    reward: (z, action) => z - 100 * action,
    record: (z) => [z],
  };
  const log = simulateWorld(world, 150, [1]);
  const { lower, upper } = await bounds(await fit(log.episodes), question(log.policy, 60, { gamma: 1.5 }));
  // Each step moves 0.5% of the episodes by a third of the remaining return's deviation, which is at most 16.
  t.true(upper - lower < 2 * 60 * 0.005 * (16 / 3), `${upper - lower}`);
});

test('censoring lends no weight to those who left the policy, which would confound a forced action again', async (t) => {
  const world = { ...worldNamed('Treatment that cannot stop'), horizon: 8, dropOut: () => 0.03 };
  const own = await fit(
    simulateWorld({ ...world, behaviour: (_, previous) => (previous ? [0, 1] : [0.95, 0.05]) }, 1500, [1]).episodes,
  );
  const [first, all] = await Promise.all(
    [1, 8].map((confoundedSteps) => bounds(own, question(always(1), 8, { gamma: 2, confoundedSteps }))),
  );
  near(t, (all.upper - all.lower) / (first.upper - first.lower), 1, 0.05);
});
