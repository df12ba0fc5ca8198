import { Piscina } from 'piscina';

import { FatalError, messageOf } from '../failure.js';
import { type Executor, type Job, modulesOfJob, type JobOutcome } from '../job.js';
import type { PoolReply, PoolRequest, PoolSettings } from './pool-worker.js';
import { withSharedMemory } from './shared-memory.js';

/** Worker threads. Aborting a job ends the thread that runs it, and idle threads never keep the process alive. */
export class Pool implements Executor {
  private readonly threads: Piscina<PoolRequest, PoolReply>;

  /** With `hashOf`, a thread refuses code that has changed on disk since the caller hashed it. */
  constructor(
    readonly concurrency: number,
    cache?: string,
    private readonly hashOf?: (module: string) => string,
  ) {
    this.threads = new Piscina({
      filename: new URL('./pool-worker.js', import.meta.url).href,
      workerData: { cache } satisfies PoolSettings,
      minThreads: 0,
      maxThreads: concurrency,
      idleTimeout: 60_000,
      // A thread parked in `Atomics.wait` never flushes what a user's function printed.
      atomics: 'disabled',
    });
    // A thread can die between jobs, from a stray rejection say. The next job gets a new one.
    this.threads.on('error', () => {});
  }

  async execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    const { hashOf } = this;
    const code = hashOf && new Map(modulesOfJob(job).map((module) => [module, hashOf(module)]));
    let reply: PoolReply;
    try {
      reply = await this.threads.run({ job: { ...job, task: withSharedMemory(job.task) } as Job, code }, { signal });
    } catch (error) {
      signal.throwIfAborted();
      return { error: { message: `its thread died (${messageOf(error)})` }, crashed: true, computed: [] };
    }
    if ('fatal' in reply) throw new FatalError(reply.fatal);
    return reply;
  }

  close(): Promise<void> {
    return this.threads.destroy();
  }
}
