import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { counted } from '../wording.js';
import type { Row } from './batch.js';

/** Tells a grid's data from its blank rows and repeated headers, and refuses rows of the wrong width. */
export class Grid {
  private readonly namedWidth: number;
  /** That of the first row of data, which may differ from the header's by a trailing separator. */
  private width = -1;

  constructor(private readonly names: Row) {
    this.namedWidth = names.findLastIndex((name) => name !== '') + 1;
  }

  isData(cells: Row): boolean {
    const first = String(cells[0] ?? '');
    const initial = first ? first.charCodeAt(0) : 0;
    const plainlyData = initial > 32 && initial < 127 && first !== this.names[0];
    return (plainlyData && cells.length === this.width) || this.inspect(cells);
  }

  private inspect(cells: Row): boolean {
    if (cells.every((cell) => trimmed(cell) === '')) return false;
    if (cells.length === 1 && String(cells[0]).startsWith('```')) return false;
    if (this.names.every((name, column) => trimmed(cells[column] ?? '') === name)) return false;
    const spare = cells.slice(this.names.length);
    const padded = (this.width < 0 || cells.length === this.width) && spare.every((cell) => trimmed(cell) === '');
    if (cells.length < this.namedWidth || (spare.length > 0 && !padded)) {
      const remedy =
        spare.length > 0
          ? 'Put quotes around any value that holds the separator, such as a decimal comma.'
          : 'Complete the row, or remove it if it is a note or was cut short.';
      throw new RowError(`${counted(cells.length, 'cell')} where the header has ${this.names.length}. ${remedy}`);
    }
    if (this.width < 0) this.width = cells.length;
    return true;
  }
}
