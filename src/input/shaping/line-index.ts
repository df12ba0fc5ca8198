import { Growable } from '../columns/growable.js';

/** The line of each row, stored only where it is not one more than the last. */
export class LineIndex {
  private readonly rows = new Growable(Int32Array);
  private readonly offsets = new Growable(Int32Array);
  private offset = NaN;

  note(row: number, line: number): void {
    if (line - row === this.offset) return;
    this.offset = line - row;
    this.rows.push(row);
    this.offsets.push(this.offset);
  }

  lineOf(row: number): number {
    return row + this.offsets.data[this.rows.view().findLastIndex((first) => first <= row)];
  }
}
