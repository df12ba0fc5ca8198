import { type Dirent, existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { TEMPORARY_NAME, unlessMissing } from '../files.js';
import { moduleId, ownModule } from '../../modules.js';
import { codeHash } from './code.js';
import { type CacheEntry, ENTRY_NAME, ID_NAME, Store } from './store.js';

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
export function pruneStore(folder: string, { dryRun, keepOnly }: Pruning = {}): Pruned[] {
  const store = new Store(folder);
  const ids = list(store.folder).filter((item) => item.isDirectory() && ID_NAME.test(item.name));
  return ids.flatMap(({ name: id }) => {
    const pruned = pruneFiles(join(store.folder, id), dryRun, (name) => {
      if (!ENTRY_NAME.test(name)) return undefined;
      if (keepOnly && !keepOnly.has(id)) return 'unused';
      const entry = store.open(id, name);
      if (!entry) return 'damaged';
      return isOutdated(store, entry) ? 'made by earlier code' : undefined;
    });
    if (!dryRun && pruned.length > 0) removeIfEmpty(join(store.folder, id));
    return pruned;
  });
}

/** Removes the files that interrupted writes left in a folder of outputs, or in those within it. */
export function pruneOutputs(folder: string, { dryRun }: Pruning = {}): Pruned[] {
  const inner = list(folder).filter((item) => item.isDirectory());
  return [...pruneFiles(folder, dryRun), ...inner.flatMap(({ name }) => pruneOutputs(join(folder, name), { dryRun }))];
}

/** Removes a folder's abandoned temporary files, and any others that have a reason to go. */
function pruneFiles(
  folder: string,
  dryRun = false,
  reasonFor?: (name: string) => Pruned['reason'] | undefined,
): Pruned[] {
  return list(folder).flatMap((item): Pruned[] => {
    const path = join(folder, item.name);
    const stats = item.isFile() && statSync(path, { throwIfNoEntry: false });
    if (!stats) return [];
    const isAbandoned = TEMPORARY_NAME.test(item.name) && Date.now() - stats.mtimeMs > ABANDONED_MILLISECONDS;
    const reason = isAbandoned ? 'left by an interrupted write' : reasonFor?.(item.name);
    if (reason && !dryRun) rmSync(path, { force: true });
    return reason ? [{ path, bytes: stats.size, reason }] : [];
  });
}

/** A user's module that cannot be found may only have moved, so its results stay. */
function isOutdated(store: Store, entry: CacheEntry): boolean {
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
