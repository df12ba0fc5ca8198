import test from 'ava';

import { measure } from '../../bench/coverage/measure.js';
import { settings } from '../../bench/coverage/settings.js';
import { createEngine } from '../../src/engine/node/engine.js';

const LOGS = 200;
const CELLS = [
  { estimator: 'any-confounder', gamma: 1 },
  { estimator: 'any-confounder', gamma: 3 },
  { estimator: 'lasting', gamma: 1.5 },
];

async function measured(t, family, episodes, cells) {
  const setting = [...settings('test', new RegExp(family))].find((found) => found.episodes === episodes);
  const engine = createEngine({ workers: 1 });
  t.teardown(() => engine.close());
  const results = await measure(setting, cells, { logs: LOGS, seed: 'test', engine });
  return results.flatMap(({ bounds, gain }) => [bounds, gain]);
}

// The last figure limits the mean width, over that of an ideal interval.
for (const [family, episodes, widest] of [
  ['toy', 1000, 1.2],
  ['delayed outcome', 400, 1.5],
  ['rare events', 300, 2.2],
  ['few clusters', 1000, 1.6],
] as const) {
  test.serial(`intervals hold the infinite-data bounds and gain without waste: ${family}`, async (t) => {
    for (const { coverage, width } of await measured(t, family, episodes, CELLS)) {
      // Two standard errors below 95%.
      t.true(coverage >= 0.92, `the coverage is ${coverage}`);
      t.true(width <= widest, `the width is ${width} times the ideal`);
    }
  });
}

test.serial('four unlike clusters are covered at a large Γ, where the log often lacks the worst kind', async (t) => {
  const cells = [
    { estimator: 'lasting', gamma: 5 },
    { estimator: 'any-confounder', gamma: 10 },
  ];
  for (const { coverage } of await measured(t, 'unlike clusters', 300, cells)) {
    t.true(coverage >= 0.92, `the coverage is ${coverage}`);
  }
});
