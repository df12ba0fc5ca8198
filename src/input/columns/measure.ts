// What a covariate, benchmark or policy column proves to be, once all its rows are in.
import type { Feature } from '../../model/episodes.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { DAY, readDate } from '../values/dates.js';
import { labelValue } from '../values/text.js';
import { quoted } from '../wording.js';
import { numbersThenText } from './levels.js';
import { ambiguousDate, dateOrders } from './steps.js';
import type { VariableColumn } from './variable.js';

/** With more distinct numbers than this, a column is taken to be a measurement. */
export const MOST_NUMERIC_LEVELS = 10;

export interface Measured extends Feature {
  readonly isDate?: boolean;
}

/** Numbers, dates or categories. Categories are in label order, which no shuffling of rows changes. */
export function measured(variable: VariableColumn, rows: number, options: LogOptions): Measured {
  const { name } = variable.field;
  const { labels } = variable.levels;
  if (labels.length === 0) return { name, values: variable.numbers.view(rows) };
  const numbers = numbersAmongTexts(variable);
  const days = numbers.length === 0 && variable.holds !== 'labels' ? daysOf(variable, options) : undefined;
  if (days) return { name, values: variable.asNumbers(rows, days), isDate: true };

  const keys = labels.map(labelValue);
  const sorted = [...new Set([...keys, ...numbers])].sort(numbersThenText);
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

/** Each text as days from 1970, if they are dates. */
function daysOf({ field, levels }: VariableColumn, options: LogOptions): number[] | undefined {
  const { labels, firstSeen } = levels;
  const dates = labels.map((label) => readDate(label));
  const other = dates.indexOf(undefined);
  if (other >= 0 && dates.filter(Boolean).length <= Math.max(MOST_NUMERIC_LEVELS, labels.length / 2)) return undefined;
  const [first, ...rest] = dateOrders(options)
    .map((order) => dates.map((date) => (date?.[order] ?? NaN) / DAY))
    .filter((days) => !days.some(Number.isNaN));
  if (!first) {
    const fault = other >= 0 ? `${quoted(labels[other])} among dates` : 'dates in more than one order';
    throw levels.fault(
      `has ${fault}. Write all dates one way, and list any text that means "missing" in --missing-values.`,
      firstSeen[other]?.line,
    );
  }
  const doubtful = first.findIndex((day, at) => rest.some((days) => days[at] !== day));
  if (doubtful >= 0) throw field.header.error(ambiguousDate(labels[doubtful]), firstSeen[doubtful].line);
  return first;
}
