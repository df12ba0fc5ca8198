import type { Sign } from '../../../model/objective.js';
import { type Branches, branchesOf } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Knapsack, Tilts } from './backup.js';
import { OutcomeLimits } from './knapsack.js';
import { loggedSums, RunningSums } from './running-sums.js';

const UNSET = -1;

/**
 * The knapsack for rows with many rewards to each next state, as continuous rewards give. Outcomes that share a next
 * state never change order, so the filled ones are a prefix of each branch. A step moves one cut in each branch and reads
 * running sums, and never passes over the outcomes. `evaluate` of a fresh factor on a million continuous rewards takes
 * half as long again with `PartitionFill` in its place, reading included.
 */
export class BranchFill implements Knapsack {
  private readonly branches: Branches;
  private readonly reward: Float64Array;
  private readonly pair: Int32Array;
  /** Capacities are `scale[row]` times the masses in `sums`. */
  private readonly sums: RunningSums;
  private readonly scale: Float64Array;
  private readonly limits: OutcomeLimits;
  /** The sums at each branch's `origin`, from which it fills. */
  private readonly originMass: Float64Array;
  private readonly originRewardSum: Float64Array;
  /** With every outcome at its lower limit: each branch's mass, each row's expected reward, and the mass left over. */
  private readonly floorMass: Float64Array;
  private readonly floorReward: Float64Array;
  private readonly spare: Float64Array;
  /** How many of each branch's outcomes are full. The pivot is the next one in the row's `pivotBranch`. */
  private readonly cut: Int32Array;
  private readonly pivotBranch: Int32Array;
  /** The range of cuts still possible in each branch during a selection. */
  private readonly from: Int32Array;
  private readonly to: Int32Array;

  constructor(
    { table, pair }: Rows,
    private readonly sign: Sign,
    private readonly fixedTilts: Tilts,
    delta: number,
  ) {
    this.branches = branchesOf(table);
    this.reward = table.reward;
    this.pair = pair;
    const branchCount = this.branches.slot.length;
    this.floorMass = new Float64Array(branchCount);
    this.originMass = new Float64Array(branchCount);
    this.originRewardSum = new Float64Array(branchCount);
    this.cut = new Int32Array(branchCount);
    this.from = new Int32Array(branchCount);
    this.to = new Int32Array(branchCount);
    this.scale = new Float64Array(pair.length).fill(1);
    this.floorReward = new Float64Array(pair.length);
    this.spare = new Float64Array(pair.length);
    this.pivotBranch = new Int32Array(pair.length).fill(UNSET);

    this.limits = new OutcomeLimits(delta);
    const isProportional = pair.every((_, row) => this.tilt(row).isProportional);
    this.sums = isProportional
      ? loggedSums(table)
      : new RunningSums(table, (length) => new Float64Array(length), this.limits);
    const { pairStart } = this.branches;
    for (let row = 0; row < pair.length; row++) {
      if (isProportional) this.scaleRow(row, this.tilt(row));
      else this.sumRow(row, this.tilt(row), table.probability);
      this.spare[row] += fixedTilts.surplus?.[row] ?? 0;
      for (let branch = pairStart[pair[row]]; branch < pairStart[pair[row] + 1]; branch++) {
        this.originMass[branch] = this.sums.seek(pair[row], this.origin(branch)).mass;
        this.originRewardSum[branch] = this.sums.rewardSum;
      }
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pairStart, branchStart } = this.branches;
    for (let row = 0; row < this.pair.length; row++) {
      const pair = this.pair[row];
      const length = branchStart[pairStart[pair + 1]] - branchStart[pairStart[pair]];
      // `sums` reads the limits to fill in between the sums that it keeps.
      this.tilt(row);
      // Look near the last step's cuts first, then ever further off.
      let distance = this.pivotBranch[row] === UNSET ? length : 0;
      for (; ; distance = Math.min(length, 8 * distance + 2)) {
        if (distance > 0) this.select(row, distance, future);
        if (this.settle(row, future, q) || distance === length) break;
      }
    }
    return 0;
  }

  tilts(): Tilts {
    return this.fixedTilts;
  }

