import { join } from 'node:path';
import test from 'ava';
import { tap } from 'rxjs';

import { EventTally } from '../../../src/commands/run/events.js';
import { runStudy } from '../../../src/commands/run/run.js';
import { compileSweep } from '../../../src/commands/run/sweep/compile.js';
import { folderWith, SMALL_SWEEP, STEERED, steered } from '../../support/commands.js';

test('a figure’s total counts resamples that still wait, and is called final only when it is', async (t) => {
  const folder = folderWith({ 'steered.mjs': STEERED });
  const sweep = { ...SMALL_SWEEP, datasets: 8, replicates: 2, estimators: [steered({ pause: 90 })] };
  const study = await compileSweep(sweep, join(folder, 'sweep.json'));
  const tally = new EventTally();
  const seen = [];
  await runStudy(study, { artifacts: join(folder, 'artifacts'), workers: 1 })
    .pipe(
      tap((event) => tally.add(event)),
      tap(({ type }) => type === 'planned' && tally.cells.planned < 24 && t.true(tally.mayGrow)),
    )
    .forEach(({ pipeline, done, expected, mayGrow = false }) => {
      if (pipeline === 'estimates') seen.push({ done, expected, mayGrow });
    });
  t.true(seen.some(({ expected, mayGrow }) => mayGrow && expected > 8));
  for (const { done, expected, mayGrow } of seen) {
    // The eight data sets go first, and each adds its two resamples as soon as it is done.
    t.is(expected, 8 + 2 * Math.min(done, 8));
    t.is(mayGrow, expected < 24);
  }
});
