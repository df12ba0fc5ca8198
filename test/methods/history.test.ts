import test from 'ava';

import { summariesOf } from '../../src/methods/history.js';

// Two episodes in step order: rows 0, 2, 4 and 5, and rows 1 and 3.
const previous = Int32Array.of(-1, -1, 0, 1, 2, 4);
const ofFirstEpisode = (values, isCategory) =>
  summariesOf({ values: Float64Array.from(values), isCategory }, 4).map(({ of }) => {
    const all = of(Float64Array.from(values), previous);
    return [0, 2, 4, 5].map((row) => all[row]);
  });

test('a number has its lags, first value, last change, and running mean, greatest and least', (t) => {
  t.deepEqual(ofFirstEpisode([2, 100, 6, 200, NaN, 1], false), [
    [NaN, 2, 6, NaN],
    [NaN, NaN, 2, 6],
    [NaN, NaN, NaN, 2],
    [2, 2, 2, 2],
    [NaN, 4, NaN, NaN],
    [2, 4, 4, 3],
    [2, 6, 6, 6],
    [2, 2, 2, 1],
  ]);
});

test('a flag has its lags, first value and running count', (t) => {
  t.deepEqual(ofFirstEpisode([1, 0, 0, 0, 1, 0], true).slice(3), [
    [1, 1, 1, 1],
    [1, 1, 2, 2],
  ]);
});
