import type { InputError } from '../../model/errors.js';

/** A log's rows in episode order, with those that are left out still in their places. */
export interface Panel {
  /** Episode `e` is the rows from `start[e]` up to `start[e + 1]`. */
  readonly start: Int32Array;
  readonly marks: Uint8Array;
  readonly reward: Float64Array;
  /** Decisions since the episode's first row, counting skipped visits. */
  readonly position: Int32Array;
  /** Such as "line 12". */
  readonly place: (row: number) => string;
  readonly error: (message: string, row?: number) => InputError;
}
