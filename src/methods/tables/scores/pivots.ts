// The any-confounder backup, in the form that scores need. With y an outcome's value and P its probability,
//
//     Q = mean − (1 − π)·loss        loss = min over q of Σ up(P)·(q − y)₊ + down(P)·(y − q)₊
//
// Any pivot q gives a valid bound. Only fitting q, `up` and `down` to the same rows biases it inward.
import type { Sign } from '../../../model/objective.js';
import type { OutcomeTable } from '../../../model/table.js';
import type { Knapsack } from '../backups/backup.js';
import { OutcomeLimits } from '../backups/knapsack.js';
import { anyConfounderTilts, tiltedBackup } from '../backups/tilted.js';
import type { Rows } from '../selection.js';

/** A window of less mass than this is all rounding. */
const NO_MASS = 1e-12;

/** How far a confounder can move an outcome's probability, for each unit of 1 − π. */
export class OutcomeRoom {
  /** Set by `leaveOut`: `up` and `down` less their bias, and their slopes. */
  unbiasedUp = 0;
  unbiasedDown = 0;
  upSlope = 0;
  downSlope = 0;
  private readonly limits: OutcomeLimits;
  private probability = NaN;
  private rows = NaN;

  constructor(
    readonly gamma: number,
    readonly delta: number,
  ) {
    const w = 1 / (1 + gamma);
    this.limits = new OutcomeLimits(delta).tilt(1 - w, w);
  }

  get isProportional(): boolean {
    return this.limits.isProportional;
  }

  up(probability: number): number {
    return this.limits.high(probability) - probability;
  }

  down(probability: number): number {
    return probability - this.limits.low(probability);
  }

  /** The jackknife, for an outcome of a pair with more than one row. Both rooms are concave, so it only adds to them. */
  leaveOut(probability: number, rows: number): void {
    if (this.limits.isProportional) {
      this.unbiasedUp = probability * (this.upSlope = this.limits.beta - 1);
      this.unbiasedDown = probability * (this.downSlope = 1 - this.limits.alpha);
      return;
    }
    if (probability === this.probability && rows === this.rows) return;
    this.probability = probability;
    this.rows = rows;
    const less = Math.max(0, (rows * probability - 1) / (rows - 1));
    const more = Math.min(1, (rows * probability) / (rows - 1));
    const [up, down, upLess, downLess] = [this.up(probability), this.down(probability), this.up(less), this.down(less)];
    const isCertain = more - less < NO_MASS / rows;
    this.upSlope = isCertain ? 0 : (this.up(more) - upLess) / (more - less);
    this.downSlope = isCertain ? 0 : (this.down(more) - downLess) / (more - less);
    this.unbiasedUp = up + (rows - 1) * (up - upLess - this.upSlope * (probability - less));
    this.unbiasedDown = down + (rows - 1) * (down - downLess - this.downSlope * (probability - less));
  }
}

/**
 * Each row's worst case, and its pivots with a row left out: `high` without one from below the pivot, and `low` without
 * one from above.
 *
 * Taken literally, those jump from one outcome's value to the next when the pivot is at the edge between them, however
 * many rows there are. So k rows are left out, as many as the pivot's rank varies by, and the move is divided by k. The
 * knapsack's optimum grows by the pivot for each unit of mass, so two more knapsacks give its mean on either side.
 */
export class Pivots {
  readonly worstCase: Knapsack;
  readonly q: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
  private readonly withLess: Knapsack;
  private readonly withMore: Knapsack;
  /** The mass that those two take away, as a negative number, and add. */
  private readonly less: Float64Array;
  private readonly more: Float64Array;
  /** τ, the share of the knapsack that is filled. */
  private readonly filled: Float64Array;
  /** Discounts the lowest row where it reaches into the window above the pivot, since it is the one left out. */
  private readonly stretch: Float64Array;
  /** The share of the way to either window's mean that leaving out one row moves the pivot. */
  private readonly pull: Float64Array;

  constructor(
    readonly rows: Rows,
    sign: Sign,
    room: OutcomeRoom,
    rowsBehind: Float64Array,
  ) {
    const { table, pair } = rows;
    [this.q, this.low, this.high, this.less, this.more, this.filled, this.stretch, this.pull] = Array.from(
      { length: 8 },
      () => new Float64Array(pair.length),
    );
    for (let row = 0; row < pair.length; row++) {
      const n = Math.max(2, rowsBehind[pair[row]]);
      const { capacity, filled, response } = knapsackOf(table, pair[row], room, n);
      const k = Math.max(1, Math.sqrt(n * filled * (1 - filled)));
      const window = (2 * k * (1 - table.propensity[pair[row]]) * capacity) / n;
      this.less[row] = -filled * window;
      this.more[row] = (1 - filled) * window;
      this.filled[row] = filled;
      this.stretch[row] = 1 / (1 - Math.max(0, 1 - filled * n) / (2 * k * (1 - filled)));
      this.pull[row] = response / k;
    }
    const tilts = anyConfounderTilts(rows, room.gamma);
    this.worstCase = tiltedBackup(rows, sign, tilts, room.delta);
    this.withLess = tiltedBackup(rows, sign, { ...tilts, surplus: this.less }, room.delta);
    this.withMore = tiltedBackup(rows, sign, { ...tilts, surplus: this.more }, room.delta);
  }

  solve(future: Float64Array): void {
    const { q, low, high, less, more } = this;
    this.worstCase.run(future, q);
    this.withLess.run(future, low);
    this.withMore.run(future, high);
    for (let row = 0; row < q.length; row++) {
      if (more[row] - less[row] < NO_MASS) {
        low[row] = high[row] = q[row];
        continue;
      }
      const above = (high[row] - q[row]) / more[row];
      const below = less[row] < -NO_MASS ? Math.min(above, (low[row] - q[row]) / less[row]) : above;
      const gap = this.stretch[row] * (above - below);
      const pivot = below + this.filled[row] * gap;
      low[row] = pivot - this.pull[row] * this.filled[row] * gap;
      high[row] = pivot + this.pull[row] * (1 - this.filled[row]) * gap;
    }
  }
}

/**
 * A pair's total room, the share of it that the worst case fills, and how much of a row's room goes with the row. That
 * is all of it with no limit on Δ, and none for two outcomes with a limit, whose rooms mirror each other.
 */
function knapsackOf(
  { pairStart, probability }: OutcomeTable,
  pair: number,
  room: OutcomeRoom,
  rows: number,
): { capacity: number; filled: number; response: number } {
  if (room.isProportional) return { capacity: room.up(1) + room.down(1), filled: 1 / (1 + room.gamma), response: 1 };
  let [capacity, spare, marginal] = [0, 0, 0];
  for (let i = pairStart[pair], down = 0, both = 0; i < pairStart[pair + 1]; i++) {
    if (i === pairStart[pair] || probability[i] !== probability[i - 1]) {
      down = room.down(probability[i]);
      both = down + room.up(probability[i]);
      room.leaveOut(probability[i], rows);
    }
    capacity += both;
    spare += down;
    marginal += probability[i] * (room.upSlope + room.downSlope);
  }
  if (!(capacity > NO_MASS)) return { capacity: 0, filled: 0.5, response: 0 };
  return { capacity, filled: spare / capacity, response: Math.min(1, Math.max(0, marginal / capacity)) };
}
