import { setImmediate } from 'node:timers/promises';

import { CENSORED, END, type Episodes, episodeCount, loggedSteps } from '../../model/episodes.js';
import { LOST } from '../../model/patterns.js';
import { type FitProgress, fitProgress } from '../../model/progress.js';
import { randomStream, type SeedPath, shuffled } from '../../model/random.js';
import { gathered, indices, sortByKey } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';

/**
 * A log with its rows by step and, within a step, in a random order of episodes that depends only on the seed and on
 * what they hold. So the first rows of a step are a random sample of it, and the file's order cannot matter.
 */
export interface OrderedLog {
  readonly episodes: Episodes;
  /** Each episode's sampling weight, times its count in a resample. Those with none have no rows here. */
  readonly episodeWeight: Float64Array;
  readonly totalWeight: number;
  readonly foldCount: number;
  /** Step t has the rows from `stepStart[t]` up to `stepStart[t + 1]`. */
  readonly stepStart: Int32Array;
  /** Where each row is in `episodes`. */
  readonly source: Int32Array;
  readonly episode: Int32Array;
  readonly action: Int32Array;
  readonly reward: Float64Array;
  /** The episode's row at the next step, `END`, `CENSORED` or `LOST`. */
  readonly next: Int32Array;
  /** The episode's row before this one, even across a gap, or −1. */
  readonly previous: Int32Array;
  readonly weight: Float64Array;
  readonly fold: Uint8Array;
  readonly isCheck: Uint8Array;
}

/** There are two folds, and one more for each of these that the rows do not pass: a short log cannot spare half. */
const FOLD_ROWS = [4000, 25_000, 100_000];
/** One episode or cluster in this many checks the trees. */
const CHECK_EVERY = 4;

export function orderedLog(episodes: Episodes, episodeWeight: Float64Array, seed: SeedPath): OrderedLog {
  const { episodeStart, step } = episodes;
  const rowCount = step.length;
  const { order, unitRank, units } = dealt(episodes, episodeWeight, seed);

  const foldCount = Math.min(units, 2 + FOLD_ROWS.filter((most) => rowCount <= most).length);

  const episodeOfSource = new Int32Array(rowCount);
  const byEpisode = new Int32Array(rowCount);
  let kept = 0;
  for (const episode of order) {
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
  const [fold, isCheck] = [new Uint8Array(kept), new Uint8Array(kept)];
  for (let row = 0; row < kept; row++) {
    const [from, own] = [source[row], episode[row]];
    const goesOn = from + 1 < episodeStart[own + 1] && step[from + 1] === step[from] + 1;
    if (episodes.lost?.[from]) next[row] = LOST;
    else if (episodes.next[from] === END) next[row] = END;
    else next[row] = goesOn ? rowOfSource[from + 1] : CENSORED;
    previous[row] = from > episodeStart[own] ? rowOfSource[from - 1] : -1;
    fold[row] = unitRank[own] % foldCount;
    isCheck[row] = +(Math.floor(unitRank[own] / foldCount) % CHECK_EVERY === 0);
  }
  return {
    episodes,
    episodeWeight,
    totalWeight: order.reduce((sum, own) => sum + episodeWeight[own], 0),
    foldCount,
    stepStart,
    source,
    episode,
    action: gathered(episodes.action, source),
    reward: gathered(episodes.reward, source),
    next,
    previous,
    weight: gathered(episodeWeight, episode),
    fold,
    isCheck,
  };
}

/** Yields each fold and publishes the progress of a task that has `parts` such loops. Signals get their turn between. */
export async function* eachFold({ foldCount }: OrderedLog, task: string, part = 0, parts = 1): AsyncGenerator<number> {
  for (let fold = 0; fold <= foldCount; fold++) {
    fitProgress.publish({ task, done: part * foldCount + fold, total: parts * foldCount } satisfies FitProgress);
    await setImmediate();
    if (fold < foldCount) yield fold;
  }
}

/** The rows of the steps from `first` up to `end`. */
export function rowsOfSteps({ stepStart }: OrderedLog, first: number, end = first + 1): Int32Array {
  const rows = new Int32Array(stepStart[end] - stepStart[first]);
  for (let index = 0; index < rows.length; index++) rows[index] = stepStart[first] + index;
  return rows;
}

/** The episodes in random order, and the place of each one's cluster, or else its own, in the deal to the folds. */
function dealt(
  episodes: Episodes,
  weight: Float64Array,
  seed: SeedPath,
): { order: Int32Array; unitRank: Int32Array; units: number } {
  const random = randomStream([...seed, 'folds']);
  const prints = fingerprints(episodes);
  const present = indicesWhere(weight.length, (episode) => weight[episode] > 0);
  const inRandomOrder = (items: Int32Array, print: Float64Array): Int32Array =>
    Int32Array.from(
      shuffled(
        items.sort((a, b) => print[a] - print[b]),
        random,
      ),
    );
  const order = inRandomOrder(present, prints);
  const { cluster } = episodes;
  const clusters = Int32Array.from(new Set(cluster && gathered(cluster, order)));
  if (cluster && clusters.length > 1) {
    const rank = ranksOf(Int32Array.from(shuffled(clusters, random)), cluster.length);
    return { order, unitRank: gathered(rank, cluster), units: clusters.length };
  }
  // Dealt by first action, so that each fold has its share of a rare one.
  const firstAction = gathered(episodes.action, episodes.episodeStart.subarray(0, -1));
  const { sorted } = sortByKey(order, firstAction, episodes.actionCount);
  return { order, unitRank: ranksOf(sorted, weight.length), units: order.length };
}

function ranksOf(order: Int32Array, size: number): Int32Array {
  const rank = indices(size);
  order.forEach((item, place) => (rank[item] = place));
  return rank;
}

/** A number for each episode that is all but sure to differ if anything in it does. */
function fingerprints(episodes: Episodes): Float64Array {
  const { episodeStart, state, action, reward, step, propensity, covariates = [], weight } = episodes;
  const prints = new Float64Array(episodeCount(episodes));
  const number = new Float64Array(1);
  const halves = new Int32Array(number.buffer);
  const mixed = (print: number, value: number): number => {
    number[0] = Number.isNaN(value) ? Infinity : value;
    const half = Math.imul(print ^ halves[0], 0x9e3779b1);
    const whole = Math.imul(half ^ (half >>> 15) ^ halves[1], 0x85ebca6b);
    return whole ^ (whole >>> 13);
  };
  for (const values of [state, action, reward, step, propensity, ...covariates.map((covariate) => covariate.values)]) {
    for (let episode = 0; values && episode < prints.length; episode++) {
      let print = prints[episode] | 0;
      for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) print = mixed(print, values[row]);
      prints[episode] = print;
    }
  }
  return prints.map((print, episode) =>
    mixed(mixed(print, weight?.[episode] ?? 1), Math.min(0, episodes.next[episodeStart[episode + 1] - 1])),
  );
}
