import { monthDotYear, readDate } from '../values/dates.js';
import type { Notation } from '../values/notation.js';
import { remembering, smallInteger, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import type { LogOptions } from '../options.js';
import type { Field } from '../shaping/field.js';
import { quoted } from '../wording.js';

const dateOf = remembering((text) => readDate(trimmed(text)) ?? null);

/** Collects the step column: numbers, or dates as milliseconds. */
export class Steps {
  /** The first date that could have its day or its month first. */
  ambiguous: { text: string; line: number } | undefined;
  private kind: 'number' | 'date' | undefined;
  private readonly dayFirst = new Growable(Float64Array);
  /** Kept only from the first date whose two readings differ. */
  private monthFirst: Growable<Float64Array> | undefined;
  private order: LogOptions['dateOrder'];

  constructor(
    readonly field: Field,
    private readonly notation: Notation,
    { dateOrder }: LogOptions,
  ) {
    this.order = dateOrder;
  }

  /** Whether the steps count visits. A column called "date" that holds large numbers has a spreadsheet's day numbers. */
  get areCounts(): boolean {
    const serial =
      /(^|[^a-z])date|Date|DATE/.test(this.field.name) && this.dayFirst.view().some((value) => value > 10_000);
    return this.kind === 'number' && !serial;
  }

  /** Without cells, the row gets NaN. */
  add(cells: Row | undefined): void {
    if (cells === undefined) return this.push(NaN, NaN);
    const value = this.field.value(cells);
    const text = typeof value === 'string' ? value : String(value ?? '');
    const integer = smallInteger(text);
    if (integer >= 0 && this.kind === 'number') return this.push(integer, integer);
    try {
      this.addText(text);
    } catch (error) {
      throw this.field.blame(error);
    }
  }

  /** The values, and their other reading if nothing in the file says whether days or months come first. */
  finish(): { values: Float64Array; otherReading?: Float64Array } {
    const values = this.dayFirst.view();
    if (values.every((value) => Number.isNaN(value) || monthDotYear(value) > 0))
      return { values: values.map(monthDotYear) };
    if (!this.monthFirst || this.order === 'dmy') return { values };
    return this.order === 'mdy' ? { values: this.monthFirst.view() } : { values, otherReading: this.monthFirst.view() };
  }

  private addText(text: string): void {
    const date = this.kind === 'date' ? dateOf(text) : null;
    const number = date ? undefined : this.notation.numberOrUndefined(text);
    if (Number.isNaN(number)) {
      throw new RowError('the step is missing, so the row has no place in its episode. Fill it in or remove the row.');
    }
    const readings = number === undefined ? (date ?? dateOf(text)) : { dmy: number, mdy: number };
    if (!readings) {
      throw new RowError(
        `${quoted(text)} is not a number or a date such as 2024-01-31. Correct it, or give --step "" to use the order of the file.`,
      );
    }
    const kind = number === undefined ? 'date' : 'number';
    if ((this.kind ??= kind) !== kind) {
      throw new RowError(`${quoted(text)} is a ${kind}, but earlier steps are ${this.kind}s. Use one or the other.`);
    }
    const { dmy, mdy } = readings;
    if (dmy !== mdy) this.noteOrder(text, Number.isNaN(dmy) ? 'mdy' : Number.isNaN(mdy) ? 'dmy' : undefined);
    this.push(dmy, mdy);
  }

  private noteOrder(text: string, only: LogOptions['dateOrder']): void {
    if (!only) this.ambiguous ??= { text, line: this.notation.line };
    else if ((this.order ??= only) !== only) {
      const first = this.order === 'dmy' ? 'day' : 'month';
      throw new RowError(
        `${quoted(text)} is not a date with the ${first} first, as earlier rows or --date-order have it. Write all dates one way.`,
      );
    }
    if (this.monthFirst) return;
    this.monthFirst = new Growable(Float64Array);
    for (const value of this.dayFirst.view()) this.monthFirst.push(value);
  }

  private push(dmy: number, mdy: number): void {
    this.dayFirst.push(dmy);
    this.monthFirst?.push(mdy);
  }
}
