import type { BoundRow, Estimate, Evaluation } from '../../inference/evaluation.js';
import { formatLevel, formatValue, type Writer, type Writers } from './format.js';
import { writeRatio } from './ratio.js';
import {
  caseSides,
  gainHeading,
  gainIntervalName,
  intervalName,
  largestDelta,
  samplingText,
  showsFresh,
  widestText,
} from './terms.js';

/** A heading and how to fill its column. `false` leaves the column out. */
export type TableColumn<Row, Text = string> = readonly [heading: string, entry: (row: Row) => Text] | false;

export interface RowsInColumns<Row> {
  readonly rows: readonly Row[];
  readonly columns: readonly TableColumn<Row>[];
}

/** A Γ or Δ that the user chose. */
export function limitText(limit: number): string {
  return limit === Infinity ? 'any' : `${formatValue(limit)}×`;
}

/** " with Δ = 2×", or nothing if no Δ was ever limited. */
export function withDelta({ bounds }: Evaluation, delta: number): string {
  if (delta < Infinity) return ` with Δ = ${limitText(delta)}`;
  return bounds.some((row) => row.delta < Infinity) ? ' with no limit on Δ' : '';
}

/** What a plot's pale marks span, to follow "runs". */
export function spanText(evaluation: Evaluation, gamma: number): string {
  const limits = `Γ = ${limitText(gamma)}${withDelta(evaluation, largestDelta(evaluation))}`;
  return `from the worst to the best case at ${limits}, ${samplingText(gainIntervalName(evaluation) !== undefined)}`;
}

/** Bounds on a value under one hidden factor. */
export type ValueRow = Estimate & Pick<BoundRow, 'policy' | 'gamma' | 'delta'>;

/** The bounds on a baseline other than current practice, which every policy's rows repeat. */
export function baselineRows({ bounds, baseline: name }: Evaluation): ValueRow[] {
  return bounds.flatMap(({ policy, gamma, delta, baseline }) =>
    baseline && policy === bounds[0].policy ? { policy: name!, gamma, delta, ...baseline } : [],
  );
}

export function valueColumns(evaluation: Evaluation, write: Writer): TableColumn<ValueRow>[] {
  const { worst, best } = caseSides(evaluation.outcome);
  const interval = intervalName(evaluation);
  return [
    ['Γ', ({ gamma }) => (gamma === 1 ? 'none' : limitText(gamma))],
    ['Worst case', (row) => write(row[worst])],
    ['Best case', (row) => write(row[best])],
    interval !== undefined && [interval, (row) => widestText(row, write)],
  ];
}

/** The columns of a policy's bounds at one Δ, in the terminal and the report. */
export function boundsColumns(evaluation: Evaluation, write: Writer, writeGain = write): TableColumn<BoundRow>[] {
  const { outcome, bootstrap } = evaluation;
  const level = gainIntervalName(evaluation) ? ` (${formatLevel(bootstrap!.level)})` : '';
  return [
    ...valueColumns(evaluation, write),
    [gainHeading(outcome) + level, (row) => widestText(row.gain, writeGain)],
    showsFresh(evaluation) && ['If new at each step', ({ fresh }) => write(fresh!.lower, fresh!.upper)],
    evaluation.bounds[0].ratio !== undefined && [`Ratio${level}`, ({ ratio }) => widestText(ratio!, writeRatio)],
  ];
}

/** Says so if a search stopped short by enough to show. */
export function gapText(rows: readonly BoundRow[], { value: write, amount }: Writers): string | false {
  const gap = rows.reduce((largest, row) => Math.max(largest, row.gap ?? 0), 0);
  return (
    write(gap) !== write(0) &&
    `The computation stopped early, so the bounds may be up to ${amount(gap)} wider than they need be.`
  );
}
