import { bisectRight } from 'd3-array';

import type { InputError } from '../../model/errors.js';
import { gathered } from '../../model/sort.js';
import type { Header } from '../formats/header.js';
import { Growable } from './growable.js';

/** The line of the file that each row came from, for messages. */
export class Lines {
  /** A line is stored, as an offset from its row, only where it is not one more than the last. */
  private readonly rows = new Growable(Int32Array);
  private readonly offsets = new Growable(Int32Array);
  private offset = NaN;
  /** Once rows have been moved, the number under which each was noted. */
  private noted?: Int32Array;

  constructor(private readonly header: Header) {}

  note(row: number, line: number): void {
    if (line - row === this.offset) return;
    this.offset = line - row;
    this.rows.push(row);
    this.offsets.push(this.offset);
  }

  select(rows: Int32Array): void {
    this.noted = this.noted ? gathered(this.noted, rows) : rows;
  }

  /** Such as "line 12". */
  place(row: number): string {
    return this.header.place(this.lineOf(row));
  }

  error(message: string, row?: number): InputError {
    return this.header.error(message, row === undefined ? undefined : this.lineOf(row));
  }

  private lineOf(row: number): number {
    const noted = this.noted?.[row] ?? row;
    return noted + this.offsets.data[bisectRight(this.rows.view(), noted) - 1];
  }
}
