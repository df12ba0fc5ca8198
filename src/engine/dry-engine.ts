import { asapScheduler, defer, firstValueFrom, type Observable, Subject, subscribeOn, of } from 'rxjs';

import { Cache } from './cache/cache.js';
import { whyCellsAreStale, whyTaskIsStale } from './cache/reasons.js';
import type { Entry } from './cache/store.js';
import { createEngine, type Engine, type EngineEvent } from './engine.js';
import { Results, type Sheet } from './sheet.js';
import { type Call, callsIn, isGiven, loadOrCompute } from './task.js';

/** Reports what a run would find cached and what it would compute, and why. It writes nothing and fills no cell. */
export class DryEngine implements Engine {
  readonly events = new Subject<EngineEvent>();
  /** The id of every task and sheet that was asked for, and of everything upstream. */
  readonly used = new Set<string>();
  private readonly explained = new Set<string>();
  private readonly cache: Cache;
  private readonly inMemory = createEngine({ workers: 1 });

  constructor(folder: string) {
    this.cache = new Cache(folder);
  }

  /** What comes next may depend on the value, so a missing one is computed in memory. */
  get<T>(task: Call<T>): Observable<T> {
    return defer(
      async () => (await loadOrCompute(task, this, () => firstValueFrom(this.inMemory.get(task)))).value as T,
    );
  }

  /** The task's entry, if it is cached. */
  load(task: Call): Entry | undefined {
    this.use(task);
    const entry = this.cache.load(task);
    if (entry) this.events.next({ type: 'cached', stage: task.stage, count: 1 });
    else this.explain(task);
    return entry;
  }

  fill(sheet: Sheet): Observable<Results> {
    return defer(() => {
      const { stage } = sheet.source;
      const results = new Results(sheet);
      this.use(sheet.source);
      this.cache.loadCells(results);
      this.events.next({ type: 'cached', stage, count: results.done });
      if (results.done < results.size) {
        this.explain(sheet.source);
        for (const [reason, count] of whyCellsAreStale(this.cache.store, results)) {
          this.events.next({ type: 'stale', stage, count, reason });
        }
      }
      return of(results);
    }).pipe(subscribeOn(asapScheduler));
  }

  close(): Promise<void> {
    return this.inMemory.close();
  }

  private use(task: Call): void {
    for (const { id } of callsIn(task)) this.used.add(id);
  }

  /** Reports a task that would run, and those upstream that would have to run first. */
  private explain(task: Call): void {
    if (this.explained.has(task.id)) return;
    this.explained.add(task.id);
    for (const input of task.inputs) if (!isGiven(input) && !this.cache.load(input)) this.explain(input);
    if (!task.stored) return;
    this.events.next({ type: 'stale', stage: task.stage, count: 1, reason: whyTaskIsStale(this.cache.store, task) });
  }
}
