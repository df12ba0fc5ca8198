import { perObject } from '../../model/memo.js';
import type { OutcomeTable } from '../../model/table.js';
import type { Sign } from '../problem.js';
import { type Runs, runsOf } from '../runs.js';
import type { Rows } from '../selection.js';
import type { Backup, Tilts } from './backup.js';
import { OutcomeLimits } from './limits.js';
import { floats, integers } from './scratch.js';

const UNSET = -1;

/** Running sums within each pair of some mass, and of mass times reward. Entry `i + pair` precedes outcome `i`. */
interface RunningSums {
  readonly mass: Float64Array;
  readonly paid: Float64Array;
}

const loggedSums = perObject((table: OutcomeTable): RunningSums => {
  const { pairStart, probability, reward } = table;
  const mass = new Float64Array(reward.length + table.action.length);
  const paid = new Float64Array(mass.length);
  for (let pair = 0; pair < table.action.length; pair++) {
    for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) {
      mass[i + pair + 1] = mass[i + pair] + probability[i];
      paid[i + pair + 1] = paid[i + pair] + probability[i] * reward[i];
    }
  }
  return { mass, paid };
});

/**
 * The knapsack for rows with many rewards to each next state, as continuous rewards give. Outcomes that share a next
 * state never change order, so the filled ones are a prefix of each run. A step moves one cut in each run and reads
 * running sums, and never passes over the outcomes.
 */
export class RunFill implements Backup {
  private readonly runs: Runs;
  private readonly reward: Float64Array;
  private readonly pair: Int32Array;
  /** Capacities are `scale[row]` times the masses in `sums`. */
  private readonly sums: RunningSums;
  private readonly scale: Float64Array;
  /** With every outcome at its lower limit: each run's mass, each row's expected reward, and the mass left over. */
  private readonly floorMass: Float64Array;
  private readonly floorReward: Float64Array;
  private readonly spare: Float64Array;
  /** How many of each run's outcomes are full. The pivot is the next one in the row's `pivotRun`. */
  private readonly cut: Int32Array;
  private readonly pivotRun: Int32Array;
  /** The range of cuts still possible in each run during a selection. */
  private readonly from: Int32Array;
  private readonly to: Int32Array;

