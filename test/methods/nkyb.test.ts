import test from 'ava';

import { tabulated } from '../../src/environments/mdp.js';
import { nkybBound } from '../../src/methods/nkyb/nkyb.js';
import { CENSORED, discountedReturns, END } from '../../src/model/episodes.js';
import { currentPractice, stationaryPolicy } from '../../src/model/policy.js';
import { eachSeed, episodesOf, integer, near, ONE_STEP, simulated } from '../support/models.js';

const TWO_STEPS = { horizon: 2, discount: 1 };

const nkyb = (episodes, policy, objective, gamma, ...counts) => ({
  lower: nkybBound(episodes, policy, objective, gamma, 'lower', ...counts),
  upper: nkybBound(episodes, policy, objective, gamma, 'upper', ...counts),
});

test('the expectile is the root that bisection finds', (t) => {
  eachSeed('expectile', 30, (random) => {
    const returns = tabulated(integer(random, 1, 40), () => integer(random, -5, 30));
    const gamma = 1 + 20 * random.double();
    let [low, high] = [-5, 30];
    for (let round = 0; round < 60; round++) {
      const kappa = (low + high) / 2;
      if (returns.reduce((sum, value) => sum + (value - kappa) * (value < kappa ? gamma : 1), 0) > 0) low = kappa;
      else high = kappa;
    }
    const log = episodesOf([...returns.map((value) => [[0, 0, value, END]]), ...returns.map(() => [[0, 1, 0, END]])]);
    const mean = returns.reduce((sum, value) => sum + value) / returns.length;
    near(t, nkyb(log, stationaryPolicy([[1, 0]]), ONE_STEP, gamma).lower, (mean + low) / 2);
  });
});

test('later decisions are importance-weighted, and counts act as copies', (t) => {
  const [kept, other] = [
    [
      [0, 0, 1, 1],
      [1, 0, 2, END],
    ],
    [
      [0, 0, 1, 1],
      [1, 1, 8, END],
    ],
  ];
  const policy = stationaryPolicy([
    [1, 0],
    [1, 0],
  ]);
  near(t, nkyb(episodesOf([kept, other, other]), policy, TWO_STEPS, 1).lower, 3);
  t.deepEqual(
    nkyb(episodesOf([kept, other]), policy, TWO_STEPS, 3, Int32Array.of(1, 2)),
    nkyb(episodesOf([kept, other, other]), policy, TWO_STEPS, 3),
  );
});

test('current practice is the mean return at any Γ', (t) => {
  const log = simulated('toy', 500);
  const { lower, upper } = nkyb(log, currentPractice(3), { horizon: 5, discount: 0.98 }, 7);
  near(t, lower, discountedReturns(log, 0.98).reduce((sum, value) => sum + value) / 500);
  near(t, upper, lower);
});

test('an action never seen at a later step is paid the extreme returns, not zero', (t) => {
  const log = episodesOf([
    [
      [0, 0, 1, 1],
      [1, 0, 2, END],
    ],
    [[0, 1, 9, END]],
  ]);
  t.deepEqual(
    nkyb(
      log,
      stationaryPolicy([
        [1, 0],
        [0, 1],
      ]),
      TWO_STEPS,
      1,
    ),
    { lower: 3, upper: 9 },
  );
});

test('episodes cut off before the horizon are refused', (t) => {
  const log = episodesOf([
    [[0, 0, 1, CENSORED]],
    [
      [0, 0, 1, 0],
      [0, 0, 1, END],
    ],
  ]);
  t.throws(() => nkyb(log, currentPractice(1), TWO_STEPS, 2), {
    name: 'InputError',
    message: /cut off before the horizon/,
  });
  t.is(nkyb(log, currentPractice(1), ONE_STEP, 2).lower, 1);
});
