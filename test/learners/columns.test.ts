import test from 'ava';

import { categoryColumn, columnAt, numericColumn } from '../../src/learners/columns.js';

test('few numbers keep their values, and a blank has code 0', (t) => {
  const { codes, centres } = numericColumn([5, NaN, -1, 5, 2]);
  t.deepEqual([...codes], [3, 0, 1, 3, 2]);
  t.deepEqual([...centres.subarray(1)], [-1, 2, 5]);
});

test('bins lose under 1% of the variance, even of a long tail', (t) => {
  const values = Array.from({ length: 60_000 }, (_, i) => -Math.log((i + 0.5) / 60_000)).map((x) => x * x);
  const { codes, centres, size } = numericColumn(values);
  const lost = values.reduce((sum, value, i) => sum + (value - centres[codes[i]]) ** 2, 0) / values.length;
  t.true(size < 128 && lost < 0.01 * 20, `${lost}`);
});

test('a level of one row is a blank, as is a row before the first', (t) => {
  const column = categoryColumn([7, 2, 7, NaN, 4, 2]);
  t.deepEqual([...column.codes], [1, 2, 1, 0, 0, 2]);
  t.deepEqual([...columnAt(column, Int32Array.of(-1, 1)).codes], [0, 2]);
});
