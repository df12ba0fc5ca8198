import type { ScoredBound } from '../methods/method.js';
import { episodeCount, type Episodes } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import { opposite, type Side, signOf } from '../model/objective.js';
import { unitCount } from './resample.js';

/** Below this many episodes of several steps, a bound is far from linear in them. Resampling so few costs little. */
const FEW_EPISODES = 50;

/**
 * The sampling law of one side of a bound, in a few named numbers that can be cached and give a limit at any level.
 * Distances count outward: down from a lower bound, and up from an upper one.
 *
 * - `imagined`: how far one more row could move the bound.
 * - `edge`: the furthest value that the rewards allow.
 * - `resample`: 1 if the episodes must be resampled.
 *
 * With scores, which are added up in each cluster, there are also:
 *
 * - `allowance`: their total.
 * - `deviation`: the root of their sum of squares about their mean, which is the standard error.
 * - `cubes` and `fourths`: their sums of those powers, in units of `deviation`.
 * - `clusters`: how many clusters of equal size would measure it as well. Infinite without clusters.
 */
export type Spread = Readonly<Record<string, number>>;

/** With `less`, it is the law of the difference from that bound, which is the baseline's opposite side. */
export function spreadOf(side: Side, episodes: Episodes, bound: ScoredBound, less?: ScoredBound): Spread {
  const outward = -signOf(side);
  const edge = bound.possible?.[side] ?? outward * Infinity;
  const shared = {
    // There is one imagined row, so it counts against whichever of the two it would move more.
    imagined: Math.max(bound.imagined ?? 0, less?.imagined ?? 0),
    edge: less ? edge - (less.possible?.[opposite(side)] ?? -outward * Infinity) : edge,
  };
  if (!bound.scores || (less && !less.scores)) return { ...shared, resample: 1 };
  const { cluster, copies } = episodes;
  const powers = cluster
    ? powerSums(outward, clusterTotals(episodes, bound.scores), less && clusterTotals(episodes, less.scores!))
    : powerSums(outward, bound.scores, less?.scores, copies);
  const clusters = cluster ? effectiveClusters(episodes, bound.scores, less?.scores) : Infinity;
  return { ...shared, ...powers, clusters, resample: Number(isSmall(episodes)) };
}

/** Whether the episodes must be resampled: there are no scores, or too few data for them to serve. */
export function needsReplicates(spread: Spread): boolean {
  return spread.resample === 1;
}

const isSmall = perObject((episodes: Episodes): boolean => {
  const count = episodes.cluster ? episodeCount(episodes) : unitCount(episodes);
  return count < FEW_EPISODES && episodes.state.length > episodeCount(episodes);
});

function powerSums(outward: number, scores: Float64Array, less?: Float64Array, copies?: Int32Array): Spread {
  let units = 0;
  let total = 0;
  let largest = 0;
  for (let unit = 0; unit < scores.length; unit++) {
    const score = less ? scores[unit] - less[unit] : scores[unit];
    units += copies ? copies[unit] : 1;
    total += copies ? copies[unit] * score : score;
    if (Math.abs(score) > largest) largest = Math.abs(score);
  }
  // Fourth powers would overflow unless they were scaled first.
  const scale = largest > 1e-300 ? outward / largest : 0;
  const mean = total / units;
  let squares = 0;
  let cubes = 0;
  let fourths = 0;
  for (let unit = 0; unit < scores.length; unit++) {
    const score = scale * ((less ? scores[unit] - less[unit] : scores[unit]) - mean);
    const square = (copies ? copies[unit] : 1) * score * score;
    squares += square;
    cubes += square * score;
    fourths += square * score * score;
  }
  return {
    allowance: outward * total,
    deviation: largest * Math.sqrt(squares),
    cubes: squares > 0 ? cubes / squares ** 1.5 : 0,
    fourths: squares > 0 ? fourths / squares ** 2 : 0,
  };
}

const clusterCount = perObject(unitCount);

function clusterTotals(episodes: Episodes, scores: Float64Array): Float64Array {
  const totals = new Float64Array(clusterCount(episodes));
  for (let episode = 0; episode < scores.length; episode++) totals[episodes.cluster![episode]] += scores[episode];
  return totals;
}

/** Kish's (Σn)²/Σn², where n counts a cluster's episodes that bear on the bound. */
function effectiveClusters(episodes: Episodes, scores: Float64Array, less?: Float64Array): number {
  const sizes = new Int32Array(clusterCount(episodes));
  for (let episode = 0; episode < scores.length; episode++) {
    if (scores[episode] !== (less ? less[episode] : 0)) sizes[episodes.cluster![episode]]++;
  }
  let total = 0;
  let squares = 0;
  for (let index = 0; index < sizes.length; index++) {
    total += sizes[index];
    squares += sizes[index] ** 2;
  }
  return total > 0 ? total ** 2 / squares : sizes.length;
}
