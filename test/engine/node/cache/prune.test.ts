import { existsSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import test from 'ava';

import { pruneStore } from '../../../../src/engine/node/cache/prune.js';
import { Store } from '../../../../src/engine/node/cache/store.js';
import { filesUnder, folderWith, urlOf, writeFiles } from '../../../support/commands.js';

const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(32));
const TEMPORARY = `.policy-bounds-${'0'.repeat(16)}.tmp`;
const ENTRY_LIKE = `${'0'.repeat(16)}-${'0'.repeat(32)}.entry`;

/** Moves the project after writing, since a process hashes each path only once. */
function project(ids) {
  const parent = folderWith({ 'before/f.mjs': '1' });
  const store = new Store(join(parent, 'before/cache'));
  for (const id of ids) store.write(id, [urlOf(parent, 'before/f.mjs')], id);
  renameSync(join(parent, 'before'), join(parent, 'after'));
  return { folder: join(parent, 'after'), cache: join(parent, 'after/cache') };
}

const reasons = (pruned) => pruned.map(({ reason }) => reason);

test('fresh entries stay, even when the project has moved or its module is gone', (t) => {
  t.deepEqual(pruneStore(project([A]).cache), []);
  const { folder, cache } = project([A]);
  rmSync(join(folder, 'f.mjs'));
  t.deepEqual(pruneStore(cache), []);
});

test('entries from edited code and damaged ones go, with their folders, but not in a dry run', (t) => {
  const { folder, cache } = project([A, B]);
  writeFiles(folder, { 'f.mjs': '2' });
  writeFileSync(filesUnder(join(cache, B))[0], 'x');
  const planned = pruneStore(cache, { dryRun: true });
  t.deepEqual(reasons(planned), ['made by earlier code', 'damaged']);
  t.is(filesUnder(cache).length, 2);
  t.deepEqual(pruneStore(cache), planned);
  t.false(existsSync(join(cache, A)) || existsSync(join(cache, B)));
});

test("an old temporary file goes, and a live run's stays", (t) => {
  const { cache } = project([]);
  writeFiles(cache, { [`${A}/${TEMPORARY}`]: 'old', [`${B}/${TEMPORARY}`]: 'new' });
  utimesSync(join(cache, A, TEMPORARY), 0, 0);
  pruneStore(cache, { keepOnly: new Set() });
  t.deepEqual(filesUnder(cache), [join(cache, B, TEMPORARY)]);
});

test("nothing that is not the store's own is removed, and links are not followed", (t) => {
  const { cache } = project([A]);
  const elsewhere = folderWith({ [ENTRY_LIKE]: 'precious' });
  const foreign = [
    'notes.txt',
    'draft.tmp',
    `${A}/notes.entry`,
    `${A}/x.tmp`,
    `thesis/${ENTRY_LIKE}`,
    `${B}/${ENTRY_LIKE}/inner`,
  ];
  writeFiles(cache, Object.fromEntries(foreign.map((name) => [name, 'precious'])));
  for (const name of foreign) utimesSync(join(cache, name), 0, 0);
  symlinkSync(elsewhere, join(cache, C));
  symlinkSync(join(elsewhere, ENTRY_LIKE), join(cache, A, ENTRY_LIKE));

  t.deepEqual(reasons(pruneStore(cache, { keepOnly: new Set() })), ['unused']);
  for (const name of [...foreign, `${A}/${ENTRY_LIKE}`]) t.true(existsSync(join(cache, name)), name);
  t.deepEqual(
    filesUnder(elsewhere).map((path) => basename(path)),
    [ENTRY_LIKE],
  );
});
