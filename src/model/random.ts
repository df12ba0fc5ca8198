import { createHash } from 'node:crypto';
import tychei from 'seedrandom/lib/tychei.js';

export interface Random {
  /** Uniform on [0, 1). */
  double(): number;
  int32(): number;
}

/** The logical identity of a random stream, such as `[seed, 'toy', 'bootstrap', 17]`. */
export type SeedPath = readonly (string | number)[];

/** The path is hashed because seedrandom's generators correlate on similar seeds. */
export function randomStream(path: SeedPath): Random {
  return tychei(createHash('sha256').update(JSON.stringify(path)).digest('hex'));
}

/** A uniformly random order (Fisher and Yates). */
export function shuffled<T>(items: Iterable<T>, random: Random): T[] {
  const order = [...items];
  for (let last = order.length - 1; last > 0; last--) {
    const pick = Math.floor(random.double() * (last + 1));
    [order[last], order[pick]] = [order[pick], order[last]];
  }
  return order;
}
