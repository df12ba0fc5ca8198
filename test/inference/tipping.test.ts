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

test('the grid leaves two probes for a rough root, and three for an exact one', async (t) => {
  for (const root of [1.05, 1.38, 1.9, 2.4]) {
    const margin = (gamma) => Math.log(root / gamma);
    const known = [1, 1.1, 1.25, 1.5, 2, 3, 5, 10].map((gamma) => ({ gamma, margin: margin(gamma) }));
    for (const [tolerance, most] of [
      [2e-3, 2],
      [1e-6, 3],
    ]) {
      let calls = 0;
      await tippingPoint(async (gamma) => (calls++, margin(gamma)), tolerance, known);
      t.true(calls <= most, `${calls} probes for ${root} to ${tolerance}`);
    }
  }
});
