import type { Piscina } from 'piscina';

import type { Cache } from './cache/cache.js';
import { codeHash, parsedFiles } from './cache/code.js';
import { FatalError, messageOf } from '../failure.js';
import { type Executor, type Job, type JobOutcome, modulesOfJob } from '../job.js';
import { exported, type FunctionRef, moduleId, ownModule } from '../modules.js';
import { isGiven, isPrivate, type Task, task } from '../task.js';
import { ThisThread } from '../this-thread.js';
import type { PoolReply, PoolRequest, PoolSettings } from './thread-entry.js';

/** Threads must start and then compile the same code afresh, so less work than this is done sooner without them. */
export const INLINE_MILLISECONDS = 500;

/** A user's bundle holds this file under another name, and leaves threads no modules to load. */
const IS_BUNDLED = !import.meta.url?.endsWith('/engine/node/threads.js');

/** A user's estimator could end the process from this thread. One on a log in memory is the caller's own affair. */
function needsOwnThread({ task, batch }: Job): boolean {
  if (IS_BUNDLED || !batch || isPrivate(task)) return false;
  return [...new Set(batch.columns.map(({ fn }) => fn.module))].some((module) => !ownModule(moduleId(module)));
}

/** Runs jobs in this thread until they prove worth a pool, and in the pool from then on. */
export class Threads implements Executor {
  private readonly thisThread: ThisThread;
  private spent = 0;
  private pool?: Pool;

  constructor(
    private readonly workers: number,
    private readonly cache?: Cache,
    private readonly inlineMilliseconds = INLINE_MILLISECONDS,
  ) {
    this.thisThread = new ThisThread(cache);
  }

  private get isPooled(): boolean {
    return !IS_BUNDLED && this.workers > 1 && this.spent >= this.inlineMilliseconds;
  }

  /** One job more than there are threads, so that none waits for this one to hand out the next. */
  get concurrency(): number {
    return this.isPooled ? this.workers + 1 : 1;
  }

  async execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    const start = performance.now();
    const outcome = await (this.isPooled || needsOwnThread(job)
      ? this.inPool(job, signal)
      : this.thisThread.execute(job));
    this.spent += performance.now() - start;
    return outcome;
  }

  private inPool(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    this.pool ??= new Pool(this.workers, { cache: this.cache?.store.folder, checksCode: this.cache !== undefined });
    return this.pool.execute({ ...job, task: withSharedMemory(job.task) }, signal);
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}

/** Worker threads. Aborting a job ends the thread that runs it, and idle threads never keep the process alive. */
export class Pool {
  private readonly threads: Promise<Piscina<PoolRequest, PoolReply>>;
  private hasLostThread = false;

  /** With `checksCode`, a thread refuses code that has changed on disk since this one hashed it. */
  constructor(
    size: number,
    private readonly options: { readonly cache?: string; readonly checksCode: boolean },
  ) {
    this.threads = this.start(size);
  }

  private async start(size: number): Promise<Piscina<PoolRequest, PoolReply>> {
    const { Piscina } = await import('piscina');
    const threads = new Piscina<PoolRequest, PoolReply>({
      filename: new URL('./thread-entry.js', import.meta.url).href,
      workerData: { cache: this.options.cache, parsed: parsedFiles } satisfies PoolSettings,
      minThreads: 0,
      maxThreads: size,
      idleTimeout: 60_000,
      // A thread parked in `Atomics.wait` never flushes what a user's function printed.
      atomics: 'disabled',
    });
    // A thread can die between jobs, from a stray rejection say. The next job gets a new one.
    threads.on('error', () => {});
    return threads;
  }

  async execute(job: Job, signal?: AbortSignal): Promise<JobOutcome> {
    const code = this.options.checksCode ? modulesOfJob(job).map((module) => [module, codeHash(module)] as const) : [];
    const containsFaults = this.hasLostThread;
    const reply = await (
      await this.threads
    )
      .run({ job, code, containsFaults }, { signal })
      .catch((error: unknown): PoolReply => {
        signal?.throwIfAborted();
        return { error: { message: `its thread died (${messageOf(error)})` }, crashed: true, computed: [] };
      });
    if ('fatal' in reply) throw new FatalError(reply.fatal);
    if (!reply.crashed || containsFaults) return reply;
    this.hasLostThread = true;
    return this.execute(job, signal);
  }

  async close(): Promise<void> {
    await (await this.threads).destroy();
  }
}

/** Why a user's export cannot be loaded, if it cannot. Loading runs their code, so it has a thread of its own. */
export async function loadFailure(fn: FunctionRef): Promise<string | undefined> {
  const check = task({
    stage: 'check',
    fn: exported(new URL('./check-export.js', import.meta.url), 'checkExport'),
    params: { module: fn.module, name: fn.name },
  });
  const pool = new Pool(1, { checksCode: false });
  const { error } = await pool.execute({ task: check }).finally(() => pool.close());
  return error?.message;
}

/** The task with the typed arrays of its given values in shared memory: copied there once, not once for each job. */
export function withSharedMemory<T extends Task>(task: T): T {
  if (isGiven(task)) return { ...task, value: share(task.value) };
  return { ...task, inputs: task.inputs.map(withSharedMemory) };
}

const sharedCopies = new WeakMap<object, unknown>();

function share(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (!sharedCopies.has(value)) sharedCopies.set(value, sharedCopy(value));
  return sharedCopies.get(value);
}

function sharedCopy(value: object): unknown {
  if (ArrayBuffer.isView(value)) {
    if (value.buffer instanceof SharedArrayBuffer) return value;
    const buffer = new SharedArrayBuffer(value.byteLength);
    new Uint8Array(buffer).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return new (value.constructor as new (buffer: SharedArrayBuffer) => ArrayBufferView)(buffer);
  }
  if (Array.isArray(value)) return value.map(share);
  if (value.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, share(field)]));
}
