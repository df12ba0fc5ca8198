import { moduleId } from '../modules.js';
import type { Results } from '../sheet.js';
import { type Call, modulesOf } from '../task.js';
import { type Chunk, chunkModules, columnsByModule } from './cache.js';
import { codeHash } from './code.js';
import type { Entry, Store } from './store.js';

/** What the store shows about a task or a column that is not cached. */
interface Traces {
  readonly hasDamagedEntry: boolean;
  /** Some of the column's rows are cached. */
  readonly isBegun?: boolean;
  /** The modules that have changed since it was stored. */
  readonly changedCode?: string;
  /** Something else has been stored for the same input. */
  readonly isInputKnown?: boolean;
}

function reasonFrom({ hasDamagedEntry, isBegun, changedCode, isInputKnown }: Traces): string {
  if (hasDamagedEntry) return 'a cache entry is damaged';
  if (isBegun) return 'more replicates, or an unfinished run';
  if (changedCode) return `code changed in ${changedCode} or its imports`;
  return isInputKnown ? 'new parameters' : 'not computed with these inputs';
}

/** Why a task is not cached. */
export function whyTaskIsStale(store: Store, task: Call): string {
  const modules = modulesOf(task);
  const [earlier] = madeByOtherCode(store, task.id, modules);
  return reasonFrom({ hasDamagedEntry: isDamaged(store, task.id, modules), changedCode: earlier?.changedCode });
}

/** How many of a sheet's missing cells each reason accounts for. */
export function whyCellsAreStale(store: Store, results: Results): Map<string, number> {
  const { sheet } = results;
  const { id } = sheet.source;
  const missing = new Int32Array(sheet.columns.length);
  for (const cell of results.missing()) missing[cell % missing.length]++;
  const isInputKnown = store.names(id).length > 0;

  const counts = new Map<string, number>();
  for (const [module, columnAt] of columnsByModule(sheet)) {
    const modules = chunkModules(sheet, module);
    const hasDamagedEntry = isDamaged(store, id, modules);
    const changes = new Map<string, string>();
    for (const { entry, changedCode } of madeByOtherCode(store, id, modules)) {
      for (const key of (entry.value as Chunk).columnKeys) changes.set(key, changedCode);
    }
    for (const [key, column] of columnAt) {
      const isBegun = missing[column] < sheet.rowCount;
      const reason = reasonFrom({ hasDamagedEntry, isBegun, changedCode: changes.get(key), isInputKnown });
      if (missing[column] > 0) counts.set(reason, (counts.get(reason) ?? 0) + missing[column]);
    }
  }
  return counts;
}

function isDamaged(store: Store, id: string, modules: readonly string[]): boolean {
  return store.names(id, modules).some((name) => !store.open(id, name));
}

/** Entries from earlier versions of the same modules. */
function* madeByOtherCode(
  store: Store,
  id: string,
  modules: readonly string[],
): Generator<{ entry: Entry; changedCode: string }> {
  for (const name of store.names(id)) {
    const entry = store.open(id, name);
    if (!entry) continue;
    const then = new Map([...store.codeOf(entry)].map(([module, hash]) => [moduleId(module), hash]));
    if (!modules.every((module) => then.has(moduleId(module)))) continue;
    const changed = modules.filter((module) => then.get(moduleId(module)) !== codeHash(module)).map(moduleId);
    if (changed.length > 0) yield { entry, changedCode: changed.join(', ') };
  }
}
