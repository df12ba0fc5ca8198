import type { Sign } from '../../../model/objective.js';
import { STATE_OFFSET } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Knapsack, Tilts } from './backup.js';
import { OutcomeLimits } from './knapsack.js';

const UNSET = -1;
/** The pivot walks this many places, a scan each, before a full selection is cheaper. */
const WALK = 6;

/**
 * The knapsack for rows of mostly distinct next states. Each row is kept partitioned: outcomes at their upper limit,
 * the pivot, then outcomes at their lower limit. Values change order slowly from step to step, so most rows cost one
 * pass that sums them and finds the partition still right. Nothing is ever sorted.
 */
export class PartitionFill implements Knapsack {
  private readonly rowStart: Int32Array;
  private readonly pivot: Int32Array;
  /** The mass still to give out once the outcomes before the pivot are full; the pivot takes it. */
  private readonly spare: Float64Array;
  private readonly total: Float64Array;
  private readonly slot: Int32Array;
  private readonly reward: Float64Array;
  private readonly low: Float64Array;
  private readonly high: Float64Array;
  /** The current row's values, from index 0. */
  private readonly values: Float64Array;

  constructor(
    { table, pair }: Rows,
    sign: Sign,
    readonly tilts: Tilts,
    delta: number,
  ) {
    const rowStart = (this.rowStart = new Int32Array(pair.length + 1));
    let longest = 0;
    for (let row = 0; row < pair.length; row++) {
      const length = table.pairStart[pair[row] + 1] - table.pairStart[pair[row]];
      rowStart[row + 1] = rowStart[row] + length;
      longest = Math.max(longest, length);
    }
    const size = rowStart[pair.length];
    this.pivot = new Int32Array(pair.length).fill(UNSET);
    this.spare = new Float64Array(pair.length);
    this.total = new Float64Array(pair.length);
    this.values = new Float64Array(longest);
    const slot = (this.slot = new Int32Array(size));
    const reward = (this.reward = new Float64Array(size));
    const low = (this.low = new Float64Array(size));
    const high = (this.high = new Float64Array(size));
    const { probability, next, reward: loggedReward } = table;
    const limits = new OutcomeLimits(delta);
    for (let row = 0; row < pair.length; row++) {
      const from = rowStart[row];
      const to = rowStart[row + 1];
      const offset = table.pairStart[pair[row]] - from;
      limits.tilt(tilts.prior[row], tilts.posterior[row]);
      let floorMass = 0;
      for (let i = from; i < to; i++) {
        const least = limits.low(probability[i + offset]);
        high[i] = limits.high(probability[i + offset]);
        floorMass += low[i] = least;
        slot[i] = next[i + offset] + STATE_OFFSET;
        reward[i] = sign * loggedReward[i + offset];
      }
      this.total[row] = 1 + (tilts.surplus?.[row] ?? 0);
      this.spare[row] = this.total[row] - floorMass;
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { rowStart, pivot, slot, reward, low, high } = this;
    for (let row = 0; row < pivot.length; row++) {
      const at = pivot[row];
      if (at !== UNSET) {
        const level = reward[at] + future[slot[at]];
        const end = rowStart[row + 1];
        let sum = 0;
        let i = rowStart[row];
        for (; i < at; i++) {
          const excess = reward[i] + future[slot[i]] - level;
          if (excess > 0) break;
          sum += high[i] * excess;
        }
        if (i === at) {
          for (i++; i < end; i++) {
            const excess = reward[i] + future[slot[i]] - level;
            if (excess < 0) break;
            sum += low[i] * excess;
          }
        }
        if (i === end) {
          q[row] = this.total[row] * level + sum;
          continue;
        }
      }
      this.repair(row, future, q);
    }
    return 0;
  }

  follow(row: number, flow: number, following: Float64Array): void {
    const { slot, low, high } = this;
    const at = this.pivot[row];
    for (let i = this.rowStart[row]; i < at; i++) following[slot[i]] += flow * high[i];
    for (let i = at, end = this.rowStart[row + 1]; i < end; i++) following[slot[i]] += flow * low[i];
    following[slot[at]] += flow * this.spare[row];
  }

  private repair(row: number, future: Float64Array, q: Float64Array): void {
    const { slot, reward, low, high, values } = this;
    const first = this.rowStart[row];
    const length = this.rowStart[row + 1] - first;
    for (let i = 0; i < length; i++) values[i] = reward[first + i] + future[slot[first + i]];
    if (this.pivot[row] === UNSET) this.quickselect(row, 0, length);
    else this.walk(row, length);

    const at = this.pivot[row] - first;
    const level = values[at];
    let sum = 0;
    for (let i = 0; i < at; i++) sum += high[first + i] * (values[i] - level);
    for (let i = at + 1; i < length; i++) sum += low[first + i] * (values[i] - level);
    q[row] = this.total[row] * level + sum;
  }

  /** Carries misplaced outcomes across the old pivot, then moves the pivot until the mass is right again. */
  private walk(row: number, length: number): void {
    const { values } = this;
    const first = this.rowStart[row];
    let at = this.pivot[row] - first;
    let spare = this.spare[row];
    const level = values[at];
    for (let i = at - 1; i >= 0; i--) {
      if (values[i] <= level) continue;
      spare += this.capacity(first + i);
      this.swap(first, i, at - 1);
      this.swap(first, at - 1, at--);
    }
    for (let i = at + 1; i < length; i++) {
      if (values[i] >= level) continue;
      spare -= this.capacity(first + i);
      this.swap(first, i, at + 1);
      this.swap(first, at + 1, at++);
    }
    let moves = 0;
    for (; spare < 0 && at > 0 && moves < WALK; moves++) {
      this.swap(first, this.extreme(0, at, 1), --at);
      spare += this.capacity(first + at);
    }
    for (; spare > this.capacity(first + at) && at < length - 1 && moves < WALK; moves++) {
      spare -= this.capacity(first + at++);
      this.swap(first, this.extreme(at, length, -1), at);
    }
    this.pivot[row] = first + at;
    this.spare[row] = spare;
    if (moves < WALK) return;
    if (spare >= 0) return this.quickselect(row, at, length);
    for (let i = 0; i < at; i++) this.spare[row] += this.capacity(first + i);
    this.quickselect(row, 0, at + 1);
  }

  /** Finds the pivot within [from, to), given that `spare` is the mass to give out from `from` on. */
  private quickselect(row: number, from: number, to: number): void {
    const { values } = this;
    const first = this.rowStart[row];
    let spare = this.spare[row];
    while (to - from > 1) {
      const level = values[(from + to - 1) >>> 1];
      let below = 0;
      let left = from - 1;
      for (let right = to; ;) {
        while (values[++left] < level) below += this.capacity(first + left);
        while (values[--right] > level);
        if (left < right) this.swap(first, left, right);
        if (left <= right) below += this.capacity(first + left);
        if (left < right) continue;
        left = right + 1;
        break;
      }
      if (below >= spare) to = left;
      else {
        spare -= below;
        from = left;
      }
    }
    this.pivot[row] = first + from;
    this.spare[row] = spare;
  }

  /** The index of the greatest value in [from, to) or, with `direction` −1, of the least. */
  private extreme(from: number, to: number, direction: Sign): number {
    const { values } = this;
    let best = direction * values[from];
    let found = from;
    for (let i = from + 1; i < to; i++) {
      if (direction * values[i] <= best) continue;
      best = direction * values[i];
      found = i;
    }
    return found;
  }

  private capacity(outcome: number): number {
    return this.high[outcome] - this.low[outcome];
  }

  private swap(first: number, i: number, j: number): void {
    swap(this.values, i, j);
    swap(this.reward, first + i, first + j);
    swap(this.low, first + i, first + j);
    swap(this.high, first + i, first + j);
    const slot = this.slot[first + i];
    this.slot[first + i] = this.slot[first + j];
    this.slot[first + j] = slot;
  }
}

function swap(array: Float64Array, i: number, j: number): void {
  const held = array[i];
  array[i] = array[j];
  array[j] = held;
}
