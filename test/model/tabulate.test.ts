import test from 'ava';

import { CENSORED, END } from '../../src/model/episodes.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { episodesOf, modelOf } from '../support/models.js';

const outcomes = ({ next, reward, probability }) => Array.from(next, (to, i) => [to, reward[i], probability[i]]);

test('equal outcomes merge, and outcomes that differ only in reward do not', (t) => {
  const { tables } = modelOf([
    [0, 0, 2, END],
    [0, 0, -0, END],
    [0, 0, 0, END],
    [0, 0, -1, END],
  ]);
  t.deepEqual(outcomes(tables[0]), [
    [END, -1, 0.25],
    [END, 0, 0.5],
    [END, 2, 0.25],
  ]);
});

test('censored rows pass their weight to rows that went on, and not to endings', (t) => {
  const { tables } = modelOf([
    [0, 0, 5, END, 2],
    [0, 0, 1, 0, 1],
    [0, 0, 2, 1, 3],
    [0, 0, 9, CENSORED, 4],
  ]);
  t.deepEqual(outcomes(tables[0]), [
    [END, 5, 0.2],
    [0, 1, 0.2],
    [1, 2, 0.6],
  ]);
});

test('with no row that went on, censored rows keep their rewards', (t) => {
  const { tables } = modelOf([
    [0, 0, 5, END, 1],
    [0, 0, 9, CENSORED, 3],
  ]);
  t.deepEqual(outcomes(tables[0]), [
    [CENSORED, 9, 0.75],
    [END, 5, 0.25],
  ]);
});

test('censored rows still count towards the propensity', (t) => {
  const { tables } = modelOf([
    [0, 0, 0, 0, 1],
    [0, 0, 0, CENSORED, 2],
    [0, 1, 0, 0, 1],
  ]);
  t.deepEqual([...tables[0].propensity], [0.75, 0.25]);
});

for (const time of ['pooled', 'per-step']) {
  test(`counts of episodes give the ${time} model of the log with those episodes copied`, (t) => {
    const first = [
      [0, 0, 1, 1],
      [1, 1, 2, END],
    ];
    const second = [
      [1, 1, 3, 0],
      [0, 1, 4, CENSORED],
    ];
    const dropped = [
      [1, 0, 7, 1],
      [1, 0, 7, END],
    ];
    const counted = tabulate(indexLog(episodesOf([first, dropped, second]), time), Int32Array.of(2, 0, 1));
    t.deepEqual(counted, tabulate(indexLog(episodesOf([second, first, first]), time)));
    t.deepEqual([...counted.start], [2 / 3, 1 / 3]);
  });
}
