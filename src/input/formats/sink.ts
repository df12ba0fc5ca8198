import type { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { Notation, type NotationOptions } from '../values/notation.js';
import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { grouped } from '../wording.js';
import { type Hasher, hex } from './file.js';
import { fileError, Header, looseName, type InputRow } from './header.js';

export interface Collector<T> {
  add(row: InputRow, line: number): void;
  finish(): T;
}

/** What to do with a file. */
export interface Reading<T> {
  readonly options: LogOptions & NotationOptions;
  /** The names of the columns that `start` may look for. They tell the header from a title. */
  readonly expected: readonly string[];
  /** It must look up every column that it will read, since formats leave the others undecoded. */
  readonly start: (header: Header) => Collector<T>;
}

/** Stands between a format, which gives it the column names and then each row, and the collector of those rows. */
export class RowSink<T = unknown> {
  /** The line that the format has reached, which is blamed for any `RowError`. */
  line = 0;
  header?: Header;
  /** Under the names that the file itself spells. */
  usedColumns: { name: string; column: number }[] = [];
  readonly options: Reading<T>['options'];
  private readonly expected: ReadonlySet<string>;
  private names: ReadonlySet<unknown> = new Set();
  private collector?: Collector<T>;
  private count = 0;

  constructor(
    readonly file: string,
    readonly unit: Header['unit'],
    private readonly reading: Reading<T>,
    readonly hash: Hasher,
  ) {
    this.options = reading.options;
    this.expected = new Set(reading.expected.map(looseName));
  }

  expects(name: string): boolean {
    return this.expected.has(looseName(trimmed(name)));
  }

  /** Whether a column that turns up after the header was taken could be one that matters. */
  wouldOverlook(name: string): boolean {
    return !this.names.has(name) && this.expects(name);
  }

  start(names: readonly string[], separator?: string): Header {
    const tidy = names.map((name) => trimmed(name).normalize('NFC'));
    this.header = new Header(this.file, this.unit, tidy, new Notation(this.options, separator), new Set());
    this.collector = this.reading.start(this.header);
    this.names = new Set(names);
    this.usedColumns = [...this.header.used].sort((a, b) => a - b).map((column) => ({ name: names[column], column }));
    return this.header;
  }

  add(row: InputRow): void {
    this.requireFewRows(++this.count);
    this.header!.notation.line = this.line;
    this.collector!.add(row, this.line);
  }

  /** What the collector makes of all that `read` adds. */
  async collect(read: () => unknown): Promise<T & { sha256: string }> {
    try {
      await read();
    } catch (error) {
      throw error instanceof RowError ? this.error(error.message, this.line) : error;
    }
    if (!this.header) throw this.error('empty, with no header or rows. Check the export that made it.');
    if (this.count === 0) throw this.error('there is a header but no rows. Check the export that made it.');
    this.header.requireClearDecimalMark();
    return { ...this.collector!.finish(), sha256: hex(this.hash.digest()) };
  }

  requireFewRows(count: number): void {
    if (count <= INPUT_LIMITS.rows) return;
    throw this.error(
      `more ${this.unit}s than the limit of ${grouped(INPUT_LIMITS.rows)}. Take a sample of whole episodes.`,
    );
  }

  error(message: string, line?: number): InputError {
    return fileError(this, message, line);
  }
}
