import test from 'ava';
import { sum } from 'd3-array';

import { tabulated } from '../../../src/environments/mdp.js';
import { lastingBound } from '../../../src/methods/lasting/bound.js';
import { choosePlan } from '../../../src/methods/lasting/plan/choose.js';
import { scoredLasting } from '../../../src/methods/lasting/scores/scores.js';
import { sampleOf } from '../../../src/methods/sample.js';
import { CENSORED, END, episodeCount } from '../../../src/model/episodes.js';
import { signOf } from '../../../src/model/objective.js';
import { randomStream } from '../../../src/model/random.js';
import { pick, randomLog, randomPolicy, SIDES } from '../../support/lasting.js';
import { eachSeed, episodesOf, everywhere, integer, modelOf, near } from '../../support/models.js';

const weighted = (random, log) => ({
  ...log,
  weight: new Float64Array(episodeCount(log)).map(() => 0.5 + random.double()),
});

/** Compares the first episodes' scores, less the allowance that all share, with central differences. */
function matchesDifferences(t, { episodes, time }, query, tolerance, what) {
  const { scores } = scoredLasting(sampleOf({ episodes, time }), query);
  const copies = episodes.copies ?? scores.map(() => 1);
  const allowance = sum(Array.from(scores, (score, e) => copies[e] * score)) / sum([...copies]);
  t.true(signOf(query.side) * allowance < 1e-12);
  const valueWith = (e, factor) => {
    const weight = episodes.weight.with(e, episodes.weight[e] * factor);
    return lastingBound(sampleOf({ episodes: { ...episodes, weight }, time }).model, query).value;
  };
  for (let e = 0; e < 8; e++) {
    const slope = (valueWith(e, 1 + 1e-5) - valueWith(e, 1 - 1e-5)) / 2e-5 / copies[e];
    near(t, scores[e] - allowance, slope, tolerance, `${what}, episode ${e}`);
  }
}

const randomQuery = (random, episodes, horizon = 3) => ({
  policy: randomPolicy(random, episodes),
  objective: { horizon, discount: pick(random, [1, 0.9]) },
  gamma: pick(random, [1.1, 2.3]),
  delta: pick(random, [1.7, Infinity]),
  confoundedSteps: pick(random, [undefined, undefined, 2]),
  side: pick(random, SIDES),
});

test('scores match finite differences, with weights, copies, censored and lost rows, and logged propensities', (t) => {
  eachSeed('lasting scores', 24, (random, seed) => {
    const log = weighted(
      random,
      randomLog(random, { episodes: 200, censoring: 0.1, pay: () => integer(random, 0, 2) }),
    );
    const episodes = {
      ...log,
      lost: Uint8Array.from(log.next, (next, row) => Number(next === CENSORED && log.reward[row] === 0)),
      propensity: seed % 3 === 0 ? log.reward.map(() => 0.2 + 0.6 * random.double()) : undefined,
      copies: seed % 3 === 1 ? Int32Array.from(log.weight, () => integer(random, 1, 3)) : undefined,
    };
    matchesDifferences(
      t,
      { episodes, time: seed % 2 ? 'pooled' : 'per-step' },
      randomQuery(random, log),
      1e-8,
      `seed ${seed}`,
    );
  });
});

test('scores follow the value of having no data', (t) => {
  eachSeed('no data', 24, (random, seed) => {
    const episodes = weighted(
      random,
      randomLog(random, { episodes: 25, states: 4, actions: 3, censoring: 0.1, pay: () => integer(random, 0, 3) }),
    );
    const query = randomQuery(random, episodes);
    // They are exact unless a kink of κ falls on that very value, where they take the steeper side.
    matchesDifferences(
      t,
      { episodes, time: 'pooled' },
      { ...query, objective: { ...query.objective, minCount: 3 } },
      1e-5,
      `seed ${seed}`,
    );
  });
});

test('scores on a grid match finite differences', (t) => {
  eachSeed('grid scores', 3, (random, seed) => {
    const episodes = weighted(random, randomLog(random, { episodes: 200, pay: (next) => next + random.double() }));
    const query = randomQuery(random, episodes, 4);
    t.truthy(choosePlan(sampleOf({ episodes, time: 'pooled' }).model, query).plan.grid);
    // A weight also moves the nodes a little, which scores of about 0.01 do not follow.
    matchesDifferences(t, { episodes, time: 'pooled' }, query, 1e-4, `seed ${seed}`);
  });
});

test('scores are the same when laws are worked out again to save memory', (t) => {
  eachSeed('checkpoints', 3, (random) => {
    const sample = sampleOf({ episodes: randomLog(random, { pay: () => integer(random, 0, 1) }), time: 'pooled' });
    const query = randomQuery(random, sample.model, 30);
    t.deepEqual(scoredLasting(sample, query, 50), scoredLasting(sample, query));
  });
});

