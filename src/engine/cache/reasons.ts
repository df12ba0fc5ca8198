import { moduleId } from '../modules.js';
import type { Results } from '../sheet.js';
import { type Call, modulesOf } from '../task.js';
import { type Chunk, chunkModules, columnsByModule } from './chunks.js';
import { codeHash } from './code.js';
import type { Entry, Store } from './store.js';

const NEVER_RUN = 'not computed with these inputs';
const DAMAGED = 'a cache entry is damaged';
const NEW_COLUMN = 'new parameters';
const NEW_ROW = 'more replicates, or an unfinished run';

/** Why a task is not cached. */
export function whyTaskIsStale(store: Store, task: Call): string {
  const modules = modulesOf(task);
  if (isDamaged(store, task.id, modules)) return DAMAGED;
  const [earlier] = madeByOtherCode(store, task.id, modules);
  return earlier?.reason ?? NEVER_RUN;
}

/** How many of a sheet's missing cells each reason accounts for. */
export function whyCellsAreStale(store: Store, results: Results): Map<string, number> {
  const { sheet } = results;
  const { id } = sheet.source;
  const width = sheet.columns.length;
  const hasRun = store.names(id).length > 0;
  const begun = new Set<number>();
  results.settled.forEach((settled, cell) => settled && begun.add(cell % width));

  const ofColumn: string[] = [];
  for (const [module, columnAt] of columnsByModule(sheet)) {
    const modules = chunkModules(sheet, module);
    const earlier = new Map<string, string>();
    for (const { entry, reason } of madeByOtherCode(store, id, modules)) {
      for (const key of (entry.value as Chunk).columnKeys) earlier.set(key, reason);
    }
    const damaged = isDamaged(store, id, modules);
    for (const [key, column] of columnAt) {
      const otherwise = earlier.get(key) ?? (hasRun ? NEW_COLUMN : NEVER_RUN);
      ofColumn[column] = damaged ? DAMAGED : begun.has(column) ? NEW_ROW : otherwise;
    }
  }
  const counts = new Map<string, number>();
  for (const cell of results.missing()) {
    const reason = ofColumn[cell % width];
    counts.set(reason, (counts.get(reason) ?? 0) + 1);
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
): Generator<{ entry: Entry; reason: string }> {
  for (const name of store.names(id)) {
    const entry = store.open(id, name);
    if (!entry) continue;
    const then = new Map([...store.codeOf(entry)].map(([module, hash]) => [moduleId(module), hash]));
    if (!modules.every((module) => then.has(moduleId(module)))) continue;
    const changed = modules.filter((module) => then.get(moduleId(module)) !== codeHash(module)).map(moduleId);
    if (changed.length > 0) yield { entry, reason: `code changed in ${changed.join(', ')} or its imports` };
  }
}
