import type { Header } from '../formats/header.js';
import { detached, folded, smallInteger, trimmed, withoutNoise } from '../values/text.js';
import { RowError, type Value } from '../values/value.js';
import { grouped, quoted } from '../wording.js';
import type { Field } from './field.js';

export const MISSING = -1;
const DIRECT_INTEGERS = 1 << 16;

/** Numbers the distinct labels of a column in order of appearance. */
export class Levels {
  readonly labels: string[] = [];
  /** Where each label first appears, and how it is spelt there. */
  readonly lines: number[] = [];
  readonly spellings: Value[] = [];
  /** The first two spellings of one number that may be different codes, such as 250.1 and 250.10. */
  private twins: { code: number; texts: string[]; line: number } | undefined;
  /** The state and the next state share their levels, but each may have its own way to write numbers. */
  private readonly sources: Field[] = [];
  private readonly byLabel = new Map<string, number>();
  private readonly byValue = new Map<Value, number>();
  /** The code plus 2, so that 0 is "not seen yet" and `MISSING` fits. */
  private readonly byInteger = new Int32Array(DIRECT_INTEGERS);

  constructor(
    private readonly header: Header,
    private readonly field: Field,
    private readonly limit: number,
  ) {}

  code(value: Value, field = this.field): number {
    const integer = typeof value === 'string' ? smallInteger(value) : typeof value === 'number' ? value : -1;
    if ((integer & (DIRECT_INTEGERS - 1)) === integer) {
      return (this.byInteger[integer] ||= this.codeOfLabel(value, field) + 2) - 2;
    }
    let code = this.byValue.get(value);
    if (code === undefined) {
      const kept = typeof value === 'string' ? detached(value) : value;
      code = this.codeOfLabel(kept, field);
      if (this.byValue.size < this.limit) this.byValue.set(kept, code);
    }
    return code;
  }

  refuseLookAlikes(): void {
    const { labels, lines, header } = this;
    if (this.twins) {
      const { code, texts, line } = this.twins;
      throw header.error(
        `${this.field.description} has ${quoted(texts[0])} here and ${quoted(texts[1])} on ${header.place(lines[code])}, which are equal as numbers. ` +
          `In place of the column x, write x="#" + d.x if they are different codes, or x=+d.x if they are numbers.`,
        line,
      );
    }
    const seen = new Map<string, number>();
    labels.forEach((label, code) => {
      const key = folded(label).replace(/(?<=\p{L})\.$/u, '');
      const twin = seen.get(key);
      if (twin === undefined) return void seen.set(key, code);
      throw header.error(
        `${this.field.description} has ${quoted(label)} here and ${quoted(labels[twin])} on ${header.place(lines[twin])}. ` +
          'Labels that differ only by letter case, width or a final period are ambiguous: spell them alike, or clearly apart.',
        lines[code],
      );
    });
  }

  private codeOfLabel(value: Value, field: Field): number {
    const { notation } = this.header;
    const label = notation.label(field.column < 0 ? withoutNoise(value) : value);
    if (label === null) return MISSING;
    let code = this.byLabel.get(label);
    if (code === undefined) {
      if (this.labels.length === this.limit) {
        throw new RowError(
          `${this.field.description}: more distinct values than the limit of ${grouped(this.limit)}. Group numbers with --bins, or give a measurement in --covariates and a time as timestamp(column).`,
        );
      }
      code = this.labels.push(label) - 1;
      this.lines.push(notation.line);
      this.spellings.push(value);
      this.sources.push(field);
      this.byLabel.set(label, code);
    } else if (
      !this.twins &&
      field === this.sources[code] &&
      differInFinalZeros([value, this.spellings[code]], notation.separator === undefined)
    ) {
      this.twins = { code, texts: [String(value), String(this.spellings[code])], line: notation.line };
    }
    return code;
  }
}

/** 3 and 3.0 are one number as pandas writes it, unless a format with types holds both as texts. */
function differInFinalZeros(values: Value[], isTyped: boolean): boolean {
  const [short, long] = values.map((value) => trimmed(String(value))).sort((a, b) => a.length - b.length);
  if (!/^-?\d*[.,]\d*0$/.test(long) || long === short || !long.startsWith(short)) return false;
  return !/^[.,]0$/.test(long.slice(short.length)) || (isTyped && values.every((value) => typeof value === 'string'));
}

export function numbersThenText(a: string | number, b: string | number): number {
  if (typeof a !== typeof b) return typeof a === 'number' ? -1 : 1;
  return a < b ? -1 : a > b ? 1 : 0;
}
