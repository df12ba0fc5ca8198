import type { InputError } from '../../model/errors.js';
import { gathered, indices } from '../../model/sort.js';
import type { Decisions, Lines } from '../columns/decisions.js';
import type { Numbers } from '../columns/growable.js';
import { LEFT_OUT } from '../columns/marks.js';

/** The rows of each episode, in order. */
export interface Order {
  /** The file's row at each place; absent when the file is already in order. A row that spans steps has several. */
  readonly rows: Int32Array | undefined;
  /** Episode `e` has the places from `start[e]` up to `start[e + 1]`. */
  readonly start: Int32Array;
  /** The step at each place. */
  readonly times?: Float64Array;
}

/**
 * A log's rows in episode order, with those that are left out still in their places. Columns are rewritten in place
 * where they can be, to spare memory, so each is `arranged` once and then `kept` once.
 */
export class Panel {
  readonly start: Int32Array;
  readonly marks: Uint8Array;
  readonly reward: Float64Array;
  /** Decisions since the episode's first row, counting skipped visits. */
  readonly position: Int32Array;
  private readonly rows: Int32Array | undefined;
  private readonly lines: Lines;
  /** How many rows come before the first that is left out. */
  private unmoved = 0;
  private places: Int32Array | undefined;

  /** `spare` is a column that has done its work. */
  constructor({ marks, rewards, lines }: Decisions, { rows, start }: Order, spare?: Int32Array) {
    this.start = start;
    this.rows = rows;
    this.lines = lines;
    this.marks = this.arranged(marks.view());
    this.reward = this.arranged(rewards.view());
    this.position = spare?.length === this.marks.length ? spare : new Int32Array(this.marks.length);
  }

  /** A column of the file, in the panel's order. */
  arranged<T extends Numbers>(column: T): T {
    if (!this.rows) return column;
    const moved = gathered(column, this.rows);
    if (moved.length !== column.length) return moved;
    column.set(moved);
    return column;
  }

  /** A column of the panel, without the rows that are left out. */
  kept<T extends Numbers>(column: T): T {
    const { marks, start } = this;
    const end = start[start.length - 1];
    while (this.unmoved < end && !(marks[this.unmoved] & LEFT_OUT)) this.unmoved++;
    let count = this.unmoved;
    for (let row = count; row < end; row++) if (!(marks[row] & LEFT_OUT)) column[count++] = column[row];
    return column.subarray(0, count) as T;
  }

  /** Where in the panel a row that was kept is. */
  placeOfKept(row: number): number {
    return (this.places ??= this.kept(indices(this.marks.length)))[row];
  }

  /** Such as "line 12". */
  line(place: number): string {
    return this.lines.place(this.rows?.[place] ?? place);
  }

  error(message: string, place?: number): InputError {
    return this.lines.error(message, place === undefined ? undefined : (this.rows?.[place] ?? place));
  }
}
