import type { Sign } from '../../../model/objective.js';
import { type Branches, branchesOf, outcomeValue, STATE_OFFSET } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Knapsack, Tilts } from './backup.js';
import { OutcomeLimits } from './knapsack.js';

/**
 * The knapsack for rows with many rewards to each next state, as continuous rewards give. Outcomes that share a next
 * state never change order, so those at their upper limit come first in their branch, up to a cut. A step moves each
 * cut from where it was, and reads only the outcomes that it crosses.
 */
export class BranchFill implements Knapsack {
  private readonly branches: Branches;
  /** An outcome's capacity, from its lower limit to its upper, is its `room` times its row's `scale`. */
  private readonly room: Float64Array;
  private readonly scale: Float64Array;
  /** For each branch: how many of its outcomes are full, and its mass. */
  private readonly cut: Int32Array;
  private readonly mass: Float64Array;
  /** For each row: Σ mass·reward, and the mass left for the pivot, which is negative if the pivot is full. */
  private readonly rewardSum: Float64Array;
  private readonly spare: Float64Array;
  private readonly pivot: Int32Array;

  constructor(
    private readonly rows: Rows,
    private readonly sign: Sign,
    readonly tilts: Tilts,
    delta: number,
  ) {
    const { pairStart, branchStart, slot } = (this.branches = branchesOf(rows.table));
    const { probability, reward } = rows.table;
    const limits = new OutcomeLimits(delta);
    const limitsOf = (row: number): OutcomeLimits => limits.tilt(tilts.prior[row], tilts.posterior[row]);
    const isProportional = rows.pair.every((_, row) => limitsOf(row).isProportional);
    const room = (this.room = isProportional ? probability : new Float64Array(probability.length));
    this.scale = new Float64Array(rows.pair.length);
    this.cut = new Int32Array(slot.length);
    this.mass = new Float64Array(slot.length);
    this.rewardSum = new Float64Array(rows.pair.length);
    this.spare = new Float64Array(rows.pair.length);
    this.pivot = rows.pair.map((pair) => rows.table.pairStart[pair]);
    for (let row = 0; row < rows.pair.length; row++) {
      const { alpha, beta } = limitsOf(row);
      this.scale[row] = isProportional ? beta - alpha : 1;
      this.spare[row] = 1 + (tilts.surplus?.[row] ?? 0);
      for (let branch = pairStart[rows.pair[row]]; branch < pairStart[rows.pair[row] + 1]; branch++) {
        let mass = 0;
        let rewardSum = 0;
        for (let i = branchStart[branch], end = branchStart[branch + 1]; i < end; i++) {
          const low = isProportional ? alpha * probability[i] : limits.low(probability[i]);
          if (!isProportional) room[i] = limits.high(probability[i]) - low;
          mass += low;
          rewardSum += low * reward[i];
        }
        this.add(row, branch, mass, rewardSum);
      }
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pairStart, slot } = this.branches;
    const { pair } = this.rows;
    for (let row = 0; row < pair.length; row++) {
      this.findPivot(row, future);
      let value = this.rewardSum[row] + this.spare[row] * this.valueOf(this.pivot[row], future);
      for (let branch = pairStart[pair[row]]; branch < pairStart[pair[row] + 1]; branch++) {
        value += this.mass[branch] * future[slot[branch]];
      }
      q[row] = value;
    }
    return 0;
  }

  follow(row: number, flow: number, following: Float64Array): void {
    const { pairStart, slot } = this.branches;
    const { pair, table } = this.rows;
    for (let branch = pairStart[pair[row]]; branch < pairStart[pair[row] + 1]; branch++) {
      following[slot[branch]] += flow * this.mass[branch];
    }
    following[table.next[this.pivot[row]] + STATE_OFFSET] += flow * this.spare[row];
  }

  /** Cuts every branch at one level after another, until the nearest outcome can take the spare mass. */
  private findPivot(row: number, future: Float64Array): void {
    const { pairStart, branchStart } = this.branches;
    const [first, end] = [pairStart[this.rows.pair[row]], pairStart[this.rows.pair[row] + 1]];
    let level = this.valueOf(this.pivot[row], future);
    let [least, greatest] = [-Infinity, Infinity];
    for (;;) {
      for (let branch = first; branch < end; branch++) {
        this.moveCut(row, branch, 1, level, future);
        this.moveCut(row, branch, -1, level, future);
      }
      const direction = this.spare[row] < 0 ? -1 : 1;
      const pivot = this.nearest(first, end, direction, future);
      // Rounding or a surplus may leave more than the outcomes can take. The last of them then takes it.
      this.pivot[row] = pivot >= 0 ? pivot : this.nearest(first, end, direction > 0 ? -1 : 1, future);
      if (pivot < 0) return;
      const needed = Math.abs(this.spare[row]) / (this.scale[row] * this.room[pivot]);
      if (!(needed > 1)) return;

      // Leap as if the outcomes ahead were as large and as far apart as this one, but at most half the way that is left.
      const value = this.valueOf(pivot, future);
      if (direction > 0) least = value;
      else greatest = value;
      const ahead = Math.min(Math.floor(needed), branchStart[end] - branchStart[first]) - 1;
      level = value + direction * Math.max(0, Math.min(ahead * Math.abs(value - level), (greatest - least) / 2));
    }
  }

  /** Fills the branch's outcomes below `level` or, backwards, empties those above it. Ties go while the spare mass lasts. */
  private moveCut(row: number, branch: number, direction: Sign, level: number, future: Float64Array): void {
    const { sign, room } = this;
    const { reward } = this.rows.table;
    const { branchStart, slot } = this.branches;
    const later = future[slot[branch]];
    const scale = this.scale[row];
    const spare = direction * this.spare[row];
    const start = this.besideCut(branch, direction);
    let mass = 0;
    let rewardSum = 0;
    let i = start;
    for (const from = branchStart[branch], to = branchStart[branch + 1]; i >= from && i < to; i += direction * sign) {
      const past = direction * (sign * reward[i] + later - level);
      const capacity = scale * room[i];
      if (past > 0 || (past === 0 && mass + capacity >= spare)) break;
      mass += capacity;
      rewardSum += capacity * reward[i];
    }
    this.cut[branch] += sign * (i - start);
    this.add(row, branch, direction * mass, direction * rewardSum);
  }

  /** The least outcome above the cuts or, backwards, the greatest below them; −1 if there is none. */
  private nearest(first: number, end: number, direction: Sign, future: Float64Array): number {
    const { branchStart } = this.branches;
    let nearest = -1;
    for (let branch = first; branch < end; branch++) {
      const i = this.besideCut(branch, direction);
      if (i < branchStart[branch] || i >= branchStart[branch + 1]) continue;
      if (nearest < 0 || direction * (this.valueOf(i, future) - this.valueOf(nearest, future)) < 0) nearest = i;
    }
    return nearest;
  }

  /** Negated rewards ascend from a branch's far end, so an upper bound counts from there. */
  private besideCut(branch: number, direction: Sign): number {
    const rank = direction > 0 ? this.cut[branch] : this.cut[branch] - 1;
    const { branchStart } = this.branches;
    return this.sign > 0 ? branchStart[branch] + rank : branchStart[branch + 1] - 1 - rank;
  }

  private add(row: number, branch: number, mass: number, rewardSum: number): void {
    this.mass[branch] += mass;
    this.spare[row] -= mass;
    this.rewardSum[row] += this.sign * rewardSum;
  }

  private valueOf(outcome: number, future: Float64Array): number {
    return outcomeValue(this.rows.table, outcome, this.sign, future);
  }
}