  follow(row: number, flow: number, following: Float64Array): void {
    const { pairStart, slot } = this.branches;
    const pair = this.pair[row];
    let spare = this.spare[row];
    this.tilt(row);
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      const filled = this.scale[row] * this.massOf(branch, pair, this.cut[branch]);
      following[slot[branch]] += flow * (this.floorMass[branch] + filled);
      spare -= filled;
    }
    following[slot[this.pivotBranch[row]]] += flow * spare;
  }

  private tilt(row: number): OutcomeLimits {
    return this.limits.tilt(this.fixedTilts.prior[row], this.fixedTilts.posterior[row]);
  }

  private scaleRow(row: number, { alpha, beta }: OutcomeLimits): void {
    const { pairStart, mass, meanReward } = this.branches;
    const pair = this.pair[row];
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++)
      this.floorMass[branch] = alpha * mass[branch];
    this.floorReward[row] = alpha * this.sign * meanReward[pair];
    this.scale[row] = beta - alpha;
    this.spare[row] = 1 - alpha;
  }

  private sumRow(row: number, limits: OutcomeLimits, probability: Float64Array): void {
    const { pairStart, branchStart } = this.branches;
    const { reward, sums } = this;
    const pair = this.pair[row];
    let floorReward = 0;
    let spare = 1;
    sums.begin(pair);
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      let floorMass = 0;
      for (let i = branchStart[branch], end = branchStart[branch + 1]; i < end; i++) {
        const logged = probability[i];
        const low = limits.low(logged);
        sums.add(limits.high(logged) - low, reward[i]);
        floorMass += low;
        floorReward += low * reward[i];
      }
      spare -= this.floorMass[branch] = floorMass;
    }
    this.floorReward[row] = this.sign * floorReward;
    this.spare[row] = spare;
  }

  /** Writes the row's Q for the present cuts, and says whether they are the worst case. */
  private settle(row: number, future: Float64Array, q: Float64Array): boolean {
    const { pairStart, branchStart, slot } = this.branches;
    const { cut, sums } = this;
    const pair = this.pair[row];
    const pivotBranch = this.pivotBranch[row];
    const level = this.valueAt(pivotBranch, cut[pivotBranch], future);
    let value = this.floorReward[row];
    let filled = 0;
    let filledValue = 0;
    let isOrdered = true;
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      const count = cut[branch];
      if (count > 0 && this.valueAt(branch, count - 1, future) > level) isOrdered = false;
      if (count < branchStart[branch + 1] - branchStart[branch] && this.valueAt(branch, count, future) < level)
        isOrdered = false;
      const mass = this.massOf(branch, pair, count);
      filled += mass;
      filledValue += sums.rewardSum - this.originRewardSum[branch] + mass * future[slot[branch]];
      value += this.floorMass[branch] * future[slot[branch]];
    }
    const scale = this.scale[row];
    const spare = this.spare[row] - scale * filled;
    q[row] = value + scale * filledValue + spare * level;
    const pivotMass = this.nextMass(pivotBranch, pair);
    return isOrdered && spare >= 0 && spare <= scale * pivotMass;
  }

  /** The best cuts within `distance` of the present ones, by bisecting the branch with the widest range left. */
  private select(row: number, distance: number, future: Float64Array): void {
    const { pairStart, branchStart } = this.branches;
    const { cut, from, to } = this;
    const pair = this.pair[row];
    const [first, end] = [pairStart[pair], pairStart[pair + 1]];
    let widest = first;
    for (let branch = first; branch < end; branch++) {
      from[branch] = Math.max(0, cut[branch] - distance);
      to[branch] = Math.min(branchStart[branch + 1] - branchStart[branch], cut[branch] + distance);
      if (to[branch] - from[branch] > to[widest] - from[widest]) widest = branch;
    }
    while (from[widest] < to[widest]) {
      const pivotBranch = (this.pivotBranch[row] = widest);
      const middle = (from[pivotBranch] + to[pivotBranch]) >>> 1;
      const level = this.valueAt(pivotBranch, middle, future);
      let filled = 0;
      for (let branch = first; branch < end; branch++) {
        cut[branch] = branch === pivotBranch ? middle : this.countBelow(branch, level, branch < pivotBranch, future);
        filled += this.massOf(branch, pair, cut[branch]);
      }
      const spare = this.spare[row] - this.scale[row] * filled;
      const pivotMass = this.nextMass(pivotBranch, pair);
      if (spare >= 0 && spare <= this.scale[row] * pivotMass) return;
      const narrowed = spare < 0 ? to : from;
      for (let branch = first; branch < end; branch++) narrowed[branch] = cut[branch];
      if (spare >= 0) from[pivotBranch]++;
      for (let branch = first; branch < end; branch++)
        if (to[branch] - from[branch] > to[widest] - from[widest]) widest = branch;
    }
  }

  private countBelow(branch: number, level: number, countsTies: boolean, future: Float64Array): number {
    let low = this.from[branch];
    for (let high = this.to[branch]; low < high;) {
      const middle = (low + high) >>> 1;
      const value = this.valueAt(branch, middle, future);
      if (value < level || (countsTies && value === level)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Negated rewards ascend from a branch's far end, so an upper bound reads the same arrays backwards. */
  private origin(branch: number): number {
    return this.branches.branchStart[this.sign > 0 ? branch : branch + 1];
  }

  private valueAt(branch: number, rank: number, future: Float64Array): number {
    const outcome = this.sign > 0 ? this.origin(branch) + rank : this.origin(branch) - 1 - rank;
    return this.sign * this.reward[outcome] + future[this.branches.slot[branch]];
  }

  /** The mass of the outcome just past the branch's cut. */
  private nextMass(branch: number, pair: number): number {
    return this.massOf(branch, pair, this.cut[branch] + 1) - this.massOf(branch, pair, this.cut[branch]);
  }

  /** The mass of the branch's first `count` outcomes. It leaves `sums` at the last of them. */
  private massOf(branch: number, pair: number, count: number): number {
    return this.sign * (this.sums.seek(pair, this.origin(branch) + this.sign * count).mass - this.originMass[branch]);
  }
}
