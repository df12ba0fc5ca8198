import test from 'ava';
import fc from 'fast-check';

import { canonical } from '../../src/engine/canonical.js';
import { digest } from '../../src/engine/node/digest.js';
import { InputError } from '../../src/model/errors.js';

test('the order of keys and absent fields make no difference', (t) => {
  t.is(canonical({ b: [1, { d: 1, c: 2 }], a: 'x', e: undefined }), canonical({ a: 'x', b: [1, { c: 2, d: 1 }] }));
});

test('JSON.parse reads back what was written, infinities included', (t) => {
  t.deepEqual(JSON.parse(canonical({ delta: Infinity, low: [-Infinity, null] })), {
    delta: Infinity,
    low: [-Infinity, null],
  });
  fc.assert(
    fc.property(fc.json(), (text) => t.deepEqual(JSON.parse(canonical(JSON.parse(text))), JSON.parse(text))),
    { seed: 1 },
  );
});

test('a value that JSON would flatten into another is refused', (t) => {
  for (const value of [NaN, new Map(), () => 1, Float64Array.of(1), new Date(0), [undefined], 1n]) {
    t.throws(() => canonical({ value }), { instanceOf: InputError, message: /cannot be a parameter/ });
  }
});

test('a digest depends on where its parts divide', (t) => {
  t.not(digest('ab', 'c'), digest('a', 'bc'));
});
