import { concat, concatMap, defer, map, of, type OperatorFunction, repeat, sample, tap, timer } from 'rxjs';

import { InputError } from '../model/errors.js';
import { withCoverage } from './coverage.js';
import type { Estimation } from './estimate.js';
import type { Row } from './row.js';
import { intervalRows, rowsByReplicate } from './rows-of-estimation.js';
import type { Snapshot } from './snapshot.js';

const PARTIAL_EVERY_MILLISECONDS = 250;
/** Averaging a row takes some microseconds, so partial results take a small share of the time however many there are. */
const PAUSE_PER_ROW_MILLISECONDS = 0.2;

export interface AggregateOptions {
  /** The columns that tell rows apart: by default every label but `dataset`. Add that for a row for each data set. */
  readonly by?: readonly string[];
  /** The level of the interval. By default 0.95. */
  readonly level?: number;
}

export interface Aggregated extends Snapshot<Row[]> {
  /** The rows that were averaged. */
  readonly datasets: readonly Row[];
}

/** Stage 6: estimates with their intervals, averaged over independent data sets. It emits as they fill in. */
export function aggregate({ by, level }: AggregateOptions = {}): OperatorFunction<Estimation, Aggregated> {
  const eachDataset = datasetRows({ level });
  return (estimations) =>
    defer(() => {
      const labels = new Set<string>();
      const seen = new WeakSet<object>();
      const noteLabels = (estimation: Estimation): void => {
        const cells = seen.has(estimation.cells) ? [] : estimation.cells;
        seen.add(estimation.cells);
        for (const source of [estimation, ...cells]) for (const name in source.labels) labels.add(name);
      };
      const average = async (snapshot: Snapshot<Row[]>): Promise<Aggregated> => {
        // A user's log is the only data set, so Arquero need not load.
        if (!by && !labels.has('dataset')) return { ...snapshot, datasets: snapshot.rows };
        const { overDatasets } = await import('./over-datasets.js');
        const datasets = withCoverage(snapshot.rows, [...labels]);
        return { ...snapshot, datasets, rows: overDatasets(datasets, [...labels], by) };
      };
      return estimations.pipe(tap(noteLabels), eachDataset, concatMap(average));
    });
}

/** In place of `aggregate`: a row for each data set and cell, with its interval. */
export function datasetRows({ level = 0.95 }: Pick<AggregateOptions, 'level'> = {}): Reduction {
  if (!(level > 0 && level < 1)) throw new InputError('The level must lie between 0 and 1, as 0.95 does.');
  return snapshots((estimation) => intervalRows(estimation, level));
}

/** In place of `aggregate`: a row for every data set, cell and replicate, in that order. Replicate 0 is the data. */
export function replicateRows(): Reduction {
  return snapshots(rowsByReplicate);
}

type Reduction = OperatorFunction<Estimation, Snapshot<Row[]>>;

/** The rows so far, in the order of the data sets whatever order they finish in. */
function snapshots(rowsOf: (estimation: Estimation) => Row[]): Reduction {
  return (estimations) =>
    defer(() => {
      const parts: Omit<Snapshot<Row[] | Estimation>, 'final'>[] = [];
      let pause = PARTIAL_EVERY_MILLISECONDS;

      const keep = (estimation: Estimation): void => {
        const { index, expected, data, resamples, isComplete } = estimation;
        const done = (data?.done ?? 0) + (resamples?.results.done ?? 0);
        const failed = (data?.errors.size ?? 0) + (resamples?.results.errors.size ?? 0);
        // A finished data set's results are dropped as soon as they have become rows.
        parts[index] = { rows: isComplete ? rowsOf(estimation) : estimation, done, expected, failed };
      };
      const snapshot = (final: boolean): Snapshot<Row[]> => {
        const total = (count: 'done' | 'expected' | 'failed'): number =>
          parts.reduce((sum, part) => sum + part[count], 0);
        const rows = parts.flatMap((part) => (Array.isArray(part.rows) ? part.rows : rowsOf(part.rows)));
        return { rows, done: total('done'), expected: total('expected'), failed: total('failed'), final };
      };
      const partial = (): Snapshot<Row[]> => {
        const taken = snapshot(false);
        pause = Math.max(PARTIAL_EVERY_MILLISECONDS, PAUSE_PER_ROW_MILLISECONDS * taken.rows.length);
        return taken;
      };

      return concat(
        estimations.pipe(tap(keep), sample(defer(() => timer(pause)).pipe(repeat())), map(partial)),
        defer(() => of(snapshot(true))),
      );
    });
}
