import { AsyncLocalStorage } from 'node:async_hooks';
import { availableParallelism } from 'node:os';

import { type Engine, engineOn, setEngineScope } from '../engine.js';
import { Cache } from './cache/cache.js';
import type { QueueOptions } from './queue/executor.js';
import { Threads } from './threads.js';

export interface EngineOptions {
  /** The folder that keeps results. Without one nothing is written. */
  readonly cache?: string;
  /** Threads for large jobs, by default one for each core. With 1, one job runs at a time. */
  readonly workers?: number;
  /** How long the calling thread works alone before threads are started. By default 500. */
  readonly inlineMilliseconds?: number;
  /** A Redis server through which workers on any machines do the work instead. */
  readonly queue?: QueueOptions;
}

/** An engine on this machine's threads or on a queue, with a cache on disk if one is named. */
export function createEngine(options: EngineOptions = {}): Engine {
  const { queue, workers = availableParallelism(), inlineMilliseconds } = options;
  const cache = options.cache === undefined ? undefined : new Cache(options.cache);
  if (!queue) return engineOn(new Threads(workers, cache, inlineMilliseconds), cache);
  return engineOn(async (report) => (await import('./queue/executor.js')).QueueExecutor.connect(queue, report), cache);
}

// Node can follow a subscription across awaits, so here `runOn` also reaches the stages that subscribe later.
const chosen = new AsyncLocalStorage<Engine>();
let fallback: Engine | undefined;
setEngineScope({
  run: (engine, subscribe) => chosen.run(engine, subscribe),
  current: () => chosen.getStore() ?? (fallback ??= createEngine()),
});
