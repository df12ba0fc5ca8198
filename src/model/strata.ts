import { sortByKey } from './sort.js';

/** Categories from 0 for each of some observations, and how many categories there can be. */
export interface Variable {
  readonly category: Int32Array;
  readonly size: number;
}

/** Counts or weighs the categories among some observations, in time that does not depend on how many categories exist. */
export class CategoryTally {
  readonly count: Float64Array;
  /** The categories met, in order of first appearance. */
  readonly seen: number[] = [];

  constructor(
    private readonly variable: Variable,
    private readonly weight?: Float64Array,
  ) {
    this.count = new Float64Array(variable.size);
  }

  of(observations: Int32Array): this {
    const { count, seen, weight } = this;
    const { category } = this.variable;
    for (const stale of seen) count[stale] = 0;
    seen.length = 0;
    for (let i = 0; i < observations.length; i++) {
      const own = category[observations[i]];
      if (count[own] === 0) seen.push(own);
      count[own] += weight ? weight[observations[i]] : 1;
    }
    return this;
  }

  total(): number {
    return this.seen.reduce((sum, category) => sum + this.count[category], 0);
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

/** 1 for each observation in one category. */
export function indicatorOf(category: Int32Array, own: number): Uint8Array {
  const isOwn = new Uint8Array(category.length);
  for (let i = 0; i < category.length; i++) isOwn[i] = +(category[i] === own);
  return isOwn;
}
