import type { Feature } from '../../model/episodes.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { DAY, readDate } from '../values/dates.js';
import { labelValue } from '../values/text.js';
import { quoted } from '../wording.js';
import type { Binning } from './bins.js';
import type { Field } from './field.js';
import { Growable } from './growable.js';
import { Levels, MISSING, numbersThenText } from './levels.js';
import { ambiguousDate, dateOrders } from './steps.js';

/** With more distinct numbers than this, a column is taken to be a measurement. */
export const MOST_NUMERIC_LEVELS = 10;

export interface Measured extends Feature {
  readonly isDate?: boolean;
}

/** Collects a column whose kind shows only at the end: numbers, dates or categories, any of them with blanks. */
export class Measure {
  private readonly numbers = new Growable(Float64Array);
  /** Each row's level where it holds a text, up to the last row that does. */
  private readonly texts = new Growable(Int32Array);
  private readonly levels: Levels;

  constructor(
    private readonly header: Header,
    readonly field: Field,
    private readonly options: LogOptions,
    readonly binning?: Binning,
  ) {
    this.levels = new Levels(header, field, LIMITS.states);
  }

  add(cells: Row | undefined): void {
    const { field, numbers, texts, binning } = this;
    if (!cells || typeof binning === 'object') return numbers.push(cells ? field.number(cells) : NaN);
    const value = binning === 'none' ? field.value(cells) : field.operand(cells);
    if (binning !== 'none' && typeof value !== 'string') return numbers.push(field.asNumber(value));
    while (texts.length < numbers.length) texts.push(MISSING);
    texts.push(this.levels.code(value));
    numbers.push(NaN);
  }

  /** The column, in file order. Categories are in label order, which no shuffling of rows changes. */
  finish(): Measured {
    const { name } = this.field;
    const values = this.numbers.view();
    const texts = this.texts.view();
    if (this.levels.labels.length === 0) return { name, values };
    const numbers = this.numbersAmongTexts();
    const days = numbers.length === 0 && this.binning !== 'none' ? this.days() : undefined;
    const keys = [...this.levels.labels.map(labelValue), ...numbers];
    const sorted = days ? [] : [...new Set(keys)].sort(numbersThenText);
    const levelOf = new Map(sorted.map((key, level) => [key, level]));
    const ofText = days ?? keys.map((key) => levelOf.get(key)!);
    for (let row = 0; row < values.length; row++) {
      if (row < texts.length && texts[row] >= 0) values[row] = ofText[texts[row]];
      else if (!Number.isNaN(values[row])) values[row] = levelOf.get(values[row])!;
    }
    return days ? { name, values, isDate: true } : { name, values, levels: sorted.map(String) };
  }

  refuseLookAlikes(): void {
    this.levels.refuseLookAlikes();
  }

  /** Many numbers and a few words are a measurement with faults in it, which as categories would lose its order. */
  private numbersAmongTexts(): number[] {
    const { labels, lines } = this.levels;
    const word = labels.findIndex((label) => !/^\d+$/.test(label));
    const most = word < 0 ? LIMITS.states : Math.max(MOST_NUMERIC_LEVELS, labels.length);
    const distinct = new Set<number>();
    for (const value of this.numbers.view()) if (!Number.isNaN(value) && distinct.add(value).size > most) break;
    if (distinct.size <= most) return [...distinct];
    const { description, name } = this.field;
    const at = Math.max(word, 0);
    throw this.header.error(
      `${description} has ${quoted(labels[at])} among numbers. Correct it, list it in --missing-values, or give --bins '${name}=none' if all are labels.`,
      lines[at],
    );
  }

  /** Each text as days from 1970, if they are dates. */
  private days(): number[] | undefined {
    const { labels, lines } = this.levels;
    const dates = labels.map((label) => readDate(label));
    const other = dates.indexOf(undefined);
    const count = dates.filter(Boolean).length;
    if (other >= 0 && count <= Math.max(MOST_NUMERIC_LEVELS, labels.length / 2)) return undefined;
    const [first, ...rest] = dateOrders(this.options)
      .map((order) => dates.map((date) => (date?.[order] ?? NaN) / DAY))
      .filter((days) => !days.some(Number.isNaN));
    if (!first) {
      const fault = other >= 0 ? `${quoted(labels[other])} among dates` : 'dates in more than one order';
      throw this.header.error(
        `${this.field.description} has ${fault}. Write all dates one way, and list any text that means "missing" in --missing-values.`,
        lines[other],
      );
    }
    const doubtful = first.findIndex((day, at) => rest.some((days) => days[at] !== day));
    if (doubtful >= 0) throw this.header.error(ambiguousDate(labels[doubtful]), lines[doubtful]);
    return first;
  }
}
