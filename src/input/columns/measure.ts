// What a covariate, benchmark or policy column proves to be, once all its rows are in.
import type { Feature } from '../../model/episodes.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { ambiguousDate, DAY, readDate, separatedDates } from '../values/dates.js';
import { folded, labelValue } from '../values/text.js';
import { readDuration, splitUnit } from '../values/units.js';
import { quoted } from '../wording.js';
import { type Levels, numbersThenText } from './levels.js';
import { dateOrders } from './steps.js';
import type { VariableColumn } from './variable.js';

/** With more distinct numbers than this, a column is taken to be a measurement. */
export const MOST_NUMERIC_LEVELS = 10;
/** A zone's abbreviation is ambiguous, and the local time serves a covariate as well. */
const NAMED_ZONE = /(?<=\d:\d\d.*) (?![AP]M$)[A-Z]{3,4}$/;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

export interface Measured extends Feature {
  readonly isDate?: boolean;
  readonly isDuration?: boolean;
  /** What was written beside each number. */
  readonly unit?: string;
}

/** What a column's texts measure, with `values` for each of them in turn. */
type Measurement = Omit<Measured, 'name' | 'values'> & { readonly values: number[] };

/**
 * Numbers, dates, durations or categories. Categories are in label order, which no shuffling of rows changes.
 * A policy's column holds actions or probabilities, so its texts stay as they are unless they are percentages.
 */
export function measured(variable: VariableColumn, rows: number, options: LogOptions, isPolicy = false): Measured {
  const { name } = variable.field;
  const { labels } = variable.levels;
  const compact = variable.holds !== 'labels' && !isPolicy && compactDates(variable, rows, options);
  if (compact) return { name, values: compact, isDate: true };
  if (labels.length === 0) return { name, values: variable.numbers.view(rows) };

  const read = variable.holds === 'labels' ? undefined : measurementIn(variable, options);
  if (read && (!isPolicy || read.isDate)) return { name, ...read, values: variable.asNumbers(rows, read.values) };
  if (read?.unit === '%') return { name, values: variable.asNumbers(rows, read.values).map((value) => value / 100) };

  const keys = labels.map(labelValue);
  const sorted = [...new Set([...keys, ...numbersAmongTexts(variable)])].sort(numbersThenText);
  const levelOf = new Map(sorted.map((key, level) => [key, level]));
  variable.numbers.view().forEach((number, row, column) => (column[row] = levelOf.get(number) ?? NaN));
  const ofText = keys.map((key) => levelOf.get(key)!);
  return { name, values: variable.asNumbers(rows, ofText), levels: sorted.map(String) };
}

/** The distinct numbers, or enough of them to show that there are more than `most`. */
export function distinctNumbers(values: Float64Array, most: number): number[] {
  const distinct = new Set<number>();
  for (const value of values) if (!Number.isNaN(value) && distinct.add(value).size > most) break;
  return [...distinct];
}

/** A few numbers among texts are categories too. */
function numbersAmongTexts(variable: VariableColumn): number[] {
  const { labels } = variable.levels;
  const word = labels.findIndex((label) => !/^\d+$/.test(label));
  const most = word < 0 ? INPUT_LIMITS.states : Math.max(MOST_NUMERIC_LEVELS, labels.length);
  const numbers = distinctNumbers(variable.numbers.view(), most);
  if (numbers.length > most) throw variable.wordAmongNumbers(Math.max(word, 0));
  return numbers;
}

/** A few doses such as `5 mg` lose nothing as categories, and a rule can then name them. */
function measurementIn({ levels, numbers, codes }: VariableColumn, options: LogOptions): Measurement | undefined {
  const { labels } = levels;
  const plain = distinctNumbers(numbers.view(), MOST_NUMERIC_LEVELS);
  const isMany = labels.length + plain.length > MOST_NUMERIC_LEVELS;
  // Times in microseconds or less end in zeros or hardly repeat. Long ids that recur stay categories.
  const seldomRepeat = labels.length > codes.view().filter((code) => code >= 0).length / 2;
  const isCount = (label: string): boolean => LONG_INTEGER.test(label) && (label.endsWith('000') || seldomRepeat);
  if (isMany && labels.every(isCount)) return { values: labels.map(Number) };
  // Zero is the same in any unit.
  const quantity = isMany && plain.every((number) => number === 0) && (inOneUnit(levels) ?? durations(labels));
  if (quantity || plain.length > 0) return quantity || undefined;
  const texts = labels.map((label) => label.replace(NAMED_ZONE, ''));
  const days = daysOf(levels, texts, options, (at) => levels.firstSeen[at].line);
  return days && { values: days, isDate: true };
}

