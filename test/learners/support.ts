import { randomNormal } from 'd3-random';

import { numericColumn } from '../../src/learners/columns.js';
import { examplesAt } from '../../src/learners/examples.js';
import { randomStream } from '../../src/model/random.js';
import { indices } from '../../src/model/sort.js';

const TEST_ROWS = 1000;

/** Standard normal columns, with `size` rows to learn from and `TEST_ROWS` more to test on. */
export function gaussianData(seed, size, width) {
  const random = randomStream(['learners', seed]);
  const noise = randomNormal.source(() => random.double())();
  const x = Array.from({ length: size + TEST_ROWS }, () => Array.from({ length: width }, () => noise()));
  const columns = x[0].map((_, column) => numericColumn(x.map((row) => row[column])));
  const examplesOf = (own = columns, weight = new Float64Array(x.length).fill(1)) =>
    examplesAt({ columns: own, weight, isCheck: Uint8Array.from(x, (_, row) => +(row % 4 === 0)) }, indices(size));
  return { x, random, noise, columns, examplesOf, testRows: indices(x.length).subarray(size) };
}

export const rootMeanSquare = (values) =>
  Math.sqrt([...values].reduce((sum, value) => sum + value ** 2, 0) / values.length);
