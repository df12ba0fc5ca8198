import { sortByKey } from './sort.js';

/** Categories from 0 for each of some observations, and how many categories there can be. */
export interface Variable {
  readonly category: Int32Array;
  readonly size: number;
}

/** Counts the categories among some observations, in time that does not depend on how many categories exist. */
export class Tally {
  readonly count: Int32Array;
  /** The categories met, in order of first appearance. */
  readonly seen: number[] = [];

  constructor(private readonly variable: Variable) {
    this.count = new Int32Array(variable.size);
  }

  of(observations: Int32Array): this {
    const { count, seen } = this;
    const { category } = this.variable;
    for (const stale of seen) count[stale] = 0;
    seen.length = 0;
    for (let i = 0; i < observations.length; i++) {
      if (count[category[observations[i]]]++ === 0) seen.push(category[observations[i]]);
    }
    return this;
  }
}

/** The given observations, split by their category. */
export function* strata(observations: Int32Array, { category, size }: Variable): Generator<Int32Array> {
  const { sorted, keyStart } = sortByKey(observations, category, size);
  for (let stratum = 0; stratum < size; stratum++) {
    if (keyStart[stratum] < keyStart[stratum + 1]) yield sorted.subarray(keyStart[stratum], keyStart[stratum + 1]);
  }
}

export function indicesWhere(length: number, keep: (index: number) => boolean): Int32Array {
  const indices = new Int32Array(length);
  let kept = 0;
  for (let index = 0; index < length; index++) if (keep(index)) indices[kept++] = index;
  return indices.subarray(0, kept);
}
