import test from 'ava';

import { CENSORED, END } from '../../src/model/episodes.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { eachSeed, episodesOf, integer, modelOf, simulated } from '../support/models.js';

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

const single = (rows, extra) => ({ ...episodesOf(rows.map((row) => [row])), ...extra });

test('a lost row passes its weight to endings too, and counts towards the propensity but not as data', (t) => {
  const rows = [
    [0, 0, 5, END],
    [0, 0, 1, 0],
    [0, 0, 7, CENSORED],
    [0, 0, 0, CENSORED],
    [0, 1, 0, CENSORED],
  ];
  const [table] = tabulate(indexLog(single(rows, { lost: Uint8Array.of(0, 0, 0, 1, 1) }), 'pooled')).tables;
  t.deepEqual(outcomes(table), [
    [END, 5, 1 / 3],
    [0, 1, 2 / 3],
  ]);
  t.deepEqual([...table.propensity, ...table.count, ...table.pairStart], [0.8, 0.2, 3, 0, 0, 2, 2]);
});

test('a sampling weight acts as copies would, except on the count of rows', (t) => {
  const episodes = simulated('ope-graph', 50);
  const copies = Int32Array.from({ length: 50 }, (_, episode) => 1 + (episode % 4));
  const weighted = tabulate(indexLog({ ...episodes, weight: Float64Array.from(copies) }, 'pooled'));
  const copied = tabulate(indexLog(episodes, 'pooled'), copies);
  const [{ count }] = tabulate(indexLog(episodes, 'pooled')).tables;
  t.deepEqual(weighted, { ...copied, tables: [{ ...copied.tables[0], count }] });
});

test('rows are grouped and ordered alike whether few or most of them are distinct', (t) => {
  eachSeed('patterns', 12, (random, seed) => {
    const reward = [() => integer(random, 0, 1), () => random.double(), () => -(10 ** integer(random, -300, 99))][
      seed % 3
    ];
    const rows = Array.from({ length: 2000 }, () => [
      integer(random, 0, 1),
      integer(random, 0, 1),
      reward(),
      integer(random, -1, 1),
    ]);
    const { patterns, patternOfRow } = indexLog(single(rows), 'pooled');
    const distinct = [...new Map(rows.map((row) => [row.join(), row])).values()].sort(
      (a, b) => a[0] - b[0] || a[1] - b[1] || a[3] - b[3] || a[2] - b[2],
    );
    t.deepEqual(
      [...patterns.reward],
      distinct.map((row) => row[2]),
    );
    t.deepEqual(
      Array.from(patternOfRow, (pattern) => distinct[pattern]),
      rows,
    );
  });
});

test('a table at each step is refused at once when states times steps pass the limit', (t) => {
  const walk = Array.from({ length: 4000 }, (_, step) => [step, 0, 0, step + 1]);
  t.throws(() => tabulate(indexLog(episodesOf([walk]), 'per-step')), {
    name: 'InputError',
    message: /limit of 10000000/,
  });
});
