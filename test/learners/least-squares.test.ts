import test from 'ava';

import { categoryColumn, numericColumn } from '../../src/learners/columns.js';
import { examplesAt } from '../../src/learners/examples.js';
import { fitMean } from '../../src/learners/least-squares.js';
import { indices } from '../../src/model/sort.js';
import { gaussianData, rootMeanSquare } from './support.js';

const SIZE = 3000;

/** The error against the true mean on new rows, when the noise has deviation 1. */
function errorOf(data, mean, { columns = data.columns, isPlain = false } = {}) {
  const target = Float64Array.from({ length: SIZE }, (_, row) => mean(data.x[row], row) + data.noise());
  const predicted = fitMean(data.examplesOf(columns), target, isPlain)(data.testRows);
  return rootMeanSquare(predicted.map((value, i) => value - mean(data.x[data.testRows[i]], data.testRows[i])));
}

test('splines find curves among thirty columns of noise', (t) => {
  const error = errorOf(gaussianData(1, SIZE, 33), ([a, b, c]) => Math.sin(2 * a) + Math.abs(b) + c, { isPlain: true });
  // The best straight lines would leave 0.9.
  t.true(error < 0.25, `${error}`);
});

test('noise alone gives an all but flat fit', (t) => {
  const error = errorOf(gaussianData(2, SIZE, 30), () => 3);
  t.true(error < 0.08, `${error}`);
});

for (const [name, mean] of Object.entries({
  'a product': ([a, b]) => a * b,
  'a corner': ([a, b, c]) => 3 * +(a > 0 && b > 0 && c > 0),
  'a curve of a sum': ([a, b, c, d]) => 2 * Math.tanh(a + b + c + d),
})) {
  test(`the full fit finds ${name}, which splines alone miss`, (t) => {
    const [plain, full] = [true, false].map((isPlain) => errorOf(gaussianData(3, SIZE, 6), mean, { isPlain }));
    t.true(full < 0.6 * plain, `${full} against ${plain}`);
  });
}

test('a product that also selects the rows is drawn as one, and not as steps that resemble it', (t) => {
  const errors = [0, 1, 2, 3].map((seed) => {
    const { x, random, noise, columns, examplesOf, testRows } = gaussianData(seed, SIZE, 8);
    const product = (row) => x[row][0] * x[row][1];
    const rows = indices(SIZE).filter((row) => random.double() < 1 / (1 + Math.exp(-product(row))));
    const fit = fitMean(
      examplesAt({ ...examplesOf(), columns }, rows),
      Float64Array.from(rows, (row) => product(row) + noise()),
    );
    return rootMeanSquare(fit(testRows).map((value, i) => value - product(testRows[i])));
  });
  // Chance and the bins leave about 0.1, and the best step times a line 0.6.
  t.true(Math.max(...errors) < 0.25, errors.join());
});

test('a slope that holds on one side of a step is found', (t) => {
  const error = errorOf(gaussianData(7, SIZE, 8), ([a, b]) => +(a > 0) * b);
  // The best product of two lines would leave 0.3.
  t.true(error < 0.18, `${error}`);
});

test('a curve is followed into its tails', (t) => {
  const error = errorOf(gaussianData(8, SIZE, 1), ([a]) => 3 * Math.sin(2 * a), { isPlain: true });
  // Straight lines beyond 1.4 deviations would leave 0.45.
  t.true(error < 0.35, `${error}`);
});

test('levels are shrunk towards their mean, and a blank has an effect of its own', (t) => {
  const data = gaussianData(4, SIZE, 2);
  const effects = Array.from({ length: 300 }, () => 0.3 * data.noise());
  const columns = [
    categoryColumn(data.x.map((_, row) => row % 300)),
    numericColumn(data.x.map(([a, b]) => (b > 1 ? NaN : a))),
  ];
  const error = errorOf(data, ([a, b], row) => effects[row % 300] + (b > 1 ? 5 : a), { columns });
  // A level's own mean has error 0.32, ignoring the levels 0.3, and the best shrinkage 0.22.
  t.true(error < 0.26, `${error}`);
});

test('weights count', (t) => {
  const data = gaussianData(5, SIZE, 1);
  const weight = Float64Array.from(data.x, (_, row) => (row % 2 ? 3 : 1));
  const predicted = fitMean(
    data.examplesOf([], weight),
    Float64Array.from({ length: SIZE }, (_, row) => row % 2),
  )(data.testRows);
  t.true(Math.abs(predicted[0] - 0.75) < 1e-9);
});

test('one wild value does not hide a column', (t) => {
  const data = gaussianData(6, SIZE, 1);
  const columns = [numericColumn(data.x.map(([a], row) => (row === 7 ? 1e300 : a)))];
  const error = errorOf(data, ([a]) => a, { columns, isPlain: true });
  t.true(error < 0.15, `${error}`);
});
