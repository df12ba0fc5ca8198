// A slice of the study that `make coverage` runs.
import test from 'ava';

import { measureGain } from '../../../bench/coverage/gain-study.js';
import { HELD_OUT_WORLDS } from '../../../bench/coverage/held-out-worlds.js';
import { NULL_WORLDS } from '../../../bench/coverage/null-worlds.js';

const LOGS = 5;

for (const world of [...NULL_WORLDS, ...HELD_OUT_WORLDS]) {
  test.serial(`the interval holds the gain: ${world.name}`, async (t) => {
    const { coverage } = await measureGain(world, LOGS);
    // At a true coverage of 90%, three misses of five have a chance under 1%.
    t.true(coverage >= 3 / 5, `${coverage}`);
  });
}
