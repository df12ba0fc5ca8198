import { availableParallelism, hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'bullmq';

import { FatalError, messageOf } from '../../failure.js';
import { Pool } from '../threads.js';
import { parseAddress } from './address.js';
import { connect, ignore, isRefusal, QUEUE_NAME, startHeartbeat, withoutRepeats } from './server.js';
import { jobOf, type Reply, pack, type JobRequest } from './message.js';

export interface WorkerOptions {
  readonly url: string;
  /** Threads to compute in. By default one for each core. */
  readonly workers?: number;
  /** The `file:` URLs of the user's own modules that jobs may run. No job can name any other file outside the package. */
  readonly modules?: readonly string[];
  readonly onNotice?: (message: string) => void;
}

/** A dead worker's job passes to another about this long after. A live one keeps renewing its lock. */
const LOCK_MILLISECONDS = 4000;
/** Holding a refused job for a moment lets workers with the right code take the others. */
const REFUSAL_PAUSE_MILLISECONDS = 300;

/** Takes jobs from a queue until the process ends. It needs no disk, since it remakes each data set from its seed. */
export async function startWorker(options: WorkerOptions): Promise<void> {
  const { workers = availableParallelism(), modules = [], onNotice = ignore } = options;
  const address = parseAddress(options.url);
  const connection = await connect(address);
  await startHeartbeat(connection, workers).catch((error: unknown) => {
    connection.disconnect();
    throw new FatalError(`The queue at ${address.name} refuses: ${address.redact(messageOf(error))}`);
  });
  // Computing in this thread, even with one worker, would keep it from renewing its locks.
  const pool = new Pool(workers, { checksCode: true });
  const noticeOnce = withoutRepeats((message) => onNotice(address.redact(message)));

  async function answer({ data }: { data: JobRequest }): Promise<Reply> {
    try {
      return { outcome: pack(await pool.execute(jobOf(data, modules))) };
    } catch (error) {
      const refusal = `on ${hostname()}, ${messageOf(error)}`;
      noticeOnce(`Refusing tasks: ${refusal}.`);
      await sleep(REFUSAL_PAUSE_MILLISECONDS);
      return { refusal };
    }
  }

  const worker = new Worker<JobRequest, Reply>(QUEUE_NAME, answer, {
    connection,
    concurrency: workers,
    lockDuration: LOCK_MILLISECONDS,
    stalledInterval: LOCK_MILLISECONDS / 4,
    maxStalledCount: 1000,
    runRetryDelay: 500,
  }).on('error', (error) => isRefusal(error) && noticeOnce(`The queue at ${address.name} refuses: ${error.message}`));
  await worker.waitUntilReady();
  onNotice(`Taking tasks from ${address.name} with ${workers} ${workers === 1 ? 'thread' : 'threads'}.`);
  let isConnected = true;
  const announce = (connected: boolean, message: string) => (): void => {
    if (connected !== isConnected) onNotice(message);
    isConnected = connected;
  };
  connection.on('reconnecting', announce(false, `Lost ${address.name}; trying again until it is back.`));
  connection.on('ready', announce(true, `Reconnected to ${address.name}.`));
}
