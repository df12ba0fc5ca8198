import type { Observable } from 'rxjs';
import * as rx from 'rxjs';

import { type Cache, type Chunk, chunkModules, columnsByModule } from './cache/cache.js';
import { codeHash } from './cache/code.js';
import type { CacheEntry } from './cache/store.js';
import { type Engine } from '../engine.js';
import { createEngine } from './engine.js';
import type { EngineEvent } from '../job.js';
import { moduleId } from '../modules.js';
import { Results, type Sheet } from '../sheet.js';
import { type Call, callsIn, isGiven, modulesOf } from '../task.js';

/** Work that a run would do, and why. */
export interface Stale {
  readonly stage: string;
  count: number;
  readonly reason: string;
}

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

/** Finds what a run would take from the cache and what it would compute, and why. It writes nothing and fills no cell. */
export class DryEngine implements Engine {
  readonly events = new rx.Subject<EngineEvent>();
  readonly stale: Stale[] = [];
  /** The id of every task and sheet that was asked for, and of everything upstream. */
  readonly used = new Set<string>();
  private readonly explained = new Set<string>();
  private readonly inMemory = createEngine({ workers: 1 });

  constructor(private readonly cache: Cache) {}

  /** What comes next may depend on the value, so a missing one is computed in memory. */
  get<T>(task: Call<T>): Observable<T> {
    return rx
      .defer(async () => this.load(task))
      .pipe(rx.mergeMap((entry) => (entry ? rx.of(entry.value as T) : this.inMemory.get(task))));
  }

  /** The task's entry, if it is cached. */
  load(task: Call): CacheEntry | undefined {
    for (const { id } of callsIn(task)) this.used.add(id);
    const entry = this.cache.load(task);
    if (!entry) this.explainTask(task);
    return entry;
  }

  fill(sheet: Sheet): Observable<Results> {
    const loaded = (): Results => {
      for (const { id } of callsIn(sheet.source)) this.used.add(id);
      const results = new Results(sheet);
      this.cache.loadCells(results);
      if (results.done < results.size) this.explainCells(results);
      return results;
    };
    return rx.defer(() => Promise.resolve().then(loaded));
  }

  close(): Promise<void> {
    return this.inMemory.close();
  }

  note(stage: string, count: number, reason: string): void {
    const same = this.stale.find((item) => item.stage === stage && item.reason === reason);
    if (same) same.count += count;
    else if (count > 0) this.stale.push({ stage, count, reason });
  }

  /** Notes a task that would run, and those upstream that would have to run first. */
  private explainTask(task: Call): void {
    if (this.explained.has(task.id)) return;
    this.explained.add(task.id);
    for (const input of task.inputs) if (!isGiven(input) && !this.cache.load(input)) this.explainTask(input);
    if (!task.stored) return;
    const { hasDamagedEntry, outdated } = this.entriesOf(task.id, modulesOf(task));
    this.note(task.stage, 1, reasonFrom({ hasDamagedEntry, changedCode: outdated[0]?.changedCode }));
  }

  private explainCells(results: Results): void {
    const { source, columns, rowCount } = results.sheet;
    this.explainTask(source);
    const missing = new Int32Array(columns.length);
    for (const cell of results.missing()) missing[cell % columns.length]++;
    const isInputKnown = this.cache.store.names(source.id).length > 0;
    for (const [module, columnAt] of columnsByModule(results.sheet)) {
      const { hasDamagedEntry, outdated } = this.entriesOf(source.id, chunkModules(results.sheet, module));
      const changes = new Map(
        outdated.flatMap(({ value, changedCode }) => (value as Chunk).columnKeys.map((key) => [key, changedCode])),
      );
      for (const [key, column] of columnAt) {
        const isBegun = missing[column] < rowCount;
        const reason = reasonFrom({ hasDamagedEntry, isBegun, changedCode: changes.get(key), isInputKnown });
        this.note(source.stage, missing[column], reason);
      }
    }
  }

  /** Whether an entry of these modules' present code is damaged, and the entries from their earlier versions. */
  private entriesOf(
    id: string,
    modules: readonly string[],
  ): { hasDamagedEntry: boolean; outdated: { value: unknown; changedCode: string }[] } {
    const { store } = this.cache;
    const outdated = store.names(id).flatMap((name) => {
      const entry = store.open(id, name);
      if (!entry) return [];
      const then = new Map([...store.codeOf(entry)].map(([module, hash]) => [moduleId(module), hash]));
      if (!modules.every((module) => then.has(moduleId(module)))) return [];
      const changed = modules.filter((module) => then.get(moduleId(module)) !== codeHash(module));
      return changed.length > 0 ? [{ value: entry.value, changedCode: changed.map(moduleId).join(', ') }] : [];
    });
    return { outdated, hasDamagedEntry: store.names(id, modules).some((name) => !store.open(id, name)) };
  }
}
