import { randomUUID } from 'node:crypto';
import { Queue, QueueEvents } from 'bullmq';
import type { Redis } from 'ioredis';
import * as rx from 'rxjs';

import { FatalError, messageOf } from '../../failure.js';
import type { EngineEvent, Executor, Job, JobOutcome } from '../../job.js';
import { isPrivate } from '../../task.js';
import { ThisThread } from '../../this-thread.js';
import { type Address, parseAddress } from './address.js';
import { type Reply, type JobRequest, requestFor, unpack } from './message.js';
import { connect, ignore, isRefusal, liveThreads, QUEUE_NAME, REPLY_MILLISECONDS, withoutRepeats } from './server.js';

export interface QueueOptions {
  readonly url: string;
  /** Seconds to wait for a lost server, or for a worker that takes the work. By default 30. */
  readonly patience?: number;
}

const CHECK_MILLISECONDS = 500;
/** A job not refused for this long is taken to be with a worker that accepted it. */
const REFUSAL_MILLISECONDS = 5000;

interface Pending {
  readonly request: JobRequest;
  readonly resolve: (outcome: JobOutcome) => void;
  readonly reject: (error: unknown) => void;
  sentAt: number;
  refusal?: { readonly at: number; readonly reason: string };
}

/**
 * Sends jobs to workers on any machines. The server holds nothing that matters: jobs are deterministic and results are
 * stored here, so whatever it loses is simply sent again.
 */
export class QueueExecutor implements Executor {
  concurrency = 1;
  private readonly queue: Queue<JobRequest, Reply>;
  private readonly replies: QueueEvents;
  private readonly pending = new Map<string, Pending>();
  private timer?: NodeJS.Timeout;
  private isClosed = false;
  private failure?: FatalError;
  private troubledSince?: number;
  private sendError?: string;
  private replyError?: string;

  static async connect(
    { url, patience = 30 }: QueueOptions,
    report: (event: EngineEvent) => void,
  ): Promise<QueueExecutor> {
    const address = parseAddress(url);
    const notice = withoutRepeats((message) => report({ type: 'notice', message }));
    const executor = new QueueExecutor(await connect(address), address, patience, notice);
    await executor.watch();
    return executor;
  }

  private constructor(
    private readonly connection: Redis,
    private readonly address: Address,
    private readonly patience: number,
    private readonly notice: (message: string) => void,
  ) {
    this.queue = new Queue<JobRequest, Reply>(QUEUE_NAME, {
      connection,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 1000 } },
    }).on('error', ignore);
    // Reading from the start misses nothing that finishes before the first read, or during a reconnection.
    this.replies = new QueueEvents(QUEUE_NAME, { connection, lastEventId: '0-0' })
      .on('error', ({ message }) => message.startsWith('NOPERM') && (this.replyError = address.redact(message)))
      .on('completed', ({ jobId, returnvalue }) => this.receive(jobId, returnvalue as unknown as Reply));
  }

  execute(job: Job, signal: AbortSignal): Promise<JobOutcome> {
    if (isPrivate(job.task)) return new ThisThread().execute(job);
    if (this.failure) return Promise.reject(this.failure);
    const id = randomUUID();
    let withdraw: () => void;
    return new Promise<JobOutcome>((resolve, reject) => {
      withdraw = () => {
        this.queue.remove(id).catch(ignore);
        reject(signal.reason);
      };
      signal.addEventListener('abort', withdraw);
      this.send(id, { request: requestFor(job), resolve, reject, sentAt: 0 });
    }).finally(() => {
      this.pending.delete(id);
      signal.removeEventListener('abort', withdraw);
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.timer);
    await promptly(Promise.allSettled([this.replies.close(), this.queue.close()])).catch(ignore);
    this.connection.disconnect();
  }

  private send(id: string, pending: Pending): void {
    pending.sentAt = performance.now();
    this.pending.set(id, pending);
    this.queue.add('job', pending.request, { jobId: id }).then(
      () => (this.sendError = undefined),
      (error: unknown) => (this.sendError = this.address.redact(messageOf(error))),
    );
  }

  private receive(id: string, reply: Reply): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    if ('outcome' in reply) {
      this.troubledSince = undefined;
      pending.resolve(unpack(reply.outcome) as JobOutcome);
      return;
    }
    pending.refusal = { at: performance.now(), reason: reply.refusal };
    this.notice(`A worker refuses tasks: ${reply.refusal}.`);
    this.send(id, pending);
  }

  private async watch(): Promise<void> {
    const { name, redact } = this.address;
    const trouble = await promptly(this.inspect()).catch(
      (error: unknown) =>
        `The queue at ${name} ${isRefusal(error) ? `refuses: ${redact(messageOf(error))}` : 'does not answer'}`,
    );
    if (this.isClosed) return;
    this.timer = setTimeout(() => void this.watch(), CHECK_MILLISECONDS);
    if (trouble === undefined || this.pending.size === 0) {
      this.troubledSince = undefined;
      return;
    }
    this.troubledSince ??= performance.now();
    this.notice(`${trouble}. Waiting up to ${this.patience} s.`);
    if (performance.now() - this.troubledSince < 1000 * this.patience) return;
    this.failure = new FatalError(`${trouble}. Finished work is kept, so run again to resume.`);
    for (const { reject } of this.pending.values()) reject(this.failure);
  }

  /** Sends again whatever the server has lost, and tells what keeps the work from going on. */
  private async inspect(): Promise<string | undefined> {
    if (this.connection.status === 'reconnecting') throw new Error('not connected');
    const threads = await liveThreads(this.connection);
    // Twice the threads, so that none waits on the network for its next job.
    this.concurrency = Math.max(1, 2 * threads);
    const overdue = [...this.pending].filter(([, { sentAt }]) => performance.now() - sentAt > CHECK_MILLISECONDS);
    await Promise.all(
      overdue.map(async ([id, pending]) => {
        if ((await this.queue.getJobState(id)) === 'unknown' && this.pending.has(id)) this.send(id, pending);
      }),
    );

    const { name } = this.address;
    if (this.replyError) return `The queue at ${name} gives no results (${this.replyError})`;
    if (this.sendError) return `The queue at ${name} takes no jobs (${this.sendError})`;
    if (threads === 0)
      return `The queue at ${name} has no workers that respond; start one with "policy-bounds worker" and the same URL`;
    const refusals = [...this.pending.values()].map(({ refusal }) => refusal);
    const allRefused = refusals.every((refusal) => refusal && performance.now() - refusal.at < REFUSAL_MILLISECONDS);
    return allRefused && refusals[0] ? `No worker accepts the tasks: ${refusals[0].reason}` : undefined;
  }
}

/** A client queues commands for as long as its server is away, so waiting on one needs a limit. */
function promptly<T>(work: Promise<T>): Promise<T> {
  return rx.firstValueFrom(rx.from(work).pipe(rx.timeout(REPLY_MILLISECONDS)));
}
