import test from 'ava';

import { InputError } from '../../src/model/errors.js';
import { grid } from '../../src/stages/grid.js';

test('a grid is every combination, the last axis varying fastest', (t) => {
  t.deepEqual(grid({ gamma: [1, 2], side: 'lower', delta: [3, 4] }), [
    { gamma: 1, side: 'lower', delta: 3 },
    { gamma: 1, side: 'lower', delta: 4 },
    { gamma: 2, side: 'lower', delta: 3 },
    { gamma: 2, side: 'lower', delta: 4 },
  ]);
});

test('a huge grid is refused, or found empty, before it is built', (t) => {
  const many = Array.from({ length: 1000 }, (_, at) => at);
  t.throws(() => grid({ a: many, b: many, c: many }), { instanceOf: InputError, message: /1000000000 points/ });
  t.deepEqual(grid({ a: many, b: many, c: many, d: [] }), []);
});
