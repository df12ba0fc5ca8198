import { availableParallelism } from 'node:os';
import { setMaxListeners } from 'node:events';
import { finalize, Observable, ReplaySubject, share, Subject } from 'rxjs';

import type { Cache } from './cache/cache.js';
import { LocalExecutor } from './executors/local.js';
import { errorOf } from './failure.js';
import { fillSheet } from './fill.js';
import type { Executor, Job, JobOutcome } from './job.js';
import type { QueueOptions } from './queue/executor.js';
import { Scheduler } from './scheduler.js';
import type { Results, Sheet } from './sheet.js';
import { type Call, loadOrCompute, localKey } from './task.js';

/** What an engine reports. A count is of tasks, or of a sheet's cells. */
export type EngineEvent =
  | { readonly type: 'planned' | 'cached' | 'computed'; readonly stage: string; readonly count: number }
  | ({ readonly type: 'failed'; readonly stage: string; readonly count: number } & FailureReport)
  | { readonly type: 'stale'; readonly stage: string; readonly count: number; readonly reason: string }
  | { readonly type: 'notice'; readonly message: string };

export interface FailureReport {
  /** Where it struck, and why. */
  readonly message: string;
  /** For cells, two parts of the message: their estimator with its parameters, and why they failed. */
  readonly setting?: string;
  readonly cause?: string;
}

export type Report = (event: EngineEvent) => void;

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
  return new ComputingEngine(options);
}

interface Parts {
  readonly cache?: Cache;
  readonly executor: Executor;
  readonly scheduler: Scheduler;
}

class ComputingEngine implements Engine {
  readonly events = new Subject<EngineEvent>();
  private readonly parts: Promise<Parts>;
  private readonly tasksInFlight = new Map<string, Observable<unknown>>();
  private readonly sheetsInFlight = new Map<string, Promise<unknown>>();
  private closed?: Promise<void>;

  constructor(options: EngineOptions) {
    this.parts = assemble(options, (event) => this.report(event));
    // Whatever needs the parts gets their error.
    this.parts.catch(() => {});
  }

  get<T>(task: Call<T>): Observable<T> {
    return new Observable<T>((subscriber) => {
      const key = localKey(task);
      const shared =
        this.tasksInFlight.get(key) ??
        abortable(async (signal, emit) => emit(await this.obtain(task, signal))).pipe(
          finalize(() => this.tasksInFlight.delete(key)),
          share({ connector: () => new ReplaySubject(1) }),
        );
      this.tasksInFlight.set(key, shared);
      return (shared as Observable<T>).subscribe(subscriber);
    });
  }

  fill(sheet: Sheet): Observable<Results> {
    return abortable(async (signal, progress) => {
      const { cache, scheduler } = await this.parts;
      const fill = (): Promise<void> =>
        fillSheet(sheet, {
          scheduler,
          signal,
          progress,
          report: this.report,
          execute: (job) => this.execute(job, signal),
          cache,
        });
      await (cache ? this.inTurn(sheet.source.id, fill) : fill());
    });
  }

  async close(): Promise<void> {
    await (this.closed ??= this.parts.then(
      ({ executor }) => executor.close(),
      () => {},
    ));
    this.events.complete();
  }

  private async obtain(task: Call, signal: AbortSignal): Promise<unknown> {
    const { cache, scheduler } = await this.parts;
    const { value, origin } = await loadOrCompute(task, cache, async () => {
      const outcome = await scheduler.continue(() => this.execute({ task }, signal), signal);
      if (outcome.error) throw errorOf(outcome.error);
      return outcome.value;
    });
    this.report({ type: origin, stage: task.stage, count: 1 });
    return value;
  }

  private async execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    const outcome = await (await this.parts).executor.execute(job, signal);
    for (const stage of outcome.computed) this.report({ type: 'computed', stage, count: 1 });
    return outcome;
  }

  /** Sheets with one source take turns, so that the later finds cached whatever cells they share. */
  private async inTurn(id: string, work: () => Promise<void>): Promise<void> {
    const turn = (this.sheetsInFlight.get(id) ?? Promise.resolve()).then(work, work);
    this.sheetsInFlight.set(id, turn);
    try {
      await turn;
    } finally {
      if (this.sheetsInFlight.get(id) === turn) this.sheetsInFlight.delete(id);
    }
  }

  private readonly report: Report = (event) => {
    if (!('count' in event) || event.count > 0) this.events.next(event);
  };
}

async function assemble(options: EngineOptions, report: Report): Promise<Parts> {
  const { cache: folder, queue, workers = availableParallelism() } = options;
  const cache = folder === undefined ? undefined : new (await import('./cache/cache.js')).Cache(folder);
  const executor = queue
    ? await (await import('./queue/executor.js')).QueueExecutor.connect(queue, report)
    : new LocalExecutor(workers, cache, options.inlineMilliseconds);
  return { cache, executor, scheduler: new Scheduler(executor) };
}

/** Async work as a stream. Its signal aborts when the stream is left early or fails. */
function abortable<T>(work: (signal: AbortSignal, emit: (value: T) => void) => Promise<void>): Observable<T> {
  return new Observable((subscriber) => {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    let finished = false;
    work(controller.signal, (value) => subscriber.next(value)).then(
      () => {
        finished = true;
        subscriber.complete();
      },
      (error: unknown) => subscriber.error(error),
    );
    return () => finished || controller.abort();
  });
}
