import test from 'ava';

import { tippingPoint } from '../../src/inference/tipping.js';

const shapes = {
  smooth: (root) => (gamma) => 1 / gamma - 1 / root,
  steep: (root) => (gamma) => (root / gamma) ** 6 - 1,
  'flat after the root': (root) => (gamma) => Math.max(-1e-12, 1 / gamma - 1 / root),
  stepped: (root) => (gamma) => (gamma < root ? 1 : -1),
};

for (const [name, shape] of Object.entries(shapes)) {
  test(`the root of a ${name} margin is found from the side where it holds`, async (t) => {
    for (const root of [1.003, 1.42, 7, 5000]) {
      const found = await tippingPoint(async (gamma) => shape(root)(gamma), 1e-6);
      t.true(found <= root && found >= root / (1 + 1.01e-6), `${found} for ${root}`);
    }
  });
}

test('a margin that never holds tips at 1, and one that always holds never tips', async (t) => {
  t.is(await tippingPoint(async () => 0, 1e-6), 1);
  t.is(await tippingPoint(async () => 1, 1e-6), Infinity);
});

test('known margins leave few to compute', async (t) => {
  const margin = (gamma) => 1 / Math.sqrt(gamma) - 0.85;
  let calls = 0;
  const known = [1, 1.25, 1.5, 2].map((gamma) => ({ gamma, margin: margin(gamma) }));
  await tippingPoint(async (gamma) => (calls++, margin(gamma)), 2e-3, known);
  t.true(calls <= 3);
});