function inOneUnit(levels: Levels): Measurement | undefined {
  const { header } = levels.firstSeen[0].field;
  const { notation } = header;
  const singular = (unit = ''): string => folded(unit).replace(/(?<=..)s$/, '');
  const unit = splitUnit(levels.labels[0])?.unit;
  const values: number[] = [];
  for (const [at, label] of levels.labels.entries()) {
    const parts = splitUnit(label);
    notation.line = levels.firstSeen[at].line;
    const isAlike = parts && singular(parts.unit) === singular(unit);
    const value = isAlike ? notation.numberOrUndefined(parts.number) : undefined;
    if (value === undefined) return undefined;
    values.push(value);
  }
  header.requireClearDecimalMark();
  return { values, unit };
}

/** Beside `1:05:00`, `45:10` may be minutes and seconds, so clocks must all have the same number of parts. */
function durations(labels: readonly string[]): Measurement | undefined {
  if (!labels.every((label) => readDuration(label) !== undefined)) return undefined;
  const clocks = new Set(labels.map((label) => label.split(':').length).filter((parts) => parts > 1));
  // Times of day are dates.
  if (clocks.size > 1 || labels.every((label) => readDate(label))) return undefined;
  return { values: labels.map((label) => readDuration(label)!), isDuration: true };
}

/** Each row as days from 1970, if they are dates such as 23082020, which as numbers would be in order of the day. */
function compactDates(variable: VariableColumn, rows: number, options: LogOptions): Float64Array | undefined {
  const { levels, numbers } = variable;
  // A cheap test of the two leading fields spares other columns the search for their distinct values.
  const fits = (value: number): boolean => {
    const dayAndMonth = Math.floor(value / (value < 1e6 ? 100 : 10_000));
    return Number.isInteger(value) && dayAndMonth > 100 && dayAndMonth < 3200 && dayAndMonth % 100 <= 31;
  };
  if (!levels.labels.every((label) => /^0\d+$/.test(label) && fits(+label))) return undefined;
  if (!numbers.view().every((value) => fits(value) || Number.isNaN(value))) return undefined;
  const distinct = [...levels.labels.map(Number), ...distinctNumbers(numbers.view(), INPUT_LIMITS.states)];
  const texts = separatedDates(distinct);
  const days = texts && daysOf(levels, texts, options, () => undefined);
  if (!days) return undefined;
  const dayOf = new Map(distinct.map((value, at) => [value, days[at]]));
  return variable.asNumbers(rows, distinct).map((value) => dayOf.get(value) ?? NaN);
}

/** Each text as days from 1970, if they are dates. */
function daysOf(
  levels: Levels,
  texts: readonly string[],
  options: LogOptions,
  lineOf: (at: number) => number | undefined,
): number[] | undefined {
  const dates = texts.map((text) => readDate(text));
  const other = dates.indexOf(undefined);
  if (other >= 0 && dates.filter(Boolean).length <= Math.max(MOST_NUMERIC_LEVELS, texts.length / 2)) return undefined;
  const [first, ...rest] = dateOrders(options)
    .map((order) => dates.map((date) => (date?.[order] ?? NaN) / DAY))
    .filter((days) => !days.some(Number.isNaN));
  if (!first) {
    const fault = other >= 0 ? `${quoted(texts[other])} among dates` : 'dates in more than one order';
    throw levels.fault(
      `has ${fault}. Write all dates one way, and list any text that means "missing" in --missing-values.`,
      other >= 0 ? lineOf(other) : undefined,
    );
  }
  const doubtful = first.findIndex((day, at) => rest.some((days) => days[at] !== day));
  if (doubtful < 0) return first;
  throw levels.fault(`holds dates: ${ambiguousDate(texts[doubtful], dates[doubtful]!)}`, lineOf(doubtful));
}
