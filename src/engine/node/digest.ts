import { createHash } from 'node:crypto';

/** 128 bits of SHA-256, in hexadecimal. Files and cache entries are too large for a hash in plain JavaScript. */
export function digest(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 32);
}
