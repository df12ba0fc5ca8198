// Laws of the remaining return, for all states at once, as step functions on shared nodes.
import type { Model } from '../../model/table.js';
import { END_SLOT, STATE_OFFSET } from '../tables/branches.js';

/** Values closer than this share of their size are one value, summed in different orders. */
const SAME_VALUE = 1e-12;

export interface Laws {
  /** Ascending. Band `k` is the values from `nodes[k − 1]` up to `nodes[k]`; the first and last are unbounded. */
  readonly nodes: Float64Array;
  readonly slots: number;
  /** The chance of a return of at most y, for y in band `k`, at `k * slots + slot`. The slot for the end is unused. */
  readonly cdf: Float64Array;
  /** The first node with any mass. One may lie below it, to mark the worst that the rewards allow. */
  readonly lowest: number;
}

/** Each slot's mean, times `factor`. */
export function meanReturns({ nodes, slots, cdf }: Laws, factor = 1): Float64Array {
  const mean = new Float64Array(slots).fill(factor * nodes[nodes.length - 1]);
  for (let band = 1; band < nodes.length; band++) {
    const width = factor * (nodes[band] - nodes[band - 1]);
    for (let slot = 0; slot < slots; slot++) mean[slot] -= width * cdf[band * slots + slot];
  }
  mean[END_SLOT] = 0;
  return mean;
}

/** The mean return from the start. */
export function startMean({ start }: Model, laws: Laws): number {
  const mean = meanReturns(laws);
  return start.reduce((value, share, state) => value + share * mean[state + STATE_OFFSET], 0);
}

/** How near a value must be to one of these nodes to count as it. */
export function nodeRounding(nodes: Float64Array): number {
  return SAME_VALUE * Math.max(-nodes[0], nodes[nodes.length - 1]);
}
