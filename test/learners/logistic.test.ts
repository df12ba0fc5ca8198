import test from 'ava';

import { fitClasses, oddsOf } from '../../src/learners/logistic.js';
import { gaussianData, rootMeanSquare } from './support.js';

const SIZE = 4000;
const shares = (odds) => odds.map((own) => own / odds.reduce((sum, part) => sum + part));

function errorOf(seed, oddsAt, options = {}) {
  const { x, random, examplesOf, testRows } = gaussianData(seed, SIZE, 5);
  const label = Int32Array.from({ length: SIZE }, (_, row) => {
    let left = random.double();
    return shares(oddsAt(x[row])).findIndex((chance) => (left -= chance) < 0);
  });
  const isOpen = (row, k) => oddsAt(x[row])[k] > 0;
  const scores = fitClasses(examplesOf(), label, oddsAt(x[0]).length, { isOpen, ...options }).map((predict) =>
    predict(testRows),
  );
  return rootMeanSquare(
    [...testRows].flatMap((row, i) => {
      const fitted = shares(scores.map((own, k) => (isOpen(row, k) ? oddsOf(own[i]) : 0)));
      return shares(oddsAt(x[row])).map((chance, k) => chance - fitted[k]);
    }),
  );
}

test('three classes get their true chances', (t) => {
  const error = errorOf(1, ([a, b]) => [1, Math.exp(a - b), Math.exp(b * b - 1.5)]);
  t.true(error < 0.04, `${error}`);
});

test('a class that is closed to some rows is learnt from the others', (t) => {
  const error = errorOf(2, ([a, b]) => [1, Math.exp(a), b > 0 ? 0 : Math.exp(-a)]);
  t.true(error < 0.03, `${error}`);
});

test('products and trees find what splines alone miss', (t) => {
  const oddsAt = ([a, b]) => [1, Math.exp(a > 0 === b > 0 ? 1.5 : -1.5)];
  const [plain, full] = [true, false].map((isPlain) => errorOf(3, oddsAt, { isPlain }));
  t.true(full < plain / 2, `${full} against ${plain}`);
});

test('classes that a column separates, and one that never occurs, stay finite', (t) => {
  const error = errorOf(4, ([a]) => [+(a < 0) + 1e-12, +(a >= 0) + 1e-12, 1e-12]);
  t.true(error < 0.06, `${error}`);
});
