import { InputError } from '../../model/errors.js';
import type { Notation } from '../values/notation.js';
import { folded } from '../values/text.js';
import { didYouMean, listed, quoted } from '../wording.js';

/**
 * For each column, text as the file spells it, or a number where no spelling is lost. `Notation` reads either. A column
 * that is not in use may hold anything.
 */
export type InputRow = readonly (string | number)[];

/** Ignores what separates words too, so that "Next State" and "nextState" are both `next_state`. */
export function looseName(name: string): string {
  return folded(name).replace(/[\s_-]/g, '');
}

export function fileError({ file, unit }: Pick<Header, 'file' | 'unit'>, message: string, line?: number): InputError {
  return new InputError(`${file}${line === undefined ? '' : `, ${unit} ${line}`}: ${message}`);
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

  requireClearDecimalMark(): void {
    const doubt = this.notation.decimalMark.doubt();
    if (!doubt) return;
    throw this.error(
      `the mark in ${quoted(doubt.text)} could be a decimal mark or separate thousands. Name the decimal mark with --decimal point or --decimal comma.`,
      doubt.line,
    );
  }

  place(line: number): string {
    return `${this.unit} ${line}`;
  }

  error(message: string, line?: number): InputError {
    return fileError(this, message, line);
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
