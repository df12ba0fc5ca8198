// Y(y) = F_next((y − reward)/discount | next), averaged over each band of a step, and its mean m in each pair.
//
// A distribution function averaged over each band is that of the law with every atom split between its neighbouring nodes
// so that its mean stays. As κ is concave, that can only lower the bound, and it changes nothing where the atoms are nodes.
import { END_SLOT, type ValuedOutcome } from '../tables/branches.js';
import { type Laws, nodeRounding } from './laws.js';
import type { MoveSet } from './plan/plan.js';
import type { LevelledTable } from './plan/rewards.js';

/** A step's nodes, laid over the laws of the step after it. */
export class Bands {
  readonly rounding: number;

  constructor(
    readonly nodes: Float64Array,
    readonly later: Laws,
    readonly discount: number,
  ) {
    this.rounding = Math.max(nodeRounding(nodes), discount * nodeRounding(later.nodes));
  }

  /** Y in a band, for a return that is `value` for certain. */
  certain(band: number, value: number): number {
    const low = this.nodes[band - 1];
    const high = this.nodes[band];
    return value <= low + this.rounding ? 1 : value >= high - this.rounding ? 0 : (high - value) / (high - low);
  }

  /** Y in every band, after one outcome. */
  after({ reward, slot }: ValuedOutcome): Float64Array {
    const shifts = [{ reward, base: 0, slots: Int32Array.of(slot) }];
    const reader = new BandReader(this, { moveCount: slot + 1, endings: [], shifts });
    const inBand = (band: number): number => (slot === END_SLOT ? this.certain(band, reward) : reader.read(band)[slot]);
    return this.nodes.map((_, band) => (band > 0 ? inBand(band) : 0));
  }
}

/** Gives Y after each of some moves, one band at a time and in ascending order. */
export class BandReader {
  private readonly after: Float64Array;
  /** Under shift `s`, the band in hand overlaps the later bands from `first[s]` on, by the shares from `shareStart[s]` on. */
  private readonly first: Int32Array;
  private readonly shareStart: Int32Array;
  private readonly share: number[] = [];

  constructor(
    private readonly bands: Bands,
    private readonly moves: MoveSet,
  ) {
    this.after = new Float64Array(moves.moveCount);
    this.first = new Int32Array(moves.shifts.length);
    this.shareStart = new Int32Array(moves.shifts.length + 1);
  }

  /** Takes a band in hand. The result is overwritten by the next. */
  read(band: number): Float64Array {
    const { after, bands } = this;
    const { endings } = this.moves;
    for (let index = 0; index < endings.length; index++)
      after[endings[index].move] = bands.certain(band, endings[index].reward);
    this.findOverlaps(band);
    return this.average(bands.later.cdf, after);
  }

  /** Averages anything laid out like the later `cdf` over the band in hand, for each move that goes on. */
  average(ofLater: Float64Array, ofMove: Float64Array): Float64Array {
    const { first, shareStart, share } = this;
    const { shifts } = this.moves;
    const width = this.bands.later.slots;
    for (let index = 0; index < shifts.length; index++) {
      const { base, slots } = shifts[index];
      const start = shareStart[index];
      const end = shareStart[index + 1];
      const from = first[index] * width;
      for (let at = 0; at < slots.length; at++) {
        const slot = slots[at];
        let sum = share[start] * ofLater[from + slot];
        for (let k = start + 1; k < end; k++) sum += share[k] * ofLater[from + (k - start) * width + slot];
        ofMove[base + slot] = sum;
      }
    }
    return ofMove;
  }

  /** The transpose of `average`. It adds to `onLater`, and clears `onMove`. */
  handOn(onMove: Float64Array, onLater: Float64Array): void {
    const { first, shareStart, share } = this;
    const { shifts } = this.moves;
    const width = this.bands.later.slots;
    for (let index = 0; index < shifts.length; index++) {
      const { base, slots } = shifts[index];
      for (let k = shareStart[index], from = first[index] * width; k < shareStart[index + 1]; k++, from += width) {
        const part = share[k];
        for (let at = 0; at < slots.length; at++) onLater[from + slots[at]] += part * onMove[base + slots[at]];
      }
      for (let at = 0; at < slots.length; at++) onMove[base + slots[at]] = 0;
    }
  }

  private findOverlaps(band: number): void {
    const { first, shareStart, share } = this;
    const { shifts } = this.moves;
    const { nodes, later, discount, rounding } = this.bands;
    const edges = later.nodes;
    for (let index = 0, count = 0; index < shifts.length; shareStart[++index] = count) {
      const low = nodes[band - 1] - shifts[index].reward;
      const high = nodes[band] - shifts[index].reward;
      let edge = first[index];
      while (edge < edges.length && discount * edges[edge] <= low + rounding) edge++;
      first[index] = edge;
      let reached = low;
      for (; edge < edges.length && discount * edges[edge] < high - rounding; edge++) {
        share[count++] = (discount * edges[edge] - reached) / (high - low);
        reached = discount * edges[edge];
      }
      share[count++] = reached === low ? 1 : (high - reached) / (high - low);
    }
  }
}

/** m = Σ_i P̂_i · Y_i */
export function mix({ pairStart, probability, move }: LevelledTable, pair: number, after: Float64Array): number {
  let m = 0;
  for (let i = pairStart[pair], end = pairStart[pair + 1]; i < end; i++) m += probability[i] * after[move[i]];
  return m;
}
