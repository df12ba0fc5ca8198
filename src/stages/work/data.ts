import type { Objective } from '../../model/objective.js';
import type { NamedPolicy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';

/** A data set and the question asked of it. Nothing here reveals the hidden factor. */
export interface Data {
  /** Episodes, or a model where there are none: a table of counts, or infinite data. */
  readonly source: IndexedLog | Model;
  /** A cell that names no policy gets the first. */
  readonly policies: readonly NamedPolicy[];
  readonly objective: Objective;
  /** The model is exact, so no pair is thin. */
  readonly infinite?: boolean;
}
