import test from 'ava';

import { chiSquaredTail } from '../../src/inference/markov/independence.js';
import { markovTest } from '../../src/inference/markov/markov.js';
import { tabulated } from '../../src/environments/mdp.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog } from '../../src/model/tabulate.js';
import { episodesOf, integer, NAMES, near, simulated } from '../support/models.js';

const alarms = (runs, logOf, time = 'pooled') =>
  tabulated(runs, (seed) => markovTest(indexLog(logOf(seed), time))).filter(({ passed }) => !passed).length;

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

test('chi-squared tails match the tables', (t) => {
  for (const [statistic, freedom, tail] of [
    [3.841, 1, 0.05],
    [9.21, 2, 0.01],
    [15.086, 5, 0.01],
    [124.342, 100, 0.05],
    [5000, 5000, 0.4973],
  ]) {
    near(t, chiSquaredTail(statistic, freedom), tail, 1e-4);
  }
});

test('an action whose effect reverses over time is blamed on the step, until each step has its own table', (t) => {
  const random = randomStream(['reversal']);
  const row = (step) => {
    const action = Number(random.double() < 0.5);
    return [0, action, Number(random.double() < (action === Number(step === 0) ? 0.7 : 0.3)), 0];
  };
  const log = episodesOf(tabulated(1000, () => tabulated(4, row)));
  t.like(markovTest(indexLog(log, 'pooled')), { passed: false, strongest: 'step' });
  t.true(markovTest(indexLog(log, 'per-step')).passed);
});
