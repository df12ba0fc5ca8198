import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { shuffler } from 'd3-array';
import tychei from 'seedrandom/lib/tychei.js';

export interface Random {
  /** Uniform on [0, 1). */
  double(): number;
  int32(): number;
}

/** The logical identity of a random stream, such as `[seed, 'toy', 'bootstrap', 17]`. */
export type SeedPath = readonly (string | number)[];

export const DEFAULT_SEED = 1;

/** The path is hashed because seedrandom's generators correlate on similar seeds. */
export function randomStream(path: SeedPath): Random {
  return tychei(bytesToHex(sha256(utf8ToBytes(JSON.stringify(path)))));
}

/** A copy in a uniformly random order. */
export function shuffled<T extends { slice(): unknown }>(items: T, random: Random): ReturnType<T['slice']> {
  return shuffler(() => random.double())(items.slice() as unknown[]) as ReturnType<T['slice']>;
}

/** Reservoir sampling. Keep each item for which this says so, and all are equally likely to be the last one kept. */
export function reservoir(random: Random): () => boolean {
  let seen = 0;
  return () => random.double() * ++seen < 1;
}
