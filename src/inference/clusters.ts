// Scores count episodes, but the episodes of one cluster are not independent.
import { extent } from 'd3-array';

import type { Episodes } from '../model/episodes.js';
import { type Group, membersOf } from '../model/group.js';
import { perObject } from '../model/memo.js';
import type { Range } from '../model/objective.js';
import { unitCount } from './resample.js';

/** Each cluster's share of the episodes, by weight. */
const clusterShares = perObject((episodes: Episodes): Float64Array => {
  const shares = new Float64Array(unitCount(episodes));
  episodes.cluster!.forEach((cluster, episode) => (shares[cluster] += episodes.weight?.[episode] ?? 1));
  const total = shares.reduce((sum, share) => sum + share);
  return shares.map((share) => share / total);
});

interface ClusterScores {
  readonly totals: Float64Array;
  readonly allowance: number;
  /** How many times clustering multiplies the variance, and so how many rows are worth one independent row. */
  readonly designEffect: number;
}

/**
 * Each cluster's score, and the allowance for leaving out a cluster where the scores left out a row. A pivot's bias is
 * in proportion to its variance, so it grows as clustering makes the bound's variance grow.
 */
export function byCluster(episodes: Episodes, scores: Float64Array): ClusterScores {
  const shares = clusterShares(episodes);
  const allowance = scores.reduce((sum, score) => sum + score);
  const totals = new Float64Array(shares.length);
  let apart = 0;
  for (let episode = 0; episode < scores.length; episode++) {
    const score = scores[episode] - allowance / scores.length;
    totals[episodes.cluster![episode]] += score;
    apart += score * score;
  }
  // A large cluster pulls the estimate toward itself, which hides its score. The jackknife undoes that.
  const others = 1 - 1 / shares.length;
  let together = 0;
  for (let cluster = 0; others > 0 && cluster < shares.length; cluster++) {
    totals[cluster] *= others / Math.max(Number.EPSILON, 1 - shares[cluster]);
    together += totals[cluster] ** 2 / others;
  }
  const designEffect = together > apart ? together / apart : 1;
  return { totals, allowance: allowance * designEffect, designEffect };
}

/**
 * How far past the logged rewards a cluster that the log lacks may lie, as a share of their range: twice the mean gap
 * between clusters. An extreme that two clusters share, or one of only two values, is taken for the end of the scale.
 */
export const unseenRange = perObject((episodes: Episodes): Range => {
  const { episodeStart, reward, cluster } = episodes;
  const [least, greatest] = extent(reward) as [number, number];
  const [withLeast, withGreatest] = [new Set<number>(), new Set<number>()];
  let isTwoValued = true;
  for (let episode = 0, row = 0; row < reward.length; episode++) {
    for (; row < episodeStart[episode + 1]; row++) {
      if (reward[row] === least) withLeast.add(cluster![episode]);
      else if (reward[row] === greatest) withGreatest.add(cluster![episode]);
      else isTwoValued = false;
    }
  }
  const share = isTwoValued ? 0 : 2 / Math.max(1, unitCount(episodes) - 1);
  return { lower: withLeast.size > 1 ? 0 : share, upper: withGreatest.size > 1 ? 0 : share };
});

/** Kish's (Σn)²/Σn², where n counts a cluster's episodes that bear on the bound. */
export function effectiveClusters(episodes: Episodes, scores: ArrayLike<number>): number {
  const sizes = new Int32Array(clusterShares(episodes).length);
  for (let episode = 0; episode < scores.length; episode++) {
    if (scores[episode] !== 0) sizes[episodes.cluster![episode]]++;
  }
  const total = sizes.reduce((sum, size) => sum + size);
  return total > 0 ? total ** 2 / sizes.reduce((sum, size) => sum + size * size, 0) : sizes.length;
}

/** The same for a group's own episodes. Others may inform its fit, but say nothing of how its clusters vary. */
export function clustersIn(episodes: Episodes, group?: Group): number {
  return group && episodes.cluster ? effectiveClusters(episodes, membersOf(group, episodes)) : Infinity;
}

/** The same for episodes, which are clusters of rows. Single decisions are not, so a proportion keeps its exact limits. */
export const effectiveEpisodes = perObject(({ episodeStart, copies }: Episodes): number => {
  let rows = 0;
  let squares = 0;
  for (let episode = 0; episode + 1 < episodeStart.length; episode++) {
    const length = episodeStart[episode + 1] - episodeStart[episode];
    rows += (copies ? copies[episode] : 1) * length;
    squares += (copies ? copies[episode] : 1) * length * length;
  }
  return squares > rows ? rows ** 2 / squares : Infinity;
});
