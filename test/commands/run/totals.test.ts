import { join } from 'node:path';
import test from 'ava';
import { tap } from 'rxjs';

import { EventTally } from '../../../src/commands/run/events.js';
import { runStudy } from '../../../src/commands/run/run.js';
import { compileSweep } from '../../../src/commands/run/sweep/compile.js';
import { folderWith, SMALL_SWEEP, STEERED, steered } from '../../support/commands.js';

test('a figure’s total is the run’s, and is called final only when it is', async (t) => {
  const folder = folderWith({ 'steered.mjs': STEERED });
  const sweep = { ...SMALL_SWEEP, datasets: 8, replicates: 2, estimators: [steered({ pause: 90 })] };
  const study = await compileSweep(sweep, join(folder, 'sweep.json'));
  const tally = new EventTally();
  const seen = [];
  await runStudy(study, { artifacts: join(folder, 'artifacts'), workers: 1 })
    .pipe(tap((event) => tally.add(event)))
    .forEach(({ pipeline, expected, mayGrow = false }) => {
      if (pipeline === 'estimates') seen.push({ expected, mayGrow, planned: tally.cells.planned });
    });
  t.true(seen.some(({ expected, mayGrow }) => mayGrow && expected > 8));
  for (const { expected, mayGrow, planned } of seen) {
    t.is(expected, planned);
    t.is(mayGrow, expected < 24);
  }
});
