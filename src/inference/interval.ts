import type { Side } from '../model/objective.js';
import { smallSampleFactor, studentQuantile } from './student.js';
import type { Spread } from './spread.js';

/** A quantile by the (n + 1)q rule, which keeps a percentile interval's level with few replicates. */
export function quantile(sorted: Float64Array, q: number): number {
  const position = Math.min(sorted.length - 1, Math.max(0, (sorted.length + 1) * q - 1));
  const below = Math.floor(position);
  return position === below ? sorted[below] : sorted[below] + (position - below) * (sorted[below + 1] - sorted[below]);
}

/**
 * One end of the interval at `level`, from a bound's estimate and its bootstrap replicates of `units` episodes or
 * clusters. It is the further out of the percentile limit and its reflection: a worst case is biased inward, its
 * replicates doubly so, and only the reflection corrects that.
 */
export function confidenceLimit(
  side: Side,
  estimate: number,
  replicates: ArrayLike<number>,
  level = 0.95,
  units = Infinity,
): number {
  const sign = side === 'lower' ? 1 : -1;
  const sorted = Float64Array.from(replicates, (value) => sign * (value - estimate)).sort();
  const tail = (1 - level) / 2;
  let reach = Math.min(quantile(sorted, tail), -quantile(sorted, 1 - tail));
  if ((sorted.length + 1) * tail < 1) reach = Math.min(reach, -normalReach(sorted, level));
  return estimate + sign * smallSampleFactor(units, level) * reach;
}

/** Too few replicates to hold the quantile would quietly lower the level, so their spread stands in for it. */
function normalReach(deviations: Float64Array, level: number): number {
  const meanSquare = deviations.reduce((sum, deviation) => sum + deviation ** 2, 0) / deviations.length;
  return studentQuantile(level, deviations.length) * Math.sqrt(meanSquare);
}

/** The interval that should hold both infinite-data bounds. A side that was not computed is left out. */
export function confidenceInterval(
  estimate: { readonly lower?: number; readonly upper?: number },
  replicates: readonly { readonly lower?: number; readonly upper?: number }[],
  level = 0.95,
  units = Infinity,
): { ciLower?: number; ciUpper?: number } {
  const limit = (side: Side): number | undefined =>
    estimate[side] === undefined || replicates.length === 0
      ? undefined
      : confidenceLimit(
          side,
          estimate[side],
          replicates.map((replicate) => replicate[side]!),
          level,
          units,
        );
  return { ciLower: limit('lower'), ciUpper: limit('upper') };
}

/** One side of a bound, with all that is known of its sampling error. */
export interface Uncertain {
  readonly value: number;
  /** Absent for a user's estimator that is only a function. */
  readonly spread?: Spread;
  /** The same on each resample. Empty unless they were needed or asked for. */
  readonly replicates: ArrayLike<number>;
  /** The independent episodes or clusters behind it. */
  readonly units: number;
}

/** The one interval: its end on `side` at `level`, or none if sampling error cannot be measured. */
export function limitOf(side: Side, { value, replicates, units }: Uncertain, level: number): number | undefined {
  return units < 2 || replicates.length === 0 ? undefined : confidenceLimit(side, value, replicates, level, units);
}
