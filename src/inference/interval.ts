import { quantileSorted } from 'd3-array';

import { distributions } from '../model/distributions.js';
import { type Side, signOf } from '../model/objective.js';
import { pearsonQuantile } from './pearson.js';
import { needsReplicates, type Moments, type SamplingLaw } from './sampling-law.js';

/** The most standard errors by which the imagined row moves a bound, where it stands for a missing cluster. */
const MOST_ERRORS_IMAGINED = 2;

/** One side of a bound, with all that is known of its sampling error. */
export interface Uncertain {
  readonly value: number;
  /** Absent for a user's estimator that is only a function. */
  readonly law?: SamplingLaw;
  /** The same on each resample. Empty unless they were needed or asked for. */
  readonly replicates: ArrayLike<number>;
  /** The independent episodes or clusters behind it. */
  readonly units: number;
}

/** The one interval: its end on `side` at `level`, or none if sampling error cannot be measured. */
export function limitOf(side: Side, { value, law, replicates, units }: Uncertain, level: number): number | undefined {
  if (units < 2) return undefined;
  const outward = -signOf(side);
  const probability = (1 + level) / 2;
  const { imagined = 0, edge = outward * Infinity, tilt = 0 } = law ?? {};
  const room = outward * (edge - value);
  // A bound rests on the worst 1/(1 + Γ) of the clusters. The fewer those are, the likelier that the log lacks them.
  const imaginedAmong = (clusters: number, deviation: number): number =>
    Math.max(imagined, Math.min(MOST_ERRORS_IMAGINED, tilt / clusters) * deviation);

  const reaches: number[] = [];
  if (law?.deviation !== undefined) {
    const { allowance, deviation, cubes, fourths, clusters } = law as Required<SamplingLaw>;
    const scores = { deviation: deviation * studentFactor(clusters, probability), cubes, fourths };
    reaches.push(allowance + weightedReach(scores, imaginedAmong(clusters, deviation), room, probability));
  }
  if (replicates.length > 0 && (!law || needsReplicates(law))) {
    // The replicates stand for the scores of a normal law that reaches as far.
    const factor = studentFactor(units, probability);
    const reach = factor * resampledReach(value, replicates, probability);
    const scores = { deviation: reach / normalQuantile(probability), cubes: 0, fourths: 0 };
    const extra = imaginedAmong(units, scores.deviation / factor);
    reaches.push(Math.max(reach, weightedReach(scores, extra, room, probability)));
  }
  if (reaches.length === 0) return undefined;
  const reach = Math.max(0, ...reaches);
  return reach < room ? value + outward * reach : room > 0 ? edge : value;
}

/**
 * How far out a bound lies, with this probability, when every unit and the imagined row get an Exp(1) weight. For a
 * mean of n rows that is (n·Σ weight·score + (n + 1)·weight·imagined) / Σ weight, where n + 1 = room / imagined. The
 * ratio is independent of its Gamma(n + 1) divisor, so its moments are those of the sum over the divisor's. A proportion
 * has a beta law, which four moments give exactly: Clopper and Pearson's limit.
 */
function weightedReach(scores: Moments, imagined: number, room: number, probability: number): number {
  if (imagined >= room) return room;
  const share = imagined / room;
  const scale = Math.hypot((1 - share) * scores.deviation, imagined);
  if (scale === 0) return 0;
  const [s, m] = [((1 - share) * scores.deviation) / scale, imagined / scale];
  // The k-th cumulant of an Exp(1) weight is (k − 1)!. Here the first is m, and the second 1.
  const third = 2 * (s ** 3 * scores.cubes + m ** 3);
  const fourth = 6 * (s ** 4 * scores.fourths + m ** 4);
  const raw2 = (1 + m ** 2) / (1 + share);
  const raw3 = (third + 3 * m + m ** 3) / ((1 + share) * (1 + 2 * share));
  const raw4 = (fourth + 4 * third * m + 3 + 6 * m ** 2 + m ** 4) / ((1 + share) * (1 + 2 * share) * (1 + 3 * share));
  const variance = raw2 - m ** 2;
  if (!(variance > 0)) return imagined;
  const skewness = (raw3 - 3 * m * raw2 + 2 * m ** 3) / variance ** 1.5;
  const kurtosis = (raw4 - 4 * m * raw3 + 6 * m ** 2 * raw2 - 3 * m ** 4) / variance ** 2 - 3;
  return imagined + scale * Math.sqrt(variance) * pearsonQuantile(probability, skewness, kurtosis);
}

/**
 * The further of the percentile limit and its reflection: a worst case is biased inward, its replicates doubly so, and
 * only the reflection corrects that.
 */
function resampledReach(value: number, replicates: ArrayLike<number>, probability: number): number {
  const sorted = Float64Array.from(replicates, (replicate) => replicate - value).sort();
  const reach = Math.max(-quantile(sorted, 1 - probability), quantile(sorted, probability));
  if ((sorted.length + 1) * (1 - probability) >= 1) return reach;
  // Too few replicates to hold the quantile would quietly lower the level, so their mean square stands in for it.
  const meanSquare = sorted.reduce((sum, deviation) => sum + deviation ** 2, 0) / sorted.length;
  return Math.max(reach, distributions.studentt.inv(probability, sorted.length) * Math.sqrt(meanSquare));
}

/** A quantile by the (n + 1)q rule, which keeps a percentile interval's level with few replicates. d3's does not. */
export function quantile(sorted: Float64Array, q: number): number {
  const last = sorted.length - 1;
  return quantileSorted(sorted as unknown as number[], last > 0 ? ((last + 2) * q - 1) / last : 0)!;
}

/** Past this many units, Student's t is within 0.002% of the normal law. */
const MANY_UNITS = 1e5;

/**
 * How much wider an interval must be for resting on few independent units (Hesterberg, 2015): their variance is
 * understated by (n − 1)/n, and has an error of its own.
 */
function studentFactor(units: number, probability: number): number {
  if (units >= MANY_UNITS) return 1;
  const freedom = Math.max(1, units - 1);
  return (Math.sqrt(1 + 1 / freedom) * distributions.studentt.inv(probability, freedom)) / normalQuantile(probability);
}

function normalQuantile(probability: number): number {
  return distributions.normal.inv(probability, 0, 1);
}