/** Each episode takes an action at intake, waits, and is paid by `survives(action, episode)`. */
const delayed = (count, survives) =>
  episodesOf(
    tabulated(count, (e) => [
      [0, e % 2, 0, 1 + (e % 2)],
      [1 + (e % 2), 0, Number(survives(e % 2, e)), END],
    ]),
  );

test('the imagined row moves the bound as a real one would', (t) => {
  const episodes = delayed(300, (action, e) => action === 1 || e % 10 > 0);
  const { model } = sampleOf({ episodes, time: 'pooled' });
  const query = {
    policy: { rules: [everywhere(model, [0, 1]).rules[0], everywhere(model, [1]).rules[0]] },
    objective: { horizon: 2, discount: 1 },
    gamma: 2,
    delta: Infinity,
    side: 'lower' as const,
  };
  const { value, imagined, possible, scores } = scoredLasting(sampleOf({ episodes, time: 'pooled' }), query);
  t.is(value, 1);
  t.true(scores.every((score) => score === 0));
  // One death among 151, magnified by β = 1.5.
  near(t, imagined, 1.5 / 151);
  t.deepEqual(possible, { lower: 0, upper: 1 });
  const unlimited = scoredLasting(sampleOf({ episodes, time: 'pooled' }), { ...query, gamma: Infinity });
  t.true(unlimited.imagined >= 0.5 && unlimited.scores.every(Number.isFinite));
});

test('the allowance makes up for choosing the worst case on the same rows', (t) => {
  // A death rate of 1/3 is at the kink of κ for Γ = 2, where the bound is biased most. The truth is 1 − 1.5/3.
  const [plain, corrected] = [[], []];
  eachSeed('allowance', 400, (random) => {
    const sample = sampleOf({ episodes: delayed(80, () => random.double() > 1 / 3), time: 'pooled' });
    const rules = [[0, 1], [1]].map((row) => everywhere(sample.model, row).rules[0]);
    const { value, scores } = scoredLasting(sample, {
      policy: { rules },
      objective: { horizon: 2, discount: 1 },
      gamma: 2,
      delta: Infinity,
      side: 'lower',
    });
    plain.push(value - 0.5);
    corrected.push(value + sum([...scores]) - 0.5);
  });
  t.true(sum(plain) / 400 > 0.015);
  t.true(Math.abs(sum(corrected)) / 400 < 0.01);
});

test('over a long horizon the imagined ending moves the bound as a real one would', (t) => {
  const random = randomStream(['ending']);
  const episodes = randomLog(random, {
    episodes: 50,
    states: 1,
    steps: 40,
    ending: 0,
    pay: () => integer(random, 0, 1),
  });
  const sample = sampleOf({ episodes, time: 'pooled' });
  const query = {
    policy: everywhere(sample.model, [0, 1]),
    objective: { horizon: 40, discount: 1 },
    gamma: 2,
    delta: Infinity,
    side: 'lower' as const,
  };
  const { value, imagined } = scoredLasting(sample, query);
  const rows = Array.from(episodes.reward, (reward, row) => [0, episodes.action[row], reward, 0]);
  // The real row also raises the propensity a little.
  near(t, imagined, value - lastingBound(modelOf([...rows, [0, 1, 0, END]]), query).value, 0.01 * imagined);
});

test('the exponential bound’s scores match finite differences', (t) => {
  eachSeed('exponential scores', 4, (random, seed) => {
    const episodes = weighted(
      random,
      randomLog(random, { episodes: 100, ending: 0, pay: (next) => next + integer(random, 0, 1) }),
    );
    const objective = seed % 2 ? { horizon: 100_000, discount: 1 } : { horizon: Infinity, discount: 0.999 };
    const query = { ...randomQuery(random, episodes), objective, gamma: 1.1, confoundedSteps: undefined };
    t.is(choosePlan(sampleOf({ episodes, time: 'pooled' }).model, query).plan, undefined);
    const { scores } = scoredLasting(sampleOf({ episodes, time: 'pooled' }), query);
    // The search for θ and the sum over the mixed chain each stop a little short.
    matchesDifferences(t, { episodes, time: 'pooled' }, query, 0.01 * Math.max(...scores), `seed ${seed}`);
  });
});

test('the exponential bound’s scores hold where rare endings keep the steps from settling', (t) => {
  const random = randomStream(['slow ending']);
  const log = randomLog(random, { episodes: 100, steps: 10, ending: 0.002, pay: (next) => next + random.double() });
  const episodes = { ...log, weight: new Float64Array(100).fill(1) };
  const query = {
    policy: everywhere(log, [0, 1]),
    objective: { horizon: 2001, discount: 1 },
    gamma: 1.003,
    delta: Infinity,
    side: 'upper' as const,
  };
  const { scores } = scoredLasting(sampleOf({ episodes, time: 'pooled' }), query);
  matchesDifferences(t, { episodes, time: 'pooled' }, query, 0.01 * Math.max(...scores), 'rare endings');
});
