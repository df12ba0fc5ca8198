import { AsyncLocalStorage } from 'node:async_hooks';
import { availableParallelism } from 'node:os';
import type { MonoTypeOperatorFunction, Observable, Subject } from 'rxjs';

import { Cache } from './cache/cache.js';
import { errorOf } from './failure.js';
import { fillSheet } from './fill.js';
import type { EngineEvent, Executor, Job, JobOutcome } from './job.js';
import type { QueueOptions } from './queue/executor.js';
import { rx } from './rxjs.js';
import { Scheduler } from './scheduler.js';
import type { Results, Sheet } from './sheet.js';
import { type Call, loadOrCompute } from './task.js';
import { Threads } from './threads.js';

/** Computes tasks and sheets. Nothing starts before a subscription, and unsubscribing stops it. */
export interface Engine {
  readonly events: Subject<EngineEvent>;
  /** The task's value. If it is cached, nothing upstream is loaded or run. */
  get<T>(task: Call<T>): Observable<T>;
  /** Emits the same object whenever more of its cells are known. A failed cell is an entry of `errors`. */
  fill(sheet: Sheet): Observable<Results>;
  /** Ends the threads, the connections and `events`. */
  close(): Promise<void>;
}

export interface EngineOptions {
  /** The folder that keeps results. Without one nothing is written. */
  readonly cache?: string;
  /** Threads for large jobs, by default one for each core. With 1, everything runs in the calling thread. */
  readonly workers?: number;
  /** How long the calling thread works alone before threads are started. By default 500. */
  readonly inlineMilliseconds?: number;
  /** A Redis server through which workers on any machines do the work instead. */
  readonly queue?: QueueOptions;
}

export function createEngine(options: EngineOptions = {}): Engine {
  const { queue, workers = availableParallelism(), inlineMilliseconds } = options;
  const cache = options.cache === undefined ? undefined : new Cache(options.cache);
  const events = new rx.Subject<EngineEvent>();
  const report = (event: EngineEvent): void => {
    if (!('count' in event) || event.count > 0) events.next(event);
  };
  const executor: Promise<Executor> = queue
    ? import('./queue/executor.js').then(({ QueueExecutor }) => QueueExecutor.connect(queue, report))
    : Promise.resolve(new Threads(workers, cache, inlineMilliseconds));
  const ready = executor.then((own) => new Scheduler(own));
  // Whatever needs the executor gets its error.
  ready.catch(() => {});
  /** For each task in flight, when all the work on it will have ended. */
  const turns = new Map<string, Promise<unknown>>();
  let closed: Promise<void> | undefined;

  async function execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    const outcome = await (await executor).execute(job, signal);
    for (const stage of outcome.computed) report({ type: 'computed', stage, count: 1 });
    return outcome;
  }

  async function obtain<T>(task: Call<T>, signal: AbortSignal): Promise<T> {
    const { value, origin } = await loadOrCompute(task, cache, async () => {
      const outcome = await execute({ task }, signal);
      if (outcome.error) throw errorOf(outcome.error);
      return outcome.value;
    });
    report({ type: origin, stage: task.stage, count: 1 });
    return value as T;
  }

  /** Those who want one task, or cells of one source, take turns, so that the later finds cached what they share. */
  function inTurn<T>({ id }: Call, work: (scheduler: Scheduler) => Observable<T>): Observable<T> {
    return rx.defer(() => {
      const earlier = turns.get(id);
      let end!: () => void;
      const turn = Promise.all([earlier, new Promise<void>((resolve) => (end = resolve))]);
      turns.set(id, turn);
      void turn.then(() => turns.get(id) === turn && turns.delete(id));
      return rx.from(Promise.all([ready, earlier])).pipe(
        rx.mergeMap(([scheduler]) => work(scheduler)),
        rx.finalize(end),
      );
    });
  }

  return {
    events,
    get: (task) => inTurn(task, (scheduler) => scheduler.schedule('continuing', (signal) => obtain(task, signal))),
    fill: (sheet) => inTurn(sheet.source, (scheduler) => fillSheet(sheet, { scheduler, cache, execute, report })),
    async close() {
      await (closed ??= executor.then(
        (own) => own.close(),
        () => {},
      ));
      events.complete();
    },
  };
}

const current = new AsyncLocalStorage<Engine>();
let fallback: Engine | undefined;

/** Runs every stage upstream on this engine. Without it they share one that uses every core and writes nothing. */
export function runOn<T>(engine: Engine): MonoTypeOperatorFunction<T> {
  return (source) => new rx.Observable((subscriber) => current.run(engine, () => source.subscribe(subscriber)));
}

/** A stream made, on subscription, with the engine that `runOn` chose. */
export function withEngine<T>(make: (engine: Engine) => Observable<T>): Observable<T> {
  return rx.defer(() => make(current.getStore() ?? (fallback ??= createEngine())));
}

/** A task's value, from the cache if it is there. */
export function compute<T>(task: Call<T>): Observable<T> {
  return withEngine((engine) => engine.get(task));
}
