import test from 'ava';

import { nkybBound } from '../../src/methods/nkyb/nkyb.js';
import { sampleOf } from '../../src/methods/sample.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { robustMdp } from '../../src/methods/tables/methods.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { mergeIdentical } from '../../src/model/merge.js';
import { currentPractice, stationaryPolicy } from '../../src/model/policy.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, episodesOf, near, ONE_STEP, simulated } from '../support/models.js';

const TREAT = stationaryPolicy([[0, 1]]);

/** Single decisions in one state, from [rows, action, reward, propensity]. */
function decisions(kinds) {
  const rows = kinds.flatMap(([count, ...row]) => Array(count).fill(row));
  return {
    ...episodesOf(rows.map(([action, reward]) => [[0, action, reward, END]])),
    propensity: Float64Array.from(rows, (row) => row[2]),
  };
}

// The logger saw a context that the state leaves out. It treated 90% in one, and 10% in the other.
const KEEN = [
  [80, 0, 0, 0.1],
  [120, 0, 1, 0.1],
  [810, 1, 0, 0.9],
  [990, 1, 1, 0.9],
];
const WARY = [
  [1440, 0, 0, 0.9],
  [360, 0, 1, 0.9],
  [170, 1, 0, 0.1],
  [30, 1, 1, 0.1],
];

test('logged propensities weight a chosen action and leave current practice alone, merged or not', (t) => {
  const log = indexLog(decisions([...KEEN, ...WARY]), 'pooled');
  t.is(mergeIdentical(log).episodes.copies.length, 8);
  for (const model of [tabulate(log), tabulate(mergeIdentical(log))]) {
    near(t, bounds(model, TREAT, ONE_STEP, { gamma: 1 }).lower, 0.35);
    near(t, bounds(model, currentPractice(1), ONE_STEP, { gamma: 3 }).lower, 0.375);
  }
});

test('with logged propensities the bounds hold those of an analyst who saw the context', (t) => {
  const modelOf = (log) => tabulate(indexLog(log, 'pooled'));
  const contexts = [KEEN, WARY].map((kinds) => modelOf({ ...decisions(kinds), propensity: undefined }));
  for (const gamma of [1.2, 2, 10]) {
    for (const delta of [1.5, 4, Infinity]) {
      const [keen, wary] = contexts.map((model) => bounds(model, TREAT, ONE_STEP, { gamma, delta }));
      const { lower, upper } = bounds(modelOf(decisions([...KEEN, ...WARY])), TREAT, ONE_STEP, { gamma, delta });
      t.true(lower <= (keen.lower + wary.lower) / 2 && upper >= (keen.upper + wary.upper) / 2);
    }
  }
});

test('methods that cannot use logged propensities refuse them', (t) => {
  const episodes = decisions(KEEN);
  const query = { policy: TREAT, objective: ONE_STEP, gamma: 2, delta: 2, side: 'lower' };
  const refusal = { name: 'InputError', message: /cannot use logged/ };
  t.throws(() => robustMdp.bound(sampleOf({ episodes, time: 'pooled' }), query), refusal);
  t.throws(() => nkybBound(episodes, TREAT, ONE_STEP, 2, 'lower'), refusal);
});

test('an action whose rows were all lost has no data, chosen or as logged', (t) => {
  const rows = [
    [0, 0, 2, END],
    [0, 0, 6, END],
    [0, 1, 0, CENSORED],
    [0, 1, 0, CENSORED],
  ];
  const modelOf = (lost) => tabulate(indexLog({ ...episodesOf(rows.map((row) => [row])), lost }, 'pooled'));
  const model = modelOf(Uint8Array.of(0, 0, 1, 1));
  t.like(bounds(model, TREAT, ONE_STEP, { gamma: 2 }), { lower: 2, upper: 6 });
  t.like(bounds(model, currentPractice(1), ONE_STEP, { gamma: 2 }), { lower: 3, upper: 5 });
  t.throws(() => bounds(modelOf(Uint8Array.of(1, 1, 1, 1)), TREAT, ONE_STEP, { gamma: 1 }), { message: /unknown/ });
});

test('NKYB and merging treat a sampling weight as copies', (t) => {
  const { policy, environment } = benchmark('toy');
  const short = { horizon: 1, discount: 1 };
  const episodes = simulated('toy', 200);
  const copies = Int32Array.from({ length: 200 }, (_, episode) => 1 + (episode % 3));
  const weighted = { ...episodes, weight: Float64Array.from(copies) };
  for (const objective of [environment, short]) {
    near(
      t,
      nkybBound(weighted, policy, objective, 2, 'lower'),
      nkybBound(episodes, policy, objective, 2, 'lower', copies),
    );
  }
  const plain = { ...decisions(KEEN), propensity: undefined };
  const log = indexLog({ ...plain, weight: plain.reward.map((reward, row) => 1 + reward * (row % 2)) }, 'pooled');
  t.is(mergeIdentical(log).episodes.copies.length, 6);
  t.deepEqual(tabulate(mergeIdentical(log)), tabulate(log));
});
