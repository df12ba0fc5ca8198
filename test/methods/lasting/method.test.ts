import test from 'ava';
import { sum } from 'd3-array';

import { tabulated } from '../../../src/environments/mdp.js';
import { lasting } from '../../../src/methods/lasting/method.js';
import { choosePlan } from '../../../src/methods/lasting/plan/choose.js';
import { sampleOf } from '../../../src/methods/sample.js';
import { anyConfounder } from '../../../src/methods/tables/methods.js';
import { END } from '../../../src/model/episodes.js';
import { signOf } from '../../../src/model/objective.js';
import { AS_LOGGED, currentPractice, decisionRule, ruleAt } from '../../../src/model/policy.js';
import { randomStream } from '../../../src/model/random.js';
import { lastingBounds, pick, randomLog, randomPolicy, SIDES } from '../../support/lasting.js';
import { eachSeed, episodesOf, everywhere, integer, modelOf, near } from '../../support/models.js';

/** Action 1 at intake leads to state 2, where 58% survive, and action 0 to state 1, where 42% do. */
const DELAYED = [
  [0, 0, 0, 1, 100],
  [0, 1, 0, 2, 100],
  [1, 0, 1, END, 42],
  [1, 0, 0, END, 58],
  [2, 0, 1, END, 58],
  [2, 0, 0, END, 42],
];
const delayed = sampleOf(modelOf(DELAYED));
const treat = { rules: [decisionRule(3, (state) => [[state === 0 ? 1 : AS_LOGGED, 1]])] };
const asked = (gamma) => ({ policy: treat, objective: { horizon: 2, discount: 1 }, gamma, delta: Infinity });

const randomSample = (random, isContinuous) =>
  sampleOf({
    episodes: randomLog(random, {
      episodes: 80,
      actions: 3,
      censoring: 0.05,
      pay: (next) => next + (isContinuous ? random.double() : integer(random, 0, 1)),
    }),
    time: pick(random, ['pooled', 'per-step']),
  });

test('improve leaves current practice only while the gain survives, on either side', async (t) => {
  const intake = async (method, query) => (await method.improve(delayed, query)).rules[0].action[0];
  t.is(await intake(lasting, { ...asked(1.37), side: 'lower' }), 1);
  t.is(await intake(lasting, { ...asked(1.39), side: 'lower' }), AS_LOGGED);
  t.is(await intake(anyConfounder, { ...asked(1.39), side: 'lower' }), 1);
  t.is(await intake(lasting, { ...asked(1.37), side: 'upper' }), 0);
  t.is(await intake(lasting, { ...asked(1.39), side: 'upper' }), AS_LOGGED);
  const { objective } = asked(1);
  t.is(await intake(lasting, { ...asked(1.1), objective: { ...objective, minCount: 101 }, side: 'lower' }), AS_LOGGED);
  t.is(ruleAt(await lasting.improve(delayed, { ...asked(1.1), side: 'lower' }), 1).action[2], AS_LOGGED);
});

test('the improved policy is never worse than current practice, and no other first action is better', (t) => {
  let changed = 0;
  eachSeed('improve', 20, (random, seed) => {
    const sample = randomSample(random, false);
    const query = {
      objective: { horizon: 3, discount: 0.9, minCount: 3 },
      gamma: pick(random, [1.05, 1.3]),
      delta: pick(random, [2, Infinity]),
      side: pick(random, SIDES),
    };
    const policy = lasting.improve(sample, query) as never as { rules };
    const worth = (of) =>
      signOf(query.side) * lastingBounds(sample.model, { ...query, policy: of })[SIDES.indexOf(query.side)];
    t.true(worth(policy) >= worth(currentPractice(3)) - 1e-9);
    changed += Number(worth(policy) > worth(currentPractice(3)) + 1e-9);
    for (const action of [AS_LOGGED, 0, 1, 2]) {
      const rules = [decisionRule(3, () => [[action, 1]]), ruleAt(policy, 1), ruleAt(policy, 2)];
      t.true(worth({ rules }) <= worth(policy) + 1e-9, `seed ${seed}`);
    }
  });
  t.true(changed > 10);
});

