import test from 'ava';
import { range, sum } from 'd3-array';

import { categoryColumn } from '../../src/learners/columns.js';
import { LinearBasis, Ridge } from '../../src/learners/ridge.js';
import { indices } from '../../src/model/sort.js';
import { near } from '../support/models.js';
import { gaussianData } from './support.js';

const { x, columns, noise, random } = gaussianData('ridge', 0, 3);
const rows = indices(60);
const basis = new LinearBasis([...columns, categoryColumn(Int32Array.from(x, (_, row) => row % 4))], rows);
const weight = Float64Array.from(rows, () => 0.5 + random.double());
const ridge = new Ridge(basis, rows, weight);
const unit = (size, at) => Float64Array.from(range(size), (own) => +(own === at));

test('the fit solves the normal equations, with every term but the constant penalised', (t) => {
  const target = Float64Array.from(rows, (row) => x[row][0] + (row % 4) + noise());
  const coefficients = ridge.fit(target);
  const fitted = basis.times(coefficients, rows);
  t.is(basis.size, 1 + 3 + 3);
  for (const term of range(basis.size)) {
    const column = basis.times(unit(basis.size, term), rows);
    const pull = sum(rows, (row) => weight[row] * column[row] * (target[row] - fitted[row]));
    near(t, pull, term === 0 ? 0 : coefficients[term]);
  }
});

test("a row's leverage is how far its fitted value follows its own target", (t) => {
  const leverages = ridge.leverages();
  for (const row of rows) near(t, leverages[row], basis.times(ridge.fit(unit(rows.length, row)), rows)[row]);
});
