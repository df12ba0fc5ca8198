import test from 'ava';

import { resultIn } from '../../src/index.js';

test('a column called inf keeps its name, where a number becomes infinite', async (t) => {
  const diagnostics = { policies: [{ policy: 'inf', pooling: { history: ['inf'] } }] };
  const text = JSON.stringify({ version: 2, horizon: 'inf', bounds: [], diagnostics });
  const result = await resultIn({ name: 'result.json', bytes: () => new TextEncoder().encode(text) });
  t.like(result, { horizon: Infinity, diagnostics });
});
