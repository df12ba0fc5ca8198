import type { Executor } from './job.js';

/** Hands out an executor's places. Work already begun goes first, which bounds how much is held in memory. */
export class Scheduler {
  private running = 0;
  private readonly continuing: (() => void)[] = [];
  private readonly beginning: (() => void)[] = [];

  constructor(private readonly executor: Pick<Executor, 'concurrency'>) {}

  /** The places that nothing is waiting for. */
  get idle(): number {
    return Math.max(0, this.executor.concurrency - this.running - this.continuing.length - this.beginning.length);
  }

  begin<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.schedule(this.beginning, work, signal);
  }

  continue<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return this.schedule(this.continuing, work, signal);
  }

  private async schedule<T>(queue: (() => void)[], work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    await new Promise<void>((resolve) => {
      queue.push(resolve);
      this.dispatch();
    });
    try {
      signal.throwIfAborted();
      return await work();
    } finally {
      // Waiting a turn lets this work's sequel join the queue first, and lets timers and sockets run.
      setImmediate(() => {
        this.running--;
        this.dispatch();
      });
    }
  }

  private dispatch(): void {
    while (this.running < this.executor.concurrency) {
      const start = this.continuing.shift() ?? this.beginning.shift();
      if (!start) return;
      this.running++;
      start();
    }
  }
}
