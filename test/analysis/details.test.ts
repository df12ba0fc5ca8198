import test from 'ava';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate } from '../../src/index.js';
import { anyConfounder } from '../../src/methods/tables/methods.js';
import { near } from '../support/models.js';

const STATES = 2500;
/** In every state, action 1 pays 1 or 3, and action 0 pays 0 or 1. */
const log = tabulated(4 * STATES, (row) => ({ state: `s${row >> 2}`, action: row % 2, reward: [0, 1, 1, 3][row % 4] }));

test('details come in batches that are computed as they are read, with the baseline beside each', async (t) => {
  let [computed, stream, whole] = [0, undefined, undefined];
  const method = {
    ...anyConfounder,
    name: 'counted',
    details: (...given) => (computed++, anyConfounder.details(...given)),
  };
  const analysis = { log, policy: 'always 1', baseline: 'always 0', gamma: [1, 2], bootstrap: 0 };
  await evaluate(analysis, { method, brief: true, onDetailStream: (details) => (stream = details) });
  t.is(computed, 0);
  const batches = [];
  for await (const batch of stream.batches) batches.push(batch);
  t.true(batches.every(({ length }) => length < STATES));
  const rows = batches.flat();
  t.is(rows.length, 2 * STATES);
  t.deepEqual(Object.keys(rows[0]), stream.columns);
  // At Γ = 2 and a propensity of a half, the worse of two outcomes has a chance of at most 5/8.
  for (const [name, value] of Object.entries({
    lower: 1.75,
    upper: 2.25,
    baselineLower: 0.375,
    baselineUpper: 0.625,
  })) {
    near(t, rows.at(-1)[name], value);
  }
  await evaluate(analysis, { method, brief: true, onDetails: (all) => (whole = all) });
  t.deepEqual(whole, rows);
});
