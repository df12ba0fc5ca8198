import type { Cache } from '../cache/cache.js';
import type { Executor, Job, JobOutcome } from '../job.js';
import { ThisThread } from './this-thread.js';

/** Threads must start and then compile the same code afresh, so less work than this is done sooner without them. */
export const INLINE_MILLISECONDS = 500;

/** Runs jobs in this thread until they prove worth a pool, and in the pool from then on. */
export class LocalExecutor implements Executor {
  private readonly thisThread: ThisThread;
  private spent = 0;
  private pool?: Promise<Executor>;

  constructor(
    private readonly workers: number,
    private readonly cache?: Cache,
    private readonly inlineMilliseconds = INLINE_MILLISECONDS,
  ) {
    this.thisThread = new ThisThread(cache);
  }

  private get isPooled(): boolean {
    return this.workers > 1 && this.spent >= this.inlineMilliseconds;
  }

  /** One job more than there are threads, so that none waits for this one to hand out the next. */
  get concurrency(): number {
    return this.isPooled ? this.workers + 1 : 1;
  }

  async execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    if (this.isPooled) {
      this.pool ??= this.startPool();
      return (await this.pool).execute(job, signal);
    }
    const start = performance.now();
    const outcome = await this.thisThread.execute(job);
    this.spent += performance.now() - start;
    return outcome;
  }

  private async startPool(): Promise<Executor> {
    const [{ Pool }, code] = await Promise.all([import('./pool.js'), this.cache && import('../cache/code.js')]);
    return new Pool(this.workers, this.cache?.store.folder, code?.codeHash);
  }

  async close(): Promise<void> {
    await (await this.pool)?.close();
  }
}
