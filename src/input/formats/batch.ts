import { EITHER_MARK } from '../values/decimal-mark.js';
import { trimmed } from '../values/text.js';
import { looseName } from './header.js';
import type { LogOptions } from '../options.js';

/** Text as the file spells it, or a number where the format has typed ones. `Notation` reads either. */
export type Row = readonly (string | number)[];

/** Some consecutive rows. A format's first batch holds the header. */
export interface Batch {
  readonly rows: readonly Row[];
  /** The number by which the user finds a row in the file. */
  readonly lineOf: (index: number) => number;
  readonly separator?: string;
}

/** What a format is told about the reading under way. */
export interface Request {
  readonly name: string;
  readonly options: LogOptions;
  /** The loose names of the columns that the caller may look for. They tell the header from a title. */
  readonly wanted: ReadonlySet<string>;
  /** The columns in use, known once the first batch has been taken. */
  readonly used: Set<number>;
}

export interface Source {
  /** A grid may have titles, blank rows and ragged rows. Records have their header as their first row. */
  readonly layout: 'grid' | 'records';
  readonly unit: 'line' | 'row';
  readonly batches: AsyncIterable<Batch> | Iterable<Batch>;
}

export const HEADER_SEARCH_ROWS = 100;

/** The first of the rows that name the most wanted columns or, if none names any, the first of the fullest. */
export function findHeader(rows: readonly Row[], wanted: ReadonlySet<string>): { index: number; score: number } {
  let best = { index: -1, score: 0 };
  rows.slice(0, HEADER_SEARCH_ROWS).forEach((cells, index) => {
    const names = new Set(cells.map((cell) => looseName(trimmed(cell))).filter((name) => name !== ''));
    const matches = [...names].filter((name) => wanted.has(name)).length;
    const score = matches > 0 ? matches : names.size / (names.size + 1);
    if (score > best.score) best = { index, score };
  });
  return best;
}

/** A typed value as the text that a CSV would hold, so that every format is understood alike. */
export function cellText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return numberText(value);
  if (typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'object' || value === null) return '';
  if (value instanceof Date) return Number.isNaN(+value) ? '' : value.toISOString().replace('T00:00:00.000Z', '');
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    const items = Array.from(value as ArrayLike<unknown>, cellText);
    return items.length === 1 ? items[0] : `[${items.join(', ')}]`;
  }
  return JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? String(item) : item));
}

/** A typed 1.125 gets a further zero, so that it cannot be taken for 1125. */
function numberText(value: number): string {
  if (Number.isInteger(value)) return String(value);
  return Number.isNaN(value) ? '' : EITHER_MARK.test(String(Math.abs(value))) ? `${value}0` : String(value);
}
