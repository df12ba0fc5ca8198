import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import {
  cli,
  computedIn,
  filesUnder,
  folderWith,
  runSweep,
  SMALL_SWEEP,
  STEERED,
  steered,
  writeFiles,
} from '../support/commands.js';

const resampled = (...gamma) => ({ name: 'robust-mdp', gamma, side: 'lower' });
const SWEEP = { ...SMALL_SWEEP, estimators: [resampled(1.5, 2), steered({})] };
const estimatesIn = async (folder) => JSON.parse((await cli(folder, ['status', 'sweep.json', '--json'])).stdout)[1];

test('status says what would rerun and why, and a run then does just that', async (t) => {
  const folder = folderWith({ 'sweep.json': SWEEP, 'steered.mjs': STEERED });
  const { stdout } = await cli(folder, ['status', 'sweep.json']);
  t.regex(
    stdout,
    /^estimates: would run, 0 of 30 cells cached\n(.*\n)* {2}simulate +1 {2}not computed with these inputs\n {2}estimate +30 /m,
  );
  t.deepEqual(filesUnder(join(folder, 'artifacts')), []);

  await runSweep(folder);
  t.deepEqual(await estimatesIn(folder), { pipeline: 'estimates', fresh: true, cached: 30, expected: 30, stale: [] });

  writeFiles(folder, {
    'sweep.json': { ...SWEEP, replicates: 10, estimators: [resampled(1.5, 2, 3), steered({})] },
    'steered.mjs': STEERED.replace('share + k', 'share + 2 * k'),
  });
  const { cached, stale } = await estimatesIn(folder);
  t.is(cached, 20);
  t.deepEqual(Object.fromEntries(stale.map(({ reason, count }) => [reason, count])), {
    'new parameters': 11,
    'code changed in steered.mjs or its imports': 11,
    'more replicates, or an unfinished run': 2,
  });
  t.deepEqual(computedIn((await runSweep(folder)).counts), { estimate: 24 });
});

test('status notices a missing output and a damaged entry', async (t) => {
  const folder = folderWith({ 'sweep.json': SMALL_SWEEP });
  await runSweep(folder);
  rmSync(join(folder, 'artifacts/tables/sweep/summary.csv'));
  t.like(await estimatesIn(folder), { fresh: false, stale: [{ stage: 'write', count: 1 }] });
  for (const path of filesUnder(join(folder, 'artifacts/cache'))) writeFileSync(path, '');
  t.deepEqual((await estimatesIn(folder)).stale.at(-1), {
    stage: 'estimate',
    count: 20,
    reason: 'a cache entry is damaged',
  });
});
