import test from 'ava';

import { columnsOf } from '../../src/stages/row.js';

test('a column that only later rows have goes where they have it, and errors go last', (t) => {
  const rows = [
    { env: 1, error: 1 },
    { env: 1, lower: 1 },
    { env: 1, gamma: 1, lower: 1, upper: 1 },
  ];
  t.deepEqual(columnsOf(rows), ['env', 'gamma', 'lower', 'upper', 'error']);
});
