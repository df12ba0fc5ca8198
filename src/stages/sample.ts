import { given, type Task } from '../engine/task.js';
import { unitCount } from '../inference/resample.js';
import type { SeedPath } from '../model/random.js';
import type { Labels } from './row.js';
import type { Data } from './work/data.js';
import type { Facts } from './work/facts.js';

/** One data set, with the number of times that it is to be resampled. */
export interface Sample {
  readonly labels: Labels;
  readonly data: Task<Data>;
  readonly seed: SeedPath;
  /** The episodes, or clusters of them, that a resample draws. `Infinity` where there are none to draw. */
  readonly units: number;
  readonly replicates: number;
}

export interface SimulatedSample extends Sample {
  readonly facts: Facts;
}

export const DEFAULT_SEED = 1;

/**
 * A user's log, or a model made from their counts, in place of the first three stages. It never reaches a cache or a
 * queue. Pipe the same sample again to ask more of the same resamples without copying the log to the threads again.
 */
export function logSample(
  source: Data['source'],
  policies: Data['policies'],
  objective: Data['objective'],
  seed: number | string = DEFAULT_SEED,
): Sample {
  const data = given({ source, policies, objective });
  const units = 'episodes' in source ? unitCount(source.episodes) : Infinity;
  return { labels: {}, data, seed: [seed], units, replicates: 0 };
}
