import { utimesSync } from 'node:fs';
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

test("prune keeps every sweep's fresh results, unless told which sweeps to keep", async (t) => {
  const folder = folderWith({
    'sweep.json': { ...SMALL_SWEEP, estimators: [steered({})] },
    'other.json': { ...SMALL_SWEEP, episodes: 60 },
    'steered.mjs': STEERED,
  });
  const cached = () => filesUnder(join(folder, 'artifacts/cache'));
  const fresh = async (sweep) => (await cli(folder, ['status', sweep])).stdout.includes('estimates: fresh');
  await Promise.all([runSweep(folder), cli(folder, ['run', 'other.json'])]);
  writeFiles(folder, { 'steered.mjs': STEERED.replace('share + k', 'share + 2 * k') });
  await runSweep(folder);

  const before = cached();
  const { stdout } = await cli(folder, ['prune', '--dry-run']);
  const listed = [...stdout.matchAll(/^(.+): made by earlier code$/gm)].map(([, path]) => path);
  t.true(listed.length > 0);
  t.deepEqual(cached(), before);
  await cli(folder, ['prune']);
  t.deepEqual(
    cached(),
    before.filter((path) => !listed.includes(path)),
  );
  t.deepEqual(await Promise.all([fresh('sweep.json'), fresh('other.json')]), [true, true]);

  await cli(folder, ['prune', '--keep-only', 'sweep.json']);
  t.false(await fresh('other.json'));
  writeFiles(folder, { 'sweep.json': { ...SMALL_SWEEP, estimators: [steered({})], replicates: 10 } });
  t.deepEqual(computedIn((await runSweep(folder)).counts), { estimate: 1 });
});

test('prune removes what interrupted writes left among the outputs, and nothing else there', async (t) => {
  const temporary = (digit) => `.policy-bounds-${digit.repeat(16)}.tmp`;
  const old = [`tables/${temporary('0')}`, `figures/mine/${temporary('1')}`, 'tables/draft.tmp'];
  const live = `tables/mine/${temporary('2')}`;
  const folder = folderWith(Object.fromEntries([...old, live].map((name) => [name, ''])));
  for (const name of old) utimesSync(join(folder, name), 0, 0);
  t.regex((await cli(folder, ['prune', '--artifacts', '.', '--dry-run'])).stdout, /Would remove 2 files/);
  t.is(filesUnder(folder).length, 4);
  await cli(folder, ['prune', '--artifacts', '.']);
  t.deepEqual(filesUnder(folder), [join(folder, old[2]), join(folder, live)]);
});
