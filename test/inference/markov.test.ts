import test from 'ava';

import { binsStillPredict } from '../../src/inference/markov/bins.js';
import { independenceTest, power } from '../../src/inference/markov/independence.js';
import { markovTest } from '../../src/inference/markov/markov.js';
import { tabulated } from '../../src/environments/mdp.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { randomStream } from '../../src/model/random.js';
import { indices } from '../../src/model/sort.js';
import { indexLog } from '../../src/model/tabulate.js';
import { episodesOf, integer, NAMES, near, simulated } from '../support/models.js';

const alarms = (runs, logOf, time = 'pooled') =>
  tabulated(runs, (seed) => markovTest(indexLog(logOf(seed), time))).filter(({ status }) => status === 'failed').length;

/** A censored panel with continuous rewards, in which `ability` raises an episode's every reward. */
function panel(seed, ability) {
  const random = randomStream(['panel', seed]);
  return episodesOf(
    tabulated(300, () => {
      const bonus = ability * random.double();
      const states = tabulated(integer(random, 2, 12), () => integer(random, 0, 9));
      return states.map((state, step) => [
        state,
        integer(random, 0, 2),
        state + bonus + random.double(),
        states[step + 1] ?? CENSORED,
      ]);
    }),
  );
}

for (const name of NAMES) {
  test(`on ${name}, a lasting confounder is caught and a fresh one rarely raises an alarm`, (t) => {
    // In ope-mc the state all but reveals a lasting level, which leaves little trace of it.
    t.true(alarms(20, (seed) => simulated(name, name === 'ope-mc' ? 10_000 : 1000, seed, true)) >= 19);
    // At the nominal 1%, more than 6 in 200 has probability 0.004.
    t.true(alarms(200, (seed) => simulated(name, 500, seed)) <= 6);
  });
}

test('a lasting factor that shows only in continuous rewards is caught, with steps pooled or not', (t) => {
  t.true(alarms(20, (seed) => panel(seed, 1)) >= 19);
  t.true(alarms(100, (seed) => panel(seed, 0)) <= 4);
  t.true(alarms(100, (seed) => panel(seed, 0), 'per-step') <= 4);
});

test('a log of single decisions has nothing to test', (t) => {
  t.is(markovTest(indexLog(episodesOf(tabulated(50, (i) => [[0, i % 2, i, END]])), 'pooled')), undefined);
});

test('a log passes only if it is large enough to have shown a small correlation', (t) => {
  const statuses = (episodes) =>
    new Set(tabulated(5, (seed) => markovTest(indexLog(simulated('ope-graph', episodes, seed), 'pooled')).status));
  t.deepEqual(statuses(100), new Set(['untested']));
  t.deepEqual(statuses(3000), new Set(['passed']));
});

test('a long log in which the state gives away the whole past is untested', (t) => {
  const episode = (i) => [
    [0, i % 2, 0, 1 + (i % 2)],
    [1 + (i % 2), 0, Number(i % 7 < 3), END],
  ];
  t.like(markovTest(indexLog(episodesOf(tabulated(20_000, episode)), 'per-step')), {
    status: 'untested',
    passed: false,
  });
});

test('the stated power is that of the test', (t) => {
  // Two coins with a correlation of 0.1.
  const random = randomStream(['power']);
  const tests = tabulated(400, () => {
    const first = new Int32Array(1200).map(() => Number(random.double() < 0.5));
    const second = first.map((side) => (random.double() < 0.55 ? side : 1 - side));
    const [given, ...coins] = [first.map(() => 0), first, second].map((category) => ({ category, size: 2 }));
    return independenceTest(indices(1200), given, ...coins);
  });
  near(t, tests.filter(({ pValue }) => pValue < 0.01).length / 400, power(tests[0], 0.1, 0.01), 0.05);
});

test("Pearson's p-value holds with many thousands of degrees of freedom", (t) => {
  // Each stratum's table is [[3, 1], [1, 3]] or [[2, 2], [2, 2]], so the statistic is 1.75 for 4 strata in 7.
  const rows = indices(8 * 70_000);
  const isTilted = (row) => (row >> 3) % 7 < 4;
  const variable = (size, category) => ({ size, category: rows.map(category) });
  const second = variable(2, (row) => (isTilted(row) ? [0, 0, 0, 1, 0, 1, 1, 1][row % 8] : row % 2));
  const found = independenceTest(
    rows,
    variable(70_000, (row) => row >> 3),
    variable(2, (row) => (row >> 2) % 2),
    second,
  );
  t.is(found.freedom, 70_000);
  near(t, found.pValue, 0.4993, 1e-4);
});

/** Single decisions whose state is the sign of `x`. Its exact value moves the action and the reward as told. */
function binned(seed, onAction, onReward) {
  const random = randomStream(['bins', seed]);
  const values = new Float64Array(1500).map(() => 2 * random.double() - 1);
  const row = (x) => [Number(x > 0), Number(random.double() < 0.5 + onAction(x)), onReward(x) + random.double(), END];
  const episodes = episodesOf(Array.from(values, (x) => [row(x)]));
  return indexLog({ ...episodes, covariates: [{ name: 'x', origin: 'binned', values }] }, 'pooled');
}

test('bins are too coarse only if the values behind them predict both the action and the outcome', (t) => {
  const trips = (...effects) =>
    tabulated(40, (seed) => binsStillPredict(binned(seed, ...effects))).filter(Boolean).length;
  const [slope, bend, jump] = [(x) => 0.3 * x, (x) => 0.4 * Math.abs(x) - 0.2, (x) => 0.3 * Math.sign(x)];
  t.is(trips(slope, slope), 40);
  t.is(trips(bend, bend), 40);
  t.true(trips(slope, jump) + trips(jump, slope) + trips(jump, jump) <= 3);
});

test('an action whose effect reverses over time is blamed on the step, until each step has its own table', (t) => {
  const random = randomStream(['reversal']);
  const row = (step) => {
    const action = Number(random.double() < 0.5);
    return [0, action, Number(random.double() < (action === Number(step === 0) ? 0.7 : 0.3)), 0];
  };
  const log = episodesOf(tabulated(1000, () => tabulated(4, row)));
  t.like(markovTest(indexLog(log, 'pooled')), { status: 'failed', strongest: 'step' });
  t.true(markovTest(indexLog(log, 'per-step')).passed);
});

for (const [what, driver] of Object.entries({
  'the state two steps before': (past) => past.at(-3) ?? 0.5,
  'the state five steps before': (past) => past.at(-6) ?? 0.5,
  'whether the state was ever 1': (past) => +(past.length < 3 || past.slice(0, -2).includes(1)),
})) {
  test(`a log is not Markov if ${what} drives the action and the reward`, (t) => {
    const random = randomStream(['record', what]);
    const coin = (chance) => +(random.double() < chance);
    const episodes = tabulated(500, () => {
      const states = tabulated(8, () => coin(0.3));
      return states.map((state, step) => {
        const chance = 0.3 + 0.4 * driver(states.slice(0, step + 1));
        return [state, coin(chance), coin(chance), states[step + 1] ?? END];
      });
    });
    t.is(markovTest(indexLog(episodesOf(episodes), 'per-step')).status, 'failed');
  });
}
