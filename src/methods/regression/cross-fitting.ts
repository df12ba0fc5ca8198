// Cross-fitting: each row is predicted only by models that never saw its episode or cluster.
import { range } from 'd3-array';

import { examplesAt, type Examples } from '../../learners/examples.js';
import type { CodedColumn } from '../../learners/columns.js';
import { type FitProgress, fitProgress, nextTurn } from '../../model/progress.js';
import { type Random, randomStream, type SeedPath, shuffled } from '../../model/random.js';
import { gathered, sortByKey } from '../../model/sort.js';
import { type OrderedLog, rowsOfSteps } from './ordered-log.js';

/** One fold, held out from the rest. */
export interface HoldOut {
  /** For each row of the log. */
  readonly isHeldOut: Uint8Array;
  readonly isCheck: Uint8Array;
}

/** Each partition's folds hold every row out once. Predictions are averaged over the partitions. */
export type Partitions = readonly (readonly HoldOut[])[];

/** There are two folds, and one more for each of these that the rows do not pass: a short log cannot spare half. */
const FOLD_ROWS = [4000, 25_000, 100_000];
/** A short log is partitioned again until about this many rows have been held out, so that the seed matters little. */
const REPEATED_ROWS = 15_000;
const MOST_PARTITIONS = 5;
/** One episode or cluster in this many checks the trees. */
const CHECK_EVERY = 4;

export function partitionsOf(log: OrderedLog, seed: SeedPath): Partitions {
  const rowCount = log.episode.length;
  const random = randomStream([...seed, 'folds']);
  return range(Math.max(1, Math.min(MOST_PARTITIONS, Math.floor(REPEATED_ROWS / rowCount)))).map(() => {
    const { place, units } = dealt(log, random);
    const foldCount = Math.min(units, 2 + FOLD_ROWS.filter((most) => rowCount <= most).length);
    const isCheck = new Uint8Array(rowCount);
    const folds = range(foldCount).map(() => ({ isHeldOut: new Uint8Array(rowCount), isCheck }));
    for (let row = 0; row < rowCount; row++) {
      folds[place[row] % foldCount].isHeldOut[row] = 1;
      isCheck[row] = +(Math.floor(place[row] / foldCount) % CHECK_EVERY === 0);
    }
    return folds;
  });
}

/** The place in a random order of each row's cluster, or else of its episode. */
function dealt(log: OrderedLog, random: Random): { place: Int32Array; units: number } {
  const firstRows = shuffled(rowsOfSteps(log, 0), random);
  const clusters = new Set(log.cluster && gathered(log.cluster, firstRows));
  // Episodes are dealt by first action, so that each fold has its share of a rare one.
  const [unitOf, order] =
    clusters.size > 1
      ? [log.cluster!, shuffled(Int32Array.from(clusters), random)]
      : [log.episode, gathered(log.episode, sortByKey(firstRows, log.action, log.episodes.actionCount).sorted)];
  const placeOf = new Int32Array(log.episodeWeight.length);
  order.forEach((unit, place) => (placeOf[unit] = place));
  return { place: gathered(placeOf, unitOf), units: order.length };
}

/** Yields each fold and publishes the progress of a task that has `parts` such loops. Signals get their turn between. */
export async function* eachFold(partitions: Partitions, task: string, part = 0, parts = 1): AsyncGenerator<HoldOut> {
  const folds = partitions.flat();
  for (let done = 0; done <= folds.length; done++) {
    fitProgress.publish({ task, done: part * folds.length + done, total: parts * folds.length } satisfies FitProgress);
    await nextTurn();
    if (done < folds.length) yield folds[done];
  }
}

export function examplesFor(
  { weight, cluster }: OrderedLog,
  { isCheck }: HoldOut,
  columns: readonly CodedColumn[],
  rows: Int32Array,
): Examples {
  return examplesAt({ columns, weight, isCheck, cluster }, rows);
}
