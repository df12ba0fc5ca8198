import { given, type Task } from '../engine/task.js';
import { unitCount } from '../inference/resample.js';
import type { Method } from '../methods/method.js';
import type { Source } from '../methods/sample.js';
import type { Group } from '../model/group.js';
import type { Objective } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import { DEFAULT_SEED, type SeedPath } from '../model/random.js';
import type { Tags } from './row.js';
import type { Facts } from '../environments/truth.js';

/** A data set and what is asked of it. Nothing here reveals the hidden factor. */
export interface DatasetContents {
  readonly source: Source;
  /** A cell that names no policy gets the first. */
  readonly policies: readonly NamedPolicy[];
  readonly objective: Objective;
  /** The model is exact, so no pair is thin. */
  readonly infinite?: boolean;
  /** Methods that no module exports. They cannot leave the calling thread. */
  readonly methods?: readonly Method[];
  /** Whom every cell is about, if not everybody, and the parts of them that a cell may name. */
  readonly among?: Group;
  readonly groups?: readonly Group[];
}

/** A small description of a data set, which is not loaded until something needs it. */
export interface Dataset {
  readonly labels: Tags;
  readonly data: Task<DatasetContents>;
  readonly seed: SeedPath;
  /** The episodes, or clusters of them, that a resample draws. `Infinity` where there are none to draw. */
  readonly units: number;
}

export interface SimulatedDataset extends Dataset {
  readonly facts: Facts;
}

/**
 * A user's log, or a model made from their counts, in place of the first three stages. It never reaches a cache or a
 * queue. Pipe the same data set again to ask more of the same fit and resamples.
 */
export function logSample(
  source: Source,
  policies: DatasetContents['policies'],
  objective: Objective,
  seed: number | string = DEFAULT_SEED,
  more?: Pick<DatasetContents, 'methods' | 'among' | 'groups'>,
): Dataset {
  const units = 'episodes' in source ? unitCount(source.episodes) : Infinity;
  return { labels: {}, data: given({ source, policies, objective, ...more }), seed: [seed], units };
}
