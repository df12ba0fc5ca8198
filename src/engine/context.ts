import { AsyncLocalStorage } from 'node:async_hooks';
import { defer, type MonoTypeOperatorFunction, Observable } from 'rxjs';

import { createEngine, type Engine } from './engine.js';
import type { Call } from './task.js';

const current = new AsyncLocalStorage<Engine>();
let fallback: Engine | undefined;

/** Runs every stage upstream on this engine. Without it they share one that uses every core and writes nothing. */
export function runOn<T>(engine: Engine): MonoTypeOperatorFunction<T> {
  return (source) => new Observable((subscriber) => current.run(engine, () => source.subscribe(subscriber)));
}

/** A stream made, on subscription, with the engine that `runOn` chose. */
export function withEngine<T>(make: (engine: Engine) => Observable<T>): Observable<T> {
  return defer(() => make(current.getStore() ?? (fallback ??= createEngine())));
}

/** A task's value, from the cache if it is there. */
export function compute<T>(task: Call<T>): Observable<T> {
  return withEngine((engine) => engine.get(task));
}
