import test from 'ava';

import { checkAnalysis } from '../../src/analysis/options.js';

const checked = (options) => checkAnalysis({ log: 'log.csv', policy: 'always 1', ...options });

test('a list of numbers may be written as its flag takes it', (t) => {
  t.like(checked({ horizon: '1,3, 5', gamma: '2', delta: '1.5,inf' }), {
    horizon: [1, 3, 5],
    gamma: [2],
    delta: [1.5, Infinity],
  });
});

test('each item of such a list is checked', (t) => {
  for (const horizon of ['1,,5', '1,soon', '1,2.5', '1,-1', ''])
    t.throws(() => checked({ horizon }), { name: 'InputError', message: /^--horizon must be a whole number/ });
  t.throws(() => checked({ gamma: '1,0.5' }), { name: 'InputError', message: /^--gamma must be/ });
});
