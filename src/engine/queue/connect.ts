import { Redis } from 'ioredis';

import { FatalError, messageOf } from '../failure.js';
import type { Address } from './address.js';

export const QUEUE_NAME = 'policy-bounds';
export const REPLY_MILLISECONDS = 4000;
const RECONNECT_MILLISECONDS = 250;

/** Fails promptly if the server does not answer now. Once connected, the client reconnects for as long as it takes. */
export async function connect({ name, options, redact }: Address): Promise<Redis> {
  const timeouts = { connectTimeout: REPLY_MILLISECONDS, commandTimeout: REPLY_MILLISECONDS, disconnectTimeout: 0 };
  const probe = new Redis({ ...options, ...timeouts, retryStrategy: () => null });
  // The command's own error only says that the connection closed.
  const refused = new Promise((_, reject) => probe.on('error', reject));
  try {
    await Promise.race([refused, probe.ping()]);
  } catch (error) {
    const cause = redact(messageOf(error) || String((error as NodeJS.ErrnoException).code));
    throw new FatalError(
      `Cannot use the queue at ${name} (${cause}). Check that the server runs, and the address and password.`,
    );
  } finally {
    probe.disconnect();
  }
  const lasting = { maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MILLISECONDS, disconnectTimeout: 0 };
  return new Redis({ ...options, ...lasting }).on('error', ignore);
}

/** For a connection's errors, which it answers by reconnecting, and which would print its settings if unheard. */
export function ignore(): void {}
