import type { InputError } from '../../model/errors.js';
import type { InputRow } from '../formats/header.js';
import { type LogOptions, logOptionsSchema } from '../options.js';
import {
  ambiguousDate,
  type DateOrder,
  type DateReadings,
  isCompactDate,
  monthDotYear,
  readDate,
} from '../values/dates.js';
import { remembering, smallInteger, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import type { Field } from './field.js';
import { Growable } from './growable.js';

const dateOf = remembering((text) => readDate(trimmed(text)) ?? null);

export function dateOrders({ dateOrder }: LogOptions): DateOrder[] {
  return dateOrder ? [dateOrder] : logOptionsSchema.shape.dateOrder.unwrap().options;
}

export interface Times {
  /** Numbers, or dates as milliseconds. */
  values: Float64Array;
  /** `coded dates` are numbers such as 202401 or a count of milliseconds, whose differences are not visits. */
  readonly kind: 'numbers' | 'dates' | 'coded dates';
  /** The values under each other order of day, month and year that nothing in the file rules out. */
  readonly otherReadings: readonly Float64Array[];
  /** The fault to report if those would change the result. */
  readonly ambiguity?: InputError;
  /** Where rows have been spread from their starts to their stops, the length of a step. */
  readonly span?: number;
  /** Whether the steps past the horizon were left out. */
  readonly isCut?: boolean;
}

/** Collects a column of steps. */
export class Steps {
  private kind: 'number' | 'date' | undefined;
  /** The orders that every date so far allows. */
  private orders: DateOrder[];
  /** One for all of `orders`, and one for each from the first date on which they differ. */
  private readings = [new Growable(Float64Array)];
  private ambiguity?: InputError;

  constructor(
    readonly field: Field,
    options: LogOptions,
  ) {
    this.orders = dateOrders(options);
  }

  add(cells: InputRow, row: number): void {
    const value = this.field.value(cells);
    const quick = typeof value === 'string' ? smallInteger(value) : typeof value === 'number' ? value : -1;
    if (quick >= 0 && this.kind === 'number') return this.readings[0].set(row, quick);
    try {
      this.addValue(typeof value === 'number' ? value : String(value ?? ''), row);
    } catch (error) {
      throw this.field.blame(error);
    }
  }

  finish(rows: number): Times {
    const [values, ...otherReadings] = this.readings.map((reading) => reading.view(rows));
    if (this.kind === 'date') return { values, otherReadings, kind: 'dates', ambiguity: this.ambiguity };
    const all = (test: (value: number) => boolean): boolean =>
      values.every((value) => Number.isNaN(value) || test(value));
    if (all((value) => monthDotYear(value) > 0))
      return { values: values.map(monthDotYear), otherReadings, kind: 'coded dates' };
    // Libraries write a date as milliseconds or less since 1970, or as the seconds at its midnight.
    const sinceEpoch = (): boolean =>
      all((value) => value % 86_400 === 0 || Math.abs(value) >= 1e11) && !all((value) => Math.abs(value) < 1e8);
    return { values, otherReadings, kind: all(isCompactDate) || sinceEpoch() ? 'coded dates' : 'numbers' };
  }

  private addValue(value: string | number, row: number): void {
    const text = String(value);
    const known = this.kind === 'date' ? dateOf(text) : null;
    const number = known ? undefined : this.field.header.notation.numberOrUndefined(value);
    if (Number.isNaN(number)) {
      throw new RowError('the step is missing, so the row has no place in its episode. Fill it in or remove the row.');
    }
    const date = number === undefined ? (known ?? dateOf(text)) : undefined;
    if (date === null) {
      throw new RowError(
        `${quoted(text)} is not a number or a date such as 2024-01-31. Correct it, or give --step "" to use the order of the file.`,
      );
    }
    const kind = date ? 'date' : 'number';
    if ((this.kind ??= kind) !== kind) {
      throw new RowError(`${quoted(text)} is a ${kind}, but earlier steps are ${this.kind}s. Use one or the other.`);
    }
    if (date) this.addDate(text, date, row);
    else this.readings[0].set(row, number!);
  }

  private addDate(text: string, date: DateReadings, row: number): void {
    if (this.orders.some((order) => date[order] !== date[this.orders[0]] || Number.isNaN(date[order]))) {
      const possible = [...this.orders.keys()].filter((at) => !Number.isNaN(date[this.orders[at]]));
      if (possible.length === 0) {
        throw new RowError(
          `${quoted(text)} is not a date with the ${this.orders.map((order) => ({ d: 'day', m: 'month', y: 'year' })[order[0]]).join(' or ')} first, as earlier rows or --date-order have it. Write all dates one way.`,
        );
      }
      const { header } = this.field;
      this.ambiguity ??= header.error(ambiguousDate(text, date), header.notation.line);
      this.readings = possible.map((at) => this.readings[at] ?? copyOf(this.readings[0]));
      this.orders = possible.map((at) => this.orders[at]);
    }
    for (let at = 0; at < this.readings.length; at++) this.readings[at].set(row, date[this.orders[at]]);
  }
}

function copyOf(values: Growable<Float64Array>): Growable<Float64Array<ArrayBuffer>> {
  const copy = new Growable(Float64Array);
  for (const value of values.view()) copy.push(value);
  return copy;
}
