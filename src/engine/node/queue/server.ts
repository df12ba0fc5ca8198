import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';

import { FatalError, messageOf } from '../../failure.js';
import type { Address } from './address.js';

export const QUEUE_NAME = 'policy-bounds';
const KEY_PREFIX = `bull:${QUEUE_NAME}:`;
export const REPLY_MILLISECONDS = 4000;
const RECONNECT_MILLISECONDS = 250;
const RIGHTS = `Give the user the rights "+@all -@dangerous +info ~${KEY_PREFIX}*".`;

/** Fails promptly if the server cannot serve now. Once connected, the client reconnects for as long as it takes. */
export async function connect({ name, options, redact }: Address): Promise<Redis> {
  const timeouts = { connectTimeout: REPLY_MILLISECONDS, commandTimeout: REPLY_MILLISECONDS, disconnectTimeout: 0 };
  const probe = new Redis({ ...options, ...timeouts, enableReadyCheck: false, retryStrategy: () => null });
  // The command's own error only says that the connection closed.
  const refused = new Promise((_, reject) => probe.on('error', reject));
  // BullMQ needs INFO, and scripts that touch several keys, which a cluster refuses.
  const serves = async (): Promise<unknown> => {
    if ((await probe.info()).includes('cluster_enabled:1')) throw new Error('cluster mode');
    return probe.eval('return 1', 1, `${KEY_PREFIX}meta`);
  };
  try {
    await Promise.race([refused, serves()]);
  } catch (error) {
    const cause = redact(messageOf(error) || String((error as NodeJS.ErrnoException).code));
    const remedy = cause.startsWith('NOPERM') ? RIGHTS : 'Check that the server runs, and the address and password.';
    throw new FatalError(
      cause.includes('cluster mode')
        ? `The queue at ${name} is a Redis Cluster, which is not supported. Use a server without cluster mode.`
        : `Cannot use the queue at ${name} (${cause}). ${remedy}`,
    );
  } finally {
    probe.disconnect();
  }
  const lasting = { maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MILLISECONDS, disconnectTimeout: 0 };
  return new Redis({ ...options, ...lasting }).on('error', ignore);
}

/** For a connection's errors, which it answers by reconnecting, and which would print its settings if unheard. */
export function ignore(): void {}

/** Whether the server answered, and the answer was no. */
export function isRefusal(error: unknown): boolean {
  return error instanceof Error && error.name === 'ReplyError';
}

// Workers prove that they are alive through keys that expire. The server's list of clients would also count a frozen
// worker and one on another database, and many users may not read it.
const WORKERS = `${KEY_PREFIX}workers`;
const BEAT_MILLISECONDS = 1000;
const LIFE_MILLISECONDS = 4000;

/** Announces a worker until its process ends. */
export async function startHeartbeat(connection: Redis, threads: number): Promise<void> {
  const key = `${WORKERS}:${randomUUID()}`;
  const beat = (): Promise<unknown> =>
    Promise.all([connection.set(key, threads, 'PX', LIFE_MILLISECONDS), connection.sadd(WORKERS, key)]);
  await beat();
  setInterval(() => {
    if (connection.status === 'ready') beat().catch(ignore);
  }, BEAT_MILLISECONDS).unref();
}

/** The threads of all the workers that are alive. */
export async function liveThreads(connection: Redis): Promise<number> {
  const keys = await connection.smembers(WORKERS);
  const threads = keys.length > 0 ? await connection.mget(keys) : [];
  const gone = keys.filter((_, at) => threads[at] === null);
  if (gone.length > 0) await connection.srem(WORKERS, gone);
  return threads.reduce((sum, count) => sum + Number(count), 0);
}

/** Passes each message on only the first time. */
export function withoutRepeats(say: (message: string) => void): (message: string) => void {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) say(message);
    said.add(message);
  };
}