  constructor(
    { table, pair }: Rows,
    private readonly sign: Sign,
    private readonly fixedTilts: Tilts,
    delta: number,
  ) {
    this.runs = runsOf(table);
    this.reward = table.reward;
    this.pair = pair;
    const runCount = this.runs.slot.length;
    this.floorMass = floats(runCount);
    this.cut = integers(runCount);
    this.from = integers(runCount);
    this.to = integers(runCount);
    this.scale = floats(pair.length).fill(1);
    this.floorReward = floats(pair.length);
    this.spare = floats(pair.length);
    this.pivotRun = integers(pair.length).fill(UNSET);

    const limits = new OutcomeLimits(delta);
    const limitsOf = (row: number): OutcomeLimits => limits.tilt(fixedTilts.prior[row], fixedTilts.posterior[row]);
    const isProportional = pair.every((_, row) => limitsOf(row).isProportional);
    const size = table.reward.length + table.action.length;
    this.sums = isProportional ? loggedSums(table) : { mass: floats(size), paid: floats(size) };
    for (let row = 0; row < pair.length; row++) {
      if (isProportional) this.scaleRow(row, limitsOf(row));
      else this.sumRow(row, limitsOf(row), table.probability);
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pairStart, runStart } = this.runs;
    for (let row = 0; row < this.pair.length; row++) {
      const pair = this.pair[row];
      const length = runStart[pairStart[pair + 1]] - runStart[pairStart[pair]];
      // Look near the last step's cuts first, then ever further off.
      let distance = this.pivotRun[row] === UNSET ? length : 0;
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

  private scaleRow(row: number, { alpha, beta }: OutcomeLimits): void {
    const { pairStart, mass, meanReward } = this.runs;
    const pair = this.pair[row];
    for (let run = pairStart[pair]; run < pairStart[pair + 1]; run++) this.floorMass[run] = alpha * mass[run];
    this.floorReward[row] = alpha * this.sign * meanReward[pair];
    this.scale[row] = beta - alpha;
    this.spare[row] = 1 - alpha;
  }

  private sumRow(row: number, limits: OutcomeLimits, probability: Float64Array): void {
    const { pairStart, runStart } = this.runs;
    const { reward } = this;
    const { mass, paid } = this.sums;
    const pair = this.pair[row];
    let floorReward = 0;
    let spare = 1;
    for (let run = pairStart[pair]; run < pairStart[pair + 1]; run++) {
      // Each outcome's limits are written where its running sums will go.
      const [from, to] = [runStart[run] + pair + 1, runStart[run + 1] + pair + 1];
      spare -= this.floorMass[run] = limits.write(probability, -pair - 1, from, to, mass, paid);
      for (let i = from; i < to; i++) {
        const capacity = paid[i] - mass[i];
        floorReward += mass[i] * reward[i - pair - 1];
        mass[i] = mass[i - 1] + capacity;
        paid[i] = paid[i - 1] + capacity * reward[i - pair - 1];
      }
    }
    this.floorReward[row] = this.sign * floorReward;
    this.spare[row] = spare;
  }

  /** Writes the row's Q for the present cuts, and says whether they are the worst case. */
  private settle(row: number, future: Float64Array, q: Float64Array): boolean {
    const { pairStart, runStart, slot } = this.runs;
    const { cut, sums, sign } = this;
    const pair = this.pair[row];
    const pivotRun = this.pivotRun[row];
    const level = this.valueAt(pivotRun, cut[pivotRun], future);
    let value = this.floorReward[row];
    let filled = 0;
    let filledValue = 0;
    let isOrdered = true;
    for (let run = pairStart[pair]; run < pairStart[pair + 1]; run++) {
      const count = cut[run];
      if (count > 0 && this.valueAt(run, count - 1, future) > level) isOrdered = false;
      if (count < runStart[run + 1] - runStart[run] && this.valueAt(run, count, future) < level) isOrdered = false;
      const origin = this.origin(run) + pair;
      const mass = this.massOf(run, pair, count);
      filled += mass;
      filledValue += sums.paid[origin + sign * count] - sums.paid[origin] + mass * future[slot[run]];
      value += this.floorMass[run] * future[slot[run]];
    }
    const scale = this.scale[row];
    const spare = this.spare[row] - scale * filled;
    q[row] = value + scale * filledValue + spare * level;
    const pivotMass = this.massOf(pivotRun, pair, cut[pivotRun] + 1) - this.massOf(pivotRun, pair, cut[pivotRun]);
    return isOrdered && spare >= 0 && spare <= scale * pivotMass;
  }

  /** The best cuts within `distance` of the present ones, by bisecting the run with the widest range left. */
  private select(row: number, distance: number, future: Float64Array): void {
    const { pairStart, runStart } = this.runs;
    const { cut, from, to } = this;
    const pair = this.pair[row];
    const [first, end] = [pairStart[pair], pairStart[pair + 1]];
    let widest = first;
    for (let run = first; run < end; run++) {
      from[run] = Math.max(0, cut[run] - distance);
      to[run] = Math.min(runStart[run + 1] - runStart[run], cut[run] + distance);
      if (to[run] - from[run] > to[widest] - from[widest]) widest = run;
    }
    while (from[widest] < to[widest]) {
      const pivotRun = (this.pivotRun[row] = widest);
      const middle = (from[pivotRun] + to[pivotRun]) >>> 1;
      const level = this.valueAt(pivotRun, middle, future);
      let filled = 0;
      for (let run = first; run < end; run++) {
        cut[run] = run === pivotRun ? middle : this.countBelow(run, level, run < pivotRun, future);
        filled += this.massOf(run, pair, cut[run]);
      }
      const spare = this.spare[row] - this.scale[row] * filled;
      const pivotMass = this.massOf(pivotRun, pair, middle + 1) - this.massOf(pivotRun, pair, middle);
      if (spare >= 0 && spare <= this.scale[row] * pivotMass) return;
      const narrowed = spare < 0 ? to : from;
      for (let run = first; run < end; run++) narrowed[run] = cut[run];
      if (spare >= 0) from[pivotRun]++;
      for (let run = first; run < end; run++) if (to[run] - from[run] > to[widest] - from[widest]) widest = run;
    }
  }

  private countBelow(run: number, level: number, countsTies: boolean, future: Float64Array): number {
    let low = this.from[run];
    for (let high = this.to[run]; low < high;) {
      const middle = (low + high) >>> 1;
      const value = this.valueAt(run, middle, future);
      if (value < level || (countsTies && value === level)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Negated rewards ascend from a run's far end, so an upper bound reads the same arrays backwards. */
  private origin(run: number): number {
    return this.runs.runStart[this.sign > 0 ? run : run + 1];
  }

  private valueAt(run: number, rank: number, future: Float64Array): number {
    const outcome = this.sign > 0 ? this.origin(run) + rank : this.origin(run) - 1 - rank;
    return this.sign * this.reward[outcome] + future[this.runs.slot[run]];
  }

  private massOf(run: number, pair: number, count: number): number {
    const origin = this.origin(run) + pair;
    return this.sign * (this.sums.mass[origin + this.sign * count] - this.sums.mass[origin]);
  }
}
