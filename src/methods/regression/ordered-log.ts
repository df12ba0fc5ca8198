import { CENSORED, END, type Episodes, loggedSteps } from '../../model/episodes.js';
import { fingerprints } from '../../model/fingerprints.js';
import { LOST } from '../../model/patterns.js';
import { randomStream, type SeedPath, shuffled } from '../../model/random.js';
import { type Group, membersOf } from '../../model/group.js';
import { perObject } from '../../model/memo.js';
import { gathered, sortByKey, sortByValue } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { largestSize, sumOf, weightedSum } from '../../model/sums.js';

/**
 * A log with its rows by step and, within a step, in a random order of episodes that depends only on the seed and on
 * what they hold. So the first rows of a step are a random sample of it, and the file's order cannot matter.
 */
export interface OrderedLog {
  readonly episodes: Episodes;
  /** Each episode's sampling weight, times its count in a resample. Those with none have no rows here. */
  readonly episodeWeight: Float64Array;
  /** That of the episodes that are asked about. */
  readonly totalWeight: number;
  /** Those episodes, if they are not all. The others still inform the fit. */
  readonly group?: Group;
  /** Step t has the rows from `stepStart[t]` up to `stepStart[t + 1]`. */
  readonly stepStart: Int32Array;
  /** Where each row is in `episodes`. */
  readonly source: Int32Array;
  readonly episode: Int32Array;
  readonly action: Int32Array;
  /** In units of `rewardUnit`, a power of 2 that keeps their squares from overflowing or vanishing. */
  readonly reward: Float64Array;
  readonly rewardUnit: number;
  /** The episode's row at the next step, `END`, `CENSORED` or `LOST`. */
  readonly next: Int32Array;
  /** The episode's row before this one, even across a gap, or −1. */
  readonly previous: Int32Array;
  readonly weight: Float64Array;
  readonly cluster?: Int32Array;
}

export function orderedLog(episodes: Episodes, episodeWeight: Float64Array, seed: SeedPath): OrderedLog {
  const { episodeStart, step } = episodes;
  const rowCount = step.length;
  const prints = fingerprints(episodes);
  const present = indicesWhere(prints.length, (episode) => episodeWeight[episode] > 0);
  sortByValue(gathered(prints, present), present, 0, present.length);
  const order = shuffled(present, randomStream([...seed, 'order']));

  const episodeOfSource = new Int32Array(rowCount);
  const byEpisode = new Int32Array(rowCount);
  let kept = 0;
  for (let place = 0; place < order.length; place++) {
    const episode = order[place];
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      episodeOfSource[row] = episode;
      byEpisode[kept++] = row;
    }
  }
  const { sorted: source, keyStart: stepStart } = sortByKey(byEpisode.subarray(0, kept), step, loggedSteps(episodes));
  const episode = gathered(episodeOfSource, source);
  const rowOfSource = new Int32Array(rowCount);
  for (let row = 0; row < kept; row++) rowOfSource[source[row]] = row;

  const [next, previous] = [new Int32Array(kept), new Int32Array(kept)];
  for (let row = 0; row < kept; row++) {
    const from = source[row];
    const own = episode[row];
    const goesOn = from + 1 < episodeStart[own + 1] && step[from + 1] === step[from] + 1;
    if (episodes.lost?.[from]) next[row] = LOST;
    else if (episodes.next[from] === END) next[row] = END;
    else next[row] = goesOn ? rowOfSource[from + 1] : CENSORED;
    previous[row] = from > episodeStart[own] ? rowOfSource[from - 1] : -1;
  }
  const rewardUnit = 2 ** Math.floor(Math.log2(largestSize(episodes.reward) || 1));
  return {
    episodes,
    episodeWeight,
    totalWeight: sumOf(gathered(episodeWeight, order)),
    stepStart,
    source,
    episode,
    action: gathered(episodes.action, source),
    reward: gathered(episodes.reward, source).map((reward) => reward / rewardUnit),
    rewardUnit,
    next,
    previous,
    weight: gathered(episodeWeight, episode),
    cluster: episodes.cluster && gathered(episodes.cluster, episode),
  };
}

/** 1 for each episode that is asked about. */
export const askedAbout = perObject(({ group, episodes, episodeWeight }: OrderedLog): Uint8Array =>
  group ? membersOf(group, episodes) : new Uint8Array(episodeWeight.length).fill(1),
);

/** The rows of the steps from `first` up to `end`. */
export function rowsOfSteps({ stepStart }: OrderedLog, first: number, end = first + 1): Int32Array {
  const rows = new Int32Array(stepStart[end] - stepStart[first]);
  for (let index = 0; index < rows.length; index++) rows[index] = stepStart[first] + index;
  return rows;
}

/** Each row's reward plus the later ones, as far as its episode is followed. */
export function returnsToGo({ reward, next }: OrderedLog): Float64Array {
  const rest = reward.slice();
  for (let row = rest.length - 1; row >= 0; row--) if (next[row] >= 0) rest[row] += rest[next[row]];
  return rest;
}

/** The weighted total over all episodes, for each unit of weight that is asked about. */
export function meanOver({ episodeWeight, totalWeight }: OrderedLog, values: Float64Array): number {
  return weightedSum(values, episodeWeight) / totalWeight;
}