test('an endless horizon is improved by one rule', async (t) => {
  const model = modelOf([
    [0, 0, 0, 0, 7],
    [0, 0, 1, 0, 3],
    [0, 1, 0, 0, 3],
    [0, 1, 1, 0, 7],
  ]);
  const query = {
    objective: { horizon: Infinity, discount: 0.8 },
    gamma: 1.2,
    delta: Infinity,
    side: 'lower' as const,
  };
  t.deepEqual(
    (await lasting.improve(sampleOf(model), query)).rules.map(({ action }) => action[0]),
    [1],
  );
});

test('GLPK confirms the steps, exact or on a grid', async (t) => {
  for (const seed of [0, 1, 2, 3]) {
    const random = randomStream(['verify', seed]);
    const sample = randomSample(random, seed % 2 === 1);
    const policy = randomPolicy(random, sample.model);
    const questions = [
      [1.5, Infinity],
      [3, 1.5],
      [Infinity, 2],
      [Infinity, Infinity],
    ].map(([gamma, delta]) => ({ policy, objective: { horizon: 3, discount: 0.9 }, gamma, delta }));
    const { passed, backups, largestDifference } = await lasting.verify(sample, questions, random);
    t.true(passed && backups > 8 && largestDifference < 1e-6, `seed ${seed}`);
  }
});

test('verification fails a wrong kernel, and passes nothing that it did not check', async (t) => {
  const random = randomStream(['wrong']);
  const sample = sampleOf(modelOf(DELAYED));
  const { plan } = choosePlan(sample.model, { ...asked(2), side: 'lower' });
  Object.assign(plan.groups[0][0], { isChosen: false });
  t.false((await lasting.verify(sample, [2, 3, 4, 5, 6, 7].map(asked), random)).passed);
  t.is((await lasting.verify(delayed, [{ ...asked(2), policy: currentPractice(3) }], random)).passed, undefined);
});

test('the bounds by starting state average to the bounds', async (t) => {
  const random = randomStream(['details']);
  const sample = randomSample(random, true);
  const question = { ...asked(2), policy: randomPolicy(random, sample.model), objective: { horizon: 3, discount: 1 } };
  const details = await lasting.details(sample, question);
  lastingBounds(sample.model, question).forEach((value, side) =>
    near(t, sum(Array.from(sample.model.start, (share, state) => share * details[SIDES[side]][state])), value),
  );
});

test('the width is charged to the confounded decision, not to where the outcome shows', async (t) => {
  const { drivers } = await lasting.diagnose(delayed, asked(2));
  t.deepEqual(
    drivers.map(({ state }) => state),
    [0],
  );
  near(t, drivers[0].share, 1);
  t.deepEqual((await anyConfounder.diagnose(delayed, asked(2))).drivers, []);
});

test('a benchmark’s Δ is the factor by which it scales the chance of the remaining return', async (t) => {
  // Frailty, recorded at intake alone, leaves the next state as it is and moves the risk from 0.2 to 0.1 or 0.3.
  const episodes = episodesOf(
    tabulated(4000, (e) => [
      [0, (e >> 1) % 2, 0, 1],
      [1, 0, Number((e >> 2) % 10 >= (e % 2 ? 3 : 1)), END],
    ]),
  );
  const column = {
    name: 'frail',
    levelCount: 2,
    level: episodes.step.map((step, row) => (step === 0 ? (row >> 1) % 2 : -1)),
  };
  const sample = sampleOf({ episodes, time: 'pooled' });
  const question = { ...asked(2), policy: everywhere(sample.model, [1]) };
  const { gamma, delta } = await lasting.benchmark(sample, column, question);
  near(t, gamma.max, 1);
  near(t, delta.yardstick, 2);
  near(t, (await anyConfounder.benchmark(sample, column, question)).delta.max, 1);
});

test('a column that only tells the time does not seem to move the remaining return', async (t) => {
  const random = randomStream(['clock']);
  const episodes = randomLog(random, {
    episodes: 3000,
    states: 1,
    steps: 4,
    ending: 0,
    pay: () => 10 + random.double(),
  });
  const column = { name: 'age', levelCount: 2, level: episodes.step.map((step) => Number(step >= 2)) };
  const { delta } = await lasting.benchmark(sampleOf({ episodes, time: 'pooled' }), column, {
    ...asked(2),
    objective: { horizon: 4, discount: 1 },
  });
  t.true(delta.yardstick < 1.4);
});
