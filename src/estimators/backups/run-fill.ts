import type { Sign } from '../problem.js';
import { type Runs, runsOf } from '../runs.js';
import type { Rows } from '../selection.js';
import type { Backup, Tilts } from './backup.js';
import { OutcomeLimits } from './limits.js';
import { loggedSums, RunningSums } from './running-sums.js';
import { floats, integers } from './scratch.js';

const UNSET = -1;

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
  private readonly limits: OutcomeLimits;
  /** The sums at the end of each run that is filled first. */
  private readonly originMass: Float64Array;
  private readonly originPaid: Float64Array;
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
    this.originMass = floats(runCount);
    this.originPaid = floats(runCount);
    this.cut = integers(runCount);
    this.from = integers(runCount);
    this.to = integers(runCount);
    this.scale = floats(pair.length).fill(1);
    this.floorReward = floats(pair.length);
    this.spare = floats(pair.length);
    this.pivotRun = integers(pair.length).fill(UNSET);

    this.limits = new OutcomeLimits(delta);
    const isProportional = pair.every((_, row) => this.tilt(row).isProportional);
    this.sums = isProportional ? loggedSums(table) : new RunningSums(table, floats, this.limits);
    const { pairStart } = this.runs;
    for (let row = 0; row < pair.length; row++) {
      if (isProportional) this.scaleRow(row, this.tilt(row));
      else this.sumRow(row, this.tilt(row), table.probability);
      for (let run = pairStart[pair[row]]; run < pairStart[pair[row] + 1]; run++) {
        this.originMass[run] = this.sums.seek(pair[row], this.origin(run)).mass;
        this.originPaid[run] = this.sums.paid;
      }
    }
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pairStart, runStart } = this.runs;
    for (let row = 0; row < this.pair.length; row++) {
      const pair = this.pair[row];
      const length = runStart[pairStart[pair + 1]] - runStart[pairStart[pair]];
      // `sums` reads the limits to fill in between the sums that it keeps.
      this.tilt(row);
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

  private tilt(row: number): OutcomeLimits {
    return this.limits.tilt(this.fixedTilts.prior[row], this.fixedTilts.posterior[row]);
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
    const { reward, sums } = this;
    const pair = this.pair[row];
    let floorReward = 0;
    let spare = 1;
    sums.begin(pair);
    for (let run = pairStart[pair]; run < pairStart[pair + 1]; run++) {
      let floorMass = 0;
      for (let i = runStart[run], end = runStart[run + 1]; i < end; i++) {
        const logged = probability[i];
        const low = limits.low(logged);
        sums.add(limits.high(logged) - low, reward[i]);
        floorMass += low;
        floorReward += low * reward[i];
      }
      spare -= this.floorMass[run] = floorMass;
    }
    this.floorReward[row] = this.sign * floorReward;
    this.spare[row] = spare;
  }

  /** Writes the row's Q for the present cuts, and says whether they are the worst case. */
  private settle(row: number, future: Float64Array, q: Float64Array): boolean {
    const { pairStart, runStart, slot } = this.runs;
    const { cut, sums } = this;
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
      const mass = this.massOf(run, pair, count);
      filled += mass;
      filledValue += sums.paid - this.originPaid[run] + mass * future[slot[run]];
      value += this.floorMass[run] * future[slot[run]];
    }
    const scale = this.scale[row];
    const spare = this.spare[row] - scale * filled;
    q[row] = value + scale * filledValue + spare * level;
    const pivotMass = this.nextMass(pivotRun, pair);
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
      const pivotMass = this.nextMass(pivotRun, pair);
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

  /** The mass of the outcome just past the run's cut. */
  private nextMass(run: number, pair: number): number {
    return this.massOf(run, pair, this.cut[run] + 1) - this.massOf(run, pair, this.cut[run]);
  }

  /** The mass of the run's first `count` outcomes. It leaves `sums` at the last of them. */
  private massOf(run: number, pair: number, count: number): number {
    return this.sign * (this.sums.seek(pair, this.origin(run) + this.sign * count).mass - this.originMass[run]);
  }
}
