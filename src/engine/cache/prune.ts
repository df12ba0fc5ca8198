import { type Dirent, existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { TEMPORARY_NAME, unlessMissing } from '../files.js';
import { moduleId, ownModule } from '../modules.js';
import { codeHash } from './code.js';
import { type Entry, ENTRY_NAME, ID_NAME, Store } from './store.js';

/** A write takes moments. A file this old has no live run behind it, on this machine or any that shares the disk. */
const ABANDONED_MILLISECONDS = 3_600_000;

interface Pruning {
  readonly dryRun?: boolean;
  /** If given, entries with any other id go too. */
  readonly keepOnly?: ReadonlySet<string>;
}

export interface Pruned {
  readonly path: string;
  readonly bytes: number;
  readonly reason: 'damaged' | 'made by earlier code' | 'unused' | 'left by an interrupted write';
}

/** Removes what no run can use again. Only plain files with the store's own names count, and links are not followed. */
export function pruneStore(folder: string, { dryRun = false, keepOnly }: Pruning = {}): Pruned[] {
  const store = new Store(folder);
  const pruned: Pruned[] = [];

  function reasonToRemove(id: string, name: string, modified: number): Pruned['reason'] | undefined {
    if (isAbandoned(name, modified)) return 'left by an interrupted write';
    if (!ENTRY_NAME.test(name)) return undefined;
    if (keepOnly && !keepOnly.has(id)) return 'unused';
    const entry = store.open(id, name);
    if (!entry) return 'damaged';
    return isOutdated(store, entry) ? 'made by earlier code' : undefined;
  }

  for (const { name: id } of list(store.folder).filter((item) => item.isDirectory() && ID_NAME.test(item.name))) {
    const items = list(join(store.folder, id));
    const before = pruned.length;
    for (const { name } of items.filter((item) => item.isFile())) {
      const path = join(store.folder, id, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      const reason = stats && reasonToRemove(id, name, stats.mtimeMs);
      if (!reason) continue;
      pruned.push({ path, bytes: stats.size, reason });
      if (!dryRun) rmSync(path, { force: true });
    }
    if (!dryRun && items.length > 0 && pruned.length - before === items.length) removeIfEmpty(join(store.folder, id));
  }
  return pruned;
}

/** Removes the files that interrupted writes left in a folder of outputs, or in those within it. */
export function pruneOutputs(folder: string, { dryRun = false }: Pruning = {}): Pruned[] {
  return list(folder).flatMap((item): Pruned[] => {
    const path = join(folder, item.name);
    if (item.isDirectory()) return pruneOutputs(path, { dryRun });
    const stats = item.isFile() && statSync(path, { throwIfNoEntry: false });
    if (!stats || !isAbandoned(item.name, stats.mtimeMs)) return [];
    if (!dryRun) rmSync(path, { force: true });
    return [{ path, bytes: stats.size, reason: 'left by an interrupted write' }];
  });
}

function isAbandoned(name: string, modified: number): boolean {
  return TEMPORARY_NAME.test(name) && Date.now() - modified > ABANDONED_MILLISECONDS;
}

/** A user's module that cannot be found may only have moved, so its results stay. */
function isOutdated(store: Store, entry: Entry): boolean {
  return [...store.codeOf(entry)].some(
    ([module, hash]) => (ownModule(moduleId(module)) || existsSync(new URL(module))) && codeHash(module) !== hash,
  );
}

function list(folder: string): Dirent[] {
  return unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

function removeIfEmpty(folder: string): void {
  try {
    unlessMissing(() => rmdirSync(folder));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOTEMPTY') throw error;
  }
}
