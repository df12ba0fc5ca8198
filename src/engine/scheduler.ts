import type { Observable } from 'rxjs';
import * as rx from 'rxjs';

import type { Executor } from './job.js';

/** Made once, since every job's stream ends and an error's stack is slow to make. */
const UNSUBSCRIBED = new Error('The work is no longer wanted.');
const onNextTurn: (callback: () => void) => unknown = globalThis.setImmediate ?? setTimeout;

/**
 * Hands out an executor's places, as `mergeMap` would if its limit could change and be shared. Work that continues
 * goes before work that begins, which bounds how much is held in memory.
 */
export class Scheduler {
  private running = 0;
  private readonly waiting: Record<'continuing' | 'beginning', (() => void)[]> = { continuing: [], beginning: [] };

  constructor(private readonly executor: Pick<Executor, 'concurrency'>) {}

  /** The places that nothing is waiting for. */
  get idle(): number {
    const { continuing, beginning } = this.waiting;
    return Math.max(0, this.executor.concurrency - this.running - continuing.length - beginning.length);
  }

  /** The work's result, once it has had a place. Unsubscribing aborts its signal. */
  schedule<T>(line: 'continuing' | 'beginning', work: (signal: AbortSignal) => T | Promise<T>): Observable<T> {
    return rx.defer(() => {
      const controller = new AbortController();
      const place = new Promise<void>((resolve) => this.waiting[line].push(resolve));
      this.dispatch();
      const result = place
        .then(() => controller.signal.throwIfAborted())
        .then(() => work(controller.signal))
        // Waiting a turn lets this work's sequel join the line first, and lets timers and sockets run.
        .finally(() => onNextTurn(() => this.release()));
      return rx.from(result).pipe(rx.finalize(() => controller.abort(UNSUBSCRIBED)));
    });
  }

  private release(): void {
    this.running--;
    this.dispatch();
  }

  private dispatch(): void {
    while (this.running < this.executor.concurrency) {
      const start = this.waiting.continuing.shift() ?? this.waiting.beginning.shift();
      if (!start) return;
      this.running++;
      start();
    }
  }
}
