// Workers prove that they are alive through keys that expire. The server's list of clients would also count a frozen
// worker and one on another database, and many users may not read it.
import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';

import { ignore, KEY_PREFIX } from './connect.js';

const WORKERS = `${KEY_PREFIX}workers`;
const BEAT_MILLISECONDS = 1000;
const LIFE_MILLISECONDS = 4000;

/** Announces a worker until the returned function is called. */
export async function startHeartbeat(connection: Redis, threads: number): Promise<() => void> {
  const key = `${WORKERS}:${randomUUID()}`;
  const beat = (): Promise<unknown> =>
    Promise.all([connection.set(key, threads, 'PX', LIFE_MILLISECONDS), connection.sadd(WORKERS, key)]);
  await beat();
  const timer = setInterval(() => {
    if (connection.status === 'ready') beat().catch(ignore);
  }, BEAT_MILLISECONDS).unref();
  return () => clearInterval(timer);
}

/** The threads of all the workers that are alive. */
export async function liveThreads(connection: Redis): Promise<number> {
  const keys = await connection.smembers(WORKERS);
  const threads = keys.length > 0 ? await connection.mget(keys) : [];
  const gone = keys.filter((_, at) => threads[at] === null);
  if (gone.length > 0) await connection.srem(WORKERS, gone);
  return threads.reduce((sum, count) => sum + Number(count), 0);
}
