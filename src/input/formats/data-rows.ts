import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { counted } from '../wording.js';
import type { Row } from './batch.js';

/** Tells the data of a CSV file or worksheet from its blank rows and repeated headers. */
export class DataRows {
  private readonly namedWidth: number;
  /** That of the first row of data, which may differ from the header's by a trailing separator. */
  private width = -1;
  /** A column in use: most rows show by it alone that they are data. */
  private readonly telling: number;
  /** Under the names 0, 1 and 2, a row of those numbers is data. */
  private readonly namesAreWords: boolean;

  /** `isRagged` where cells have addresses, so that a row of another width has not slipped. */
  constructor(
    private readonly names: readonly string[],
    private readonly used: readonly number[],
    private readonly isRagged: boolean,
  ) {
    this.namedWidth = names.findLastIndex((name) => name !== '') + 1;
    this.telling = used[0] ?? 0;
    this.namesAreWords = used.some((at) => Number.isNaN(Number(names[at])));
  }

  isData(row: Row): boolean {
    const value = row[this.telling];
    if (row.length !== this.width && !this.isRagged) return this.inspect(row);
    if (typeof value === 'number') return true;
    const initial = value ? value.charCodeAt(0) : 0;
    return (initial > 32 && initial < 127 && !value.startsWith(this.names[this.telling])) || this.inspect(row);
  }

  private inspect(row: Row): boolean {
    if (row.every((cell) => trimmed(cell) === '')) return false;
    if (this.namesAreWords && this.used.every((at) => trimmed(row[at] ?? '') === this.names[at])) return false;
    if (this.isRagged) return true;
    const spare = row.slice(this.names.length);
    const padded = (this.width < 0 || row.length === this.width) && spare.every((cell) => trimmed(cell) === '');
    if (row.length < this.namedWidth || (spare.length > 0 && !padded)) {
      const remedy =
        spare.length > 0
          ? 'Put quotes around any value that holds the separator, such as a decimal comma, and name every column.'
          : 'Complete the row, or remove it if it is a note or was cut short.';
      throw new RowError(`${counted(row.length, 'cell')} where the header has ${this.names.length}. ${remedy}`);
    }
    if (this.width < 0) this.width = row.length;
    return true;
  }
}
