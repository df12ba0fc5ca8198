// Laws of the remaining return, for all states at once, as step functions on shared nodes.
import { END } from '../../model/episodes.js';
import { type Outcome, STATE_OFFSET } from '../tables/branches.js';

export const END_SLOT = END + STATE_OFFSET;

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

export function pointMass(value: number, slots: number): Laws {
  return { nodes: Float64Array.of(value), slots, cdf: new Float64Array(2 * slots).fill(1, slots), lowest: 0 };
}

/** Each slot's mean, times `factor`. */
export function means({ nodes, slots, cdf }: Laws, factor = 1): Float64Array {
  const mean = new Float64Array(slots).fill(factor * nodes[nodes.length - 1]);
  for (let band = 1; band < nodes.length; band++) {
    const width = factor * (nodes[band] - nodes[band - 1]);
    for (let slot = 0; slot < slots; slot++) mean[slot] -= width * cdf[band * slots + slot];
  }
  mean[END_SLOT] = 0;
  return mean;
}

export function roundingOf(nodes: Float64Array): number {
  return SAME_VALUE * Math.max(-nodes[0], nodes[nodes.length - 1]);
}

/** The distribution function of a point mass at `value`, averaged from `low` to `high`. */
function pointBelow(value: number, low: number, high: number, rounding: number): number {
  return value <= low + rounding ? 1 : value >= high - rounding ? 0 : (high - value) / (high - low);
}

/**
 * Reads the later laws after a reward, one band of this step at a time. A distribution function averaged over each band
 * is that of the law with every atom split between its neighbouring nodes so that its mean stays. As κ is concave, that
 * can only lower the bound, and it changes nothing where the atoms are nodes.
 */
export class Overlap {
  /** After `find`, the later laws' bands from `first` on cover these `count` shares of the band. */
  first = 0;
  count = 0;
  readonly share: Float64Array;
  readonly rounding: number;

  constructor(
    readonly later: Laws,
    readonly nodes: Float64Array,
    private readonly discount: number,
  ) {
    this.share = new Float64Array(later.nodes.length + 1);
    this.rounding = Math.max(roundingOf(nodes), discount * roundingOf(later.nodes));
  }

  /** `from` is `first` as it was for an earlier band and the same reward, or 0. */
  find(band: number, reward: number, from: number): void {
    const { share, discount, rounding } = this;
    const edges = this.later.nodes;
    const low = this.nodes[band - 1] - reward;
    const high = this.nodes[band] - reward;
    let edge = from;
    while (edge < edges.length && discount * edges[edge] <= low + rounding) edge++;
    this.first = edge;
    let count = 0;
    let reached = low;
    for (; edge < edges.length && discount * edges[edge] < high - rounding; edge++) {
      share[count++] = (discount * edges[edge] - reached) / (high - low);
      reached = discount * edges[edge];
    }
    share[count] = count === 0 ? 1 : (high - reached) / (high - low);
    this.count = count + 1;
  }

  /** One slot's distribution function, averaged over what `find` found. */
  average(slot: number): number {
    const { cdf, slots } = this.later;
    let sum = 0;
    for (let part = 0; part < this.count; part++) sum += this.share[part] * cdf[(this.first + part) * slots + slot];
    return sum;
  }

  /** Reads the distribution function after one outcome, for bands in ascending order. */
  after({ reward, slot }: Outcome): (band: number) => number {
    let reached = 0;
    return (band) => {
      if (slot === END_SLOT) return this.point(band, reward);
      this.find(band, reward, reached);
      reached = this.first;
      return this.average(slot);
    };
  }

  /** The same for a return that is `value` for certain. */
  point(band: number, value: number): number {
    return pointBelow(value, this.nodes[band - 1], this.nodes[band], this.rounding);
  }
}
