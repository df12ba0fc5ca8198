import { sum } from 'd3-array';

import type { Question } from '../methods/method.js';
import { type Episodes, originalEpisodeCount } from '../model/episodes.js';
import { signOf } from '../model/objective.js';
import { largestSize, weightedSum } from '../model/sums.js';
import { byCluster, effectiveClusters, effectiveEpisodes } from './clusters.js';
import type { ScoredEstimate } from './estimate.js';

/** A log of so few episodes and rows is far from linear in them, and costs little to resample. */
const SMALL_LOG = { episodes: 10, rows: 1000 };

/** Fewer than this easily miss the worst kind of cluster, so the imagined row counts as an independent one would. */
const FEW_CLUSTERS = 8;

/** Scores, added up in each cluster and turned outward. */
export type Moments = {
  /** The standard error: the root of their sum of squares about their mean, with what is `unexplained`. */
  readonly deviation: number;
  /** Their sums of these powers, in units of `deviation`. */
  readonly cubes: number;
  readonly fourths: number;
};

/**
 * An estimate's sampling law, in a few numbers that can be cached and give a limit at any level. Distances count
 * outward: down from a lower bound, and up from an upper one.
 */
export type SamplingLaw = Partial<Moments> & {
  readonly imagined: number;
  readonly edge: number;
  /** 1 if the episodes must be resampled: there are no scores, or too few data for them to serve. */
  readonly resample: number;
  /** For clusters, by how much the lesser of Γ and Δ exceeds 1. */
  readonly tilt?: number;
  readonly allowance?: number;
  /** How many equal clusters of rows would measure it as well. Infinite if each row stands alone. */
  readonly clusters?: number;
};

/** The last step for an estimate, after which it cannot be combined with another. */
export function samplingLaw(
  estimate: ScoredEstimate,
  episodes: Episodes,
  { gamma, delta }: Pick<Question, 'gamma' | 'delta'>,
  mostClusters = Infinity,
): SamplingLaw {
  const { scores, imagined, edge, unexplained, designEffect } = estimate;
  const tilt = episodes.cluster && { tilt: Math.min(gamma, delta) - 1 };
  if (!scores) return { imagined, edge, ...tilt, resample: 1 };

  const outward = -signOf(estimate.side);
  const shared = { imagined, edge, allowance: outward * estimate.allowance, resample: Number(isSmall(episodes)) };
  if (!episodes.cluster) {
    const moments = momentsOf(scores, outward, unexplained, episodes.copies);
    return { ...shared, ...moments, clusters: effectiveEpisodes(episodes) };
  }
  const { totals } = byCluster(episodes, scores);
  const moments = momentsOf(totals, outward, unexplained);
  return {
    ...shared,
    ...tilt,
    ...moments,
    imagined: imagined * (totals.length < FEW_CLUSTERS ? designEffect : 1),
    // A few clusters are skewed by chance, so that may only widen the interval.
    cubes: Math.max(0, moments.cubes),
    clusters: Math.min(mostClusters, effectiveClusters(episodes, scores)),
  };
}

export function needsReplicates({ resample }: SamplingLaw): boolean {
  return resample === 1;
}

/** The rule looks at neither Γ nor the scores, so that a limit cannot jump from one kind to the other as Γ grows. */
function isSmall(episodes: Episodes): boolean {
  if (episodes.state.length > SMALL_LOG.rows || effectiveEpisodes(episodes) === Infinity) return false;
  return originalEpisodeCount(episodes) < SMALL_LOG.episodes;
}

function momentsOf(scores: Float64Array, outward: number, unexplained: number, copies?: Int32Array): Moments {
  // Fourth powers would overflow unless they were scaled first.
  const largest = Math.max(unexplained, largestSize(scores));
  const scale = largest > 1e-300 ? outward / largest : 0;
  const mean = weightedSum(scores, copies) / (copies ? sum(copies) : scores.length);
  const [own, cubes, fourths] = powerSums(scores, mean, scale, copies);
  // What is unexplained is normal, so it adds to the variance and to no higher cumulant.
  const squares = own + (scale * unexplained) ** 2;
  return {
    deviation: largest * Math.sqrt(squares),
    cubes: squares > 0 ? cubes / squares ** 1.5 : 0,
    fourths: squares > 0 ? fourths / squares ** 2 : 0,
  };
}

function powerSums(scores: Float64Array, mean: number, scale: number, copies?: Int32Array): number[] {
  let squares = 0;
  let cubes = 0;
  let fourths = 0;
  for (let unit = 0; unit < scores.length; unit++) {
    const score = scale * (scores[unit] - mean);
    const square = (copies ? copies[unit] : 1) * score * score;
    squares += square;
    cubes += square * score;
    fourths += square * score * score;
  }
  return [squares, cubes, fourths];
}
