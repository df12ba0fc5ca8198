import type { InputError } from '../../model/errors.js';
import {
  canonicalLabel,
  detached,
  folded,
  labelValue,
  smallInteger,
  trimmed,
  withDecimalPoint,
  withoutNoise,
} from '../values/text.js';
import { RowError, type Value } from '../values/value.js';
import { INPUT_LIMITS } from '../limits.js';
import { grouped, quoted } from '../wording.js';
import type { Field } from './field.js';
import { MISSING } from './growable.js';

const DIRECT_INTEGERS = 1 << 16;

/** Numbers the distinct labels of a column in order of appearance. */
export class Levels {
  readonly labels: string[] = [];
  /** Where each label first appears. The state and the next state share levels, but may spell numbers differently. */
  readonly firstSeen: { field: Field; line: number; value: Value }[] = [];
  /** The labels that are numbers, and how many of those are not whole. */
  readonly numbers: number[] = [];
  fractions = 0;
  /** For the first two spellings of one number that may be different codes, such as 250.1 and 250.10. */
  private twins?: InputError;
  private readonly byLabel = new Map<string, number>();
  private readonly byValue = new Map<Value, number>();
  /** The code plus 2, so that 0 is "not seen yet" and `MISSING` fits. */
  private readonly byInteger = new Int32Array(DIRECT_INTEGERS);

  constructor(
    private readonly field: Field,
    private readonly limit: number = INPUT_LIMITS.states,
  ) {}

  code(value: Value, field: Field): number {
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
    if (this.twins) throw this.twins;
    const seen = new Map<string, number>();
    this.labels.forEach((label, code) => {
      const key = folded(label).replace(/(?<=\p{L})\.$/u, '');
      const twin = seen.get(key);
      if (twin === undefined) return void seen.set(key, code);
      throw this.fault(
        `has ${quoted(label)} here and ${quoted(this.labels[twin])} on ${this.place(twin)}. ` +
          'Labels that differ only by letter case, width, a non-breaking space or a final period are ambiguous: spell them alike, or clearly apart.',
        this.firstSeen[code].line,
      );
    });
  }

  /** The message follows the column's name. */
  fault(message: string, line?: number): InputError {
    return this.field.header.error(`${this.field.description} ${message}`, line);
  }

  private place(code: number): string {
    return this.field.header.place(this.firstSeen[code].line);
  }

  private codeOfLabel(value: Value, field: Field): number {
    const { notation } = field.header;
    const label = notation.label(field.column < 0 ? withoutNoise(value) : value);
    if (label === null) return MISSING;
    const code = this.byLabel.get(label);
    if (code === undefined) return this.addLabel(label, value, field);
    const first = this.firstSeen[code];
    if (
      !this.twins &&
      field === first.field &&
      differInFinalZeros([value, first.value], notation.separator === undefined)
    ) {
      this.twins = this.fault(
        `has ${quoted(String(value))} here and ${quoted(String(first.value))} on ${this.place(code)}, which are equal as numbers. ` +
          `In place of the column x, write x="#" + d.x if they are different codes, or x=+d.x if they are numbers.`,
        notation.line,
      );
    }
    return code;
  }

  private addLabel(label: string, value: Value, field: Field): number {
    if (this.labels.length === this.limit) {
      throw new RowError(
        `${this.field.description}: more distinct values than the limit of ${grouped(this.limit)}. Group numbers with --bins, or give a measurement in --covariates and a time as timestamp(column).`,
      );
    }
    const number = labelValue(canonicalLabel(withDecimalPoint(label)));
    if (typeof number === 'number') this.numbers.push(number);
    if (typeof number === 'number' && !Number.isInteger(number)) this.fractions++;
    this.firstSeen.push({ field, line: field.header.notation.line, value });
    this.byLabel.set(label, this.labels.length);
    return this.labels.push(label) - 1;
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
