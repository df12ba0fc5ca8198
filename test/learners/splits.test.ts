import test from 'ava';
import { range, sum } from 'd3-array';

import { categoryColumn, numericColumn } from '../../src/learners/columns.js';
import { divide, Splitter } from '../../src/learners/splits.js';
import { randomStream } from '../../src/model/random.js';
import { indices } from '../../src/model/sort.js';

const LEAST_MASS = 5;

test('the best cut is that of brute force, in all the rows and in each side got by subtraction', (t) => {
  for (const seed of range(20)) {
    const random = randomStream(['splits', seed]);
    const draws = (draw: () => number) => Float64Array.from({ length: 200 }, draw);
    const columns = [
      numericColumn(draws(() => Math.floor(12 * random.double()))),
      numericColumn(draws(() => (random.double() < 0.1 ? NaN : +(random.double() < 0.2)))),
      categoryColumn(draws(() => Math.floor(4 * random.double() ** 2))),
    ];
    const loss = { gradient: draws(() => random.double() - 0.4), hessian: draws(() => 0.1 + random.double()) };
    const massOf = (rows: Int32Array) => sum(rows, (row) => loss.hessian[row]);
    const explained = (rows: Int32Array) => sum(rows, (row) => loss.gradient[row]) ** 2 / massOf(rows);
    const gainOf = (rows: Int32Array, column: number, isLeft: Uint8Array) => {
      const sides = divide(rows.slice(), columns[column], isLeft);
      return sides.every((side) => massOf(side) >= LEAST_MASS) ? sum(sides, explained) - explained(rows) : 0;
    };
    const everyCut = columns.flatMap(({ size, centres }, column) =>
      (centres ? range(size).map((last) => 2 ** (last + 1) - 1) : range(2 ** size)).map((bits) => ({
        column,
        isLeft: Uint8Array.from(range(size), (code) => (bits >> code) & 1),
      })),
    );

    const splitter = new Splitter(columns);
    const check = (rows: Int32Array, sums: Float64Array) => {
      const { column, isLeft, gain } = splitter.best(sums, LEAST_MASS, 0)!;
      t.true(Math.abs(gain - Math.max(...everyCut.map((cut) => gainOf(rows, cut.column, cut.isLeft)))) < 1e-9);
      t.true(Math.abs(gain - gainOf(rows, column, isLeft)) < 1e-9);
    };
    const whole = splitter.histograms(indices(200), loss);
    check(indices(200), whole);
    const sides = divide(
      indices(200),
      columns[0],
      Uint8Array.from(range(13), (code) => +(code < 6 + (seed % 3))),
    );
    splitter.parted(whole, sides, loss).forEach((sums, side) => check(sides[side], sums));
  }
});
