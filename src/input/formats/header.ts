import type { InputError } from '../../model/errors.js';
import type { Notation } from '../values/notation.js';
import { folded, trimmed } from '../values/text.js';
import { didYouMean, listed, quoted } from '../wording.js';
import { faultIn, type Row } from './batch.js';

export const HEADER_SEARCH_ROWS = 100;

/** Ignores what separates words too, so that "Next State" and "nextState" are both `next_state`. */
export function looseName(name: string): string {
  return folded(name).replace(/[\s_-]/g, '');
}

/** The first of the rows that name the most wanted columns or, if none names any, the first of the fullest. */
export function findHeader(rows: readonly Row[], wanted: ReadonlySet<string>): { index: number; score: number } {
  let best = { index: -1, score: 0 };
  rows.slice(0, HEADER_SEARCH_ROWS).forEach((row, index) => {
    const names = new Set(row.map((text) => looseName(trimmed(text))).filter((name) => name !== ''));
    const matches = [...names].filter((name) => wanted.has(name)).length;
    const score = matches > 0 ? matches : names.size / (names.size + 1);
    if (score > best.score) best = { index, score };
  });
  return best;
}

/** A file's column names, and the means to blame one of its lines. */
export class Header {
  constructor(
    readonly file: string,
    readonly unit: 'line' | 'row',
    readonly names: readonly string[],
    readonly notation: Notation,
    /** Filled with the columns that are looked up, so that a format can leave the others undecoded. */
    readonly used: Set<number>,
  ) {}

  /** The column of this name in any letter case, or −1. */
  find(name: string): number {
    const exact = this.matching(name.trim(), (text) => text);
    return exact >= 0 ? exact : this.matching(name.trim(), folded);
  }

  /** As `find`, for the names that the product itself defines. */
  findStandard(name: string): number {
    const index = this.find(name);
    return index >= 0 ? index : this.matching(name, looseName);
  }

  noSuchColumn(name: string, remedy: string): InputError {
    const names = this.names.filter((text) => text !== '');
    return this.error(
      `there is no column ${quoted(name)}.${didYouMean(name, names)} The columns are ${listed(names, 30)}. ${remedy}`,
    );
  }

  place(line: number): string {
    return `${this.unit} ${line}`;
  }

  error(message: string, line?: number): InputError {
    return faultIn({ name: this.file, unit: this.unit }, message, line);
  }

  private matching(name: string, key: (text: string) => string): number {
    const wanted = key(name);
    const found = this.names.flatMap((text, index) => (text !== '' && key(text) === wanted ? [index] : []));
    if (found.length > 1) {
      throw this.error(`columns ${found[0] + 1} and ${found[1] + 1} are both named ${quoted(name)}. Rename one.`);
    }
    if (found.length === 1) this.used.add(found[0]);
    return found[0] ?? -1;
  }
}
