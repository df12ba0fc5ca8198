import type { Query, ScoredBound } from '../methods/method.js';
import { type Episodes, originalEpisodeCount } from '../model/episodes.js';
import { opposite, type Side, signOf } from '../model/objective.js';
import { byCluster, effectiveClusters, effectiveEpisodes, unseenRange } from './clusters.js';

/** A log of so few episodes and rows is far from linear in them, and costs little to resample. */
const SMALL_LOG = { episodes: 10, rows: 1000 };

/** Fewer than this easily miss the worst kind of cluster, so the imagined row counts as an independent one would. */
const FEW_CLUSTERS = 8;

/**
 * The sampling law of one side of a bound, in a few named numbers that can be cached and give a limit at any level.
 * Distances count outward: down from a lower bound, and up from an upper one.
 *
 * - `imagined`: how far one more row could move the bound.
 * - `edge`: the furthest value that the rewards allow, or that a cluster missing from the log might.
 * - `tilt`: for clusters, by how much the lesser of Γ and Δ exceeds 1.
 * - `resample`: 1 if the episodes must be resampled.
 *
 * With scores, which are added up in each cluster, there are also:
 *
 * - `allowance`: their total.
 * - `deviation`: the root of their sum of squares about their mean, which is the standard error.
 * - `cubes` and `fourths`: their sums of those powers, in units of `deviation`.
 * - `clusters`: how many equal clusters of rows would measure it as well. Infinite if each row stands alone.
 */
export type Spread = Readonly<Record<string, number>>;

/** With `less`, it is the law of the difference from that bound, which is the baseline's opposite side. */
export function spreadOf(
  { side, gamma, delta }: Pick<Query, 'side' | 'gamma' | 'delta'>,
  episodes: Episodes,
  bound: ScoredBound,
  less?: ScoredBound,
): Spread {
  const outward = -signOf(side);
  const shared = {
    imagined: less ? imaginedInGain(bound, less) : (bound.imagined ?? 0),
    edge: edgeOf(side, episodes, bound) - (less ? edgeOf(opposite(side), episodes, less) : 0),
    ...(episodes.cluster && { tilt: Math.min(gamma, delta) - 1 }),
  };
  if (!bound.scores || (less && !less.scores)) return { ...shared, resample: 1 };
  const sums = episodes.cluster
    ? clusterSums(outward, episodes, shared.imagined, bound.scores, less?.scores)
    : { ...powerSums(outward, bound.scores, less?.scores, episodes.copies), clusters: effectiveEpisodes(episodes) };
  return { ...shared, ...sums, resample: Number(isSmall(episodes)) };
}

function edgeOf(side: Side, episodes: Episodes, { possible }: ScoredBound): number {
  if (!possible) return -signOf(side) * Infinity;
  const unseen = episodes.cluster ? unseenRange(episodes)[side] * (possible.upper - possible.lower) : 0;
  return possible[side] - signOf(side) * unseen;
}

/** Whether the episodes must be resampled: there are no scores, or too few data for them to serve. */
export function needsReplicates(spread: Spread): boolean {
  return spread.resample === 1;
}

/** There is one imagined row, so it counts against whichever of the two it would move more. */
function imaginedInGain(bound: ScoredBound, less: ScoredBound): number {
  const [own, other] = [bound.imaginedByPair, less.imaginedByPair];
  if (!own || !other) return Math.max(bound.imagined ?? 0, less.imagined ?? 0);
  return own.outward.reduce(
    (most, move, pair) => Math.max(most, move - other.inward[pair], other.outward[pair] - own.inward[pair]),
    0,
  );
}

/** The rule looks at neither Γ nor the scores, so that a limit cannot jump from one kind to the other as Γ grows. */
function isSmall(episodes: Episodes): boolean {
  if (episodes.state.length > SMALL_LOG.rows || effectiveEpisodes(episodes) === Infinity) return false;
  return originalEpisodeCount(episodes) < SMALL_LOG.episodes;
}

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

function clusterSums(
  outward: number,
  episodes: Episodes,
  imagined: number,
  scores: Float64Array,
  less?: Float64Array,
): Spread {
  const [own, other] = [byCluster(episodes, scores), less && byCluster(episodes, less)];
  const sums = powerSums(outward, own.totals, other?.totals);
  return {
    ...sums,
    imagined: imagined * (own.totals.length < FEW_CLUSTERS ? own.designEffect : 1),
    allowance: outward * (own.allowance - (other?.allowance ?? 0)),
    // A few clusters are skewed by chance, so that may only widen the interval.
    cubes: Math.max(0, sums.cubes),
    clusters: effectiveClusters(episodes, scores, less),
  };
}
