import { group, sort } from 'd3-array';

import { numberText } from '../words/format.js';
import { type Position, shortener } from './axes.js';

export type SweepRow = Readonly<Record<string, unknown>>;

const SYMBOLS = new Map([
  ['gamma', 'Γ'],
  ['delta', 'Δ'],
]);

export const isBlank = (value: unknown): boolean => value === undefined || value === null || value === '';
export const numberOf = (value: unknown): number =>
  typeof value === 'number' ? value : value === 'inf' ? Infinity : NaN;

/** These say what is estimated, so no number holds at a value that it was not computed with. */
const ESTIMAND = ['policy', 'horizon', 'discount'];
/** Every bound under a Γ assumes something of these, even one that does not take them. */
const CONFOUNDING = ['delta', 'confoundedSteps'];

/** Whether a row that lacks this setting is the same whatever its value, as plain FQE is for Γ and Δ. */
export function holdsAtEveryValue(row: SweepRow, column: string): boolean {
  return !ESTIMAND.includes(column) && (isBlank(row.gamma) || !CONFOUNDING.includes(column));
}

/** One column of a sweep's rows, as a figure shows it. */
export class Setting {
  readonly title: string;
  readonly isNumeric: boolean;
  /** Numbers ascend, and names keep the order in which they came. There is no blank among them. */
  readonly values: readonly unknown[];
  /** Whether it tells rows apart, other than by being absent from some estimators. */
  readonly varies: boolean;
  private readonly takers: ReadonlySet<unknown>;
  private readonly shorten: (value: number) => number;

  constructor(
    readonly column: string,
    rows: readonly SweepRow[],
  ) {
    const given = rows.filter((row) => !isBlank(row[column]));
    const values = [...new Set(given.map((row) => row[column]))];
    const numbers = values.map(numberOf);
    this.title = SYMBOLS.get(column) ?? column;
    this.isNumeric = !numbers.includes(NaN);
    this.values = this.isNumeric ? sort(new Set(numbers)) : values;
    this.shorten = shortener(numbers);
    this.takers = new Set(given.map((row) => row.estimator));
    this.varies = this.values.length > 1 || rows.some((row) => isBlank(row[column]) && !this.isAbsentFrom(row));
  }

  /** The row's estimator never has this setting, as plain FQE has no Δ, so the row holds for all its values. */
  isAbsentFrom(row: SweepRow): boolean {
    return !this.takers.has(row.estimator) && (this.values.length === 0 || holdsAtEveryValue(row, this.column));
  }

  /** Where a value stands on an axis. */
  position(value: unknown): Position {
    return this.isNumeric ? numberOf(value) : this.text(value);
  }

  private text(value: unknown): string {
    return Number.isNaN(numberOf(value)) ? String(value) : numberText(this.shorten(numberOf(value)), 12);
  }

  /** Names speak for themselves; anything else needs its column. */
  label(value: unknown): string {
    if (isBlank(value)) return ESTIMAND.includes(this.column) ? `${this.title} not set` : `no ${this.title}`;
    const isName =
      typeof value === 'string' && value !== 'inf' && !['baseline', 'policy', 'side'].includes(this.column);
    return isName ? value : `${this.title} = ${this.text(value)}`;
  }

  /** The one value of a setting that does not vary, with the estimators that have it if others do not. */
  fixedLabel(rows: readonly SweepRow[]): string {
    const owners = rows.some((row) => this.isAbsentFrom(row)) ? ` (${[...this.takers].join(', ')})` : '';
    return this.values.length > 0 ? this.label(this.values[0]) + owners : '';
  }

  /** The rows under each label, in the order of the values, with blanks last. */
  groups(rows: readonly SweepRow[]): [label: string, rows: SweepRow[]][] {
    const groups = group(rows, (row) => this.label(row[this.column]));
    const labels = new Set([...this.values, undefined].map((value) => this.label(value)));
    return [...labels].flatMap((label) => (groups.has(label) ? [[label, groups.get(label)!]] : []));
  }
}
