import type { MonoTypeOperatorFunction, Observable, Subject } from 'rxjs';
import * as rx from 'rxjs';

import { errorOf } from './failure.js';
import { fillSheet } from './fill.js';
import type { EngineEvent, Executor, Job, JobOutcome, ResultCache } from './job.js';
import { Scheduler } from './scheduler.js';
import type { Results, Sheet } from './sheet.js';
import { type Call, loadOrCompute } from './task.js';
import { ThisThread } from './this-thread.js';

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

type Connect = (report: (event: EngineEvent) => void) => Promise<Executor>;

/** An engine that hands its jobs to an executor, or to one that it must first connect to. It runs anywhere. */
export function engineOn(runner: Executor | Connect = new ThisThread(), cache?: ResultCache): Engine {
  const events = new rx.Subject<EngineEvent>();
  const report = (event: EngineEvent): void => {
    if (!('count' in event) || event.count > 0) events.next(event);
  };
  const executor = typeof runner === 'function' ? runner(report) : Promise.resolve(runner);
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

/** How the engine that `runOn` chose gets to the stages upstream of it. */
interface EngineScope {
  run<T>(engine: Engine, subscribe: () => T): T;
  current(): Engine;
}

let subscribing: Engine | undefined;
/** Without help from the platform, it reaches the stages that are subscribed to at once. */
let scope: EngineScope = {
  run(engine, subscribe) {
    const outer = subscribing;
    subscribing = engine;
    try {
      return subscribe();
    } finally {
      subscribing = outer;
    }
  },
  current: () => subscribing ?? engineOn(),
};

export function setEngineScope(platformScope: EngineScope): void {
  scope = platformScope;
}

/** Runs every stage upstream on this engine. Without it they write nothing, and in Node use every core. */
export function runOn<T>(engine: Engine): MonoTypeOperatorFunction<T> {
  return (source) => new rx.Observable((subscriber) => scope.run(engine, () => source.subscribe(subscriber)));
}

/** A stream made, on subscription, with the engine that `runOn` chose. */
export function withEngine<T>(make: (engine: Engine) => Observable<T>): Observable<T> {
  return rx.defer(() => make(scope.current()));
}

/** A task's value, from the cache if it is there. */
export function compute<T>(task: Call<T>): Observable<T> {
  return withEngine((engine) => engine.get(task));
}
