// An estimate is a value with its episodes' scores. Whatever is a smooth function of estimates has scores by the chain
// rule, so a gain, a ratio and a subgroup are written here once for every method.
import type { ScoredBound } from '../methods/method.js';
import { copiesOf, type Episodes } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import { type Side, signOf } from '../model/objective.js';
import { weightedSum } from '../model/sums.js';
import { episodeWeights } from '../model/tabulate.js';
import { byCluster, unseenRange } from './clusters.js';

/** One side of a bound, or of a function of bounds. The fields that it shares with `ScoredBound` mean the same. */
export interface ScoredEstimate extends Omit<ScoredBound, 'possible'> {
  readonly side: Side;
  readonly imagined: number;
  readonly unexplained: number;
  /** What to add to the value for having fitted pivots to the same rows. With clusters it is more than the scores' total. */
  readonly allowance: number;
  /** How many times clustering multiplies the variance of the bound that this came from. */
  readonly designEffect: number;
  /** The furthest value on `side` that the rewards allow, or that a cluster missing from the log might. */
  readonly edge: number;
}

/** A method's bound as an estimate. Without `episodes` only its value counts. */
export function estimateFrom({ possible, ...bound }: ScoredBound, side: Side, episodes?: Episodes): ScoredEstimate {
  const { scores, imagined = 0, unexplained = 0 } = bound;
  const { allowance, designEffect } =
    scores && episodes?.cluster
      ? byCluster(episodes, scores)
      : { allowance: scores ? weightedSum(scores, episodes?.copies) : 0, designEffect: 1 };
  const unseen = possible && episodes?.cluster ? unseenRange(episodes)[side] * (possible.upper - possible.lower) : 0;
  const edge = possible ? possible[side] - signOf(side) * unseen : -signOf(side) * Infinity;
  return { ...bound, side, imagined, unexplained, allowance, designEffect, edge };
}

/** A number that no sample could change. */
export function certain(value: number, side: Side, scores?: Float64Array): ScoredEstimate {
  return { value, side, scores, imagined: 0, unexplained: 0, allowance: 0, designEffect: 1, edge: value };
}

/** A side of a − b, where `b` is the opposite side. */
export function difference(a: ScoredEstimate, b: ScoredEstimate): ScoredEstimate {
  return { ...chainRule(a, 1, b, -1), value: a.value - b.value, edge: a.edge - b.edge };
}

/** What a group's gain adds to everybody's: its product with the group's `share`. */
export function contribution(gain: ScoredEstimate, share: ScoredEstimate): ScoredEstimate {
  return { ...chainRule(gain, share.value, share, gain.value), value: share.value * gain.value, edge: gain.edge };
}

/** The members' share, by weight, of all the episodes or of those `within` a larger group. */
export function shareOf(
  members: Uint8Array,
  episodes: Episodes,
  counts?: Int32Array,
  within?: Uint8Array,
): ScoredEstimate {
  const weights = episodeWeights(episodes, counts);
  const total = weightedSum(weights, within);
  const share = weightedSum(weights, members) / total;
  const scores = weights.map(
    (_, at) => ((episodes.weight?.[at] ?? 1) * (members[at] - share * (within?.[at] ?? 1))) / total,
  );
  return certain(share, 'lower', scores);
}

const weightsOf = perObject((episodes: Episodes) => ({
  weights: episodeWeights(episodes),
  copies: copiesOf(episodes),
}));

/**
 * Where a bound is a weighted sum of a term for each episode, over the weight of all or of those `within` a group, the
 * same for the `members` alone. The scores give the terms: scores[e] = weight[e]·(term[e] − within[e]·value) / Σ weight.
 * An episode that is not `within` may still have a term, as a control does for the treated.
 */
export function subgroup(mean: ScoredBound, members: Uint8Array, episodes: Episodes, within?: Uint8Array): ScoredBound {
  const { imagined = 0, unexplained = 0, possible } = mean;
  const { weights, copies } = weightsOf(episodes);
  const [all, scores] = [mean.scores!, new Float64Array(members.length)];
  let [total, own, moved] = [0, 0, 0];
  for (let at = 0; at < members.length; at++) {
    const weight = within ? within[at] * weights[at] : weights[at];
    total += weight;
    own += members[at] * weight;
    moved += members[at] * copies[at] * all[at];
  }
  const shift = moved * (total / own);
  for (let at = 0; at < members.length; at++) {
    if (members[at] === 0) continue;
    scores[at] = (total * all[at] - (within ? within[at] : 1) * (weights[at] / copies[at]) * shift) / own;
  }
  const value = mean.value + shift;
  return {
    value: possible ? Math.max(possible.lower, Math.min(possible.upper, value)) : value,
    scores,
    // One row weighs more among fewer, and a standard error goes as one over the root of their number.
    imagined: imagined * (total / own),
    unexplained: unexplained * Math.sqrt(total / own),
    possible,
  };
}

/** The sampling error of a function of two estimates, from its derivative in each. */
export function chainRule(
  a: ScoredEstimate,
  da: number,
  b: ScoredEstimate,
  db: number,
): Omit<ScoredEstimate, 'value' | 'edge'> {
  const scores = a.scores && b.scores && combined(a.scores, da, b.scores, db);
  return {
    side: a.side,
    gap: a.gap && Math.abs(da) * a.gap,
    scores,
    imagined: imaginedInEither(a, Math.abs(da), b, Math.abs(db)),
    unexplained: Math.hypot(da * a.unexplained, db * b.unexplained),
    allowance: da * a.allowance + db * b.allowance,
    designEffect: a.designEffect,
  };
}

function combined(a: Float64Array, da: number, b: Float64Array, db: number): Float64Array {
  const scores = new Float64Array(a.length);
  for (let at = 0; at < scores.length; at++) scores[at] = da * a[at] + db * b[at];
  return scores;
}

/** There is one imagined row, so it counts against whichever of the two it would move more. */
function imaginedInEither(a: ScoredEstimate, da: number, b: ScoredEstimate, db: number): number {
  const [own, other] = [a.imaginedByPair, b.imaginedByPair];
  // An imagined row may move a bound without limit, and 0 · ∞ is not a number.
  if (!own || !other) return Math.max(da && da * a.imagined, db && db * b.imagined);
  return own.outward.reduce(
    (most, move, pair) =>
      Math.max(most, da * move - db * other.inward[pair], db * other.outward[pair] - da * own.inward[pair]),
    0,
  );
}
