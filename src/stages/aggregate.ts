import type { OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { InputError } from '../model/errors.js';
import type { Estimation } from './estimate.js';
import { intervalRows, rowsByReplicate } from './intervals.js';
import type { Row } from './row.js';
import { type CellCounts, type Snapshot, totalOf } from './snapshot.js';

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
    rx.defer(() => {
      const labels = new Set<string>();
      const noteLabels = (estimation: Estimation): void => {
        // Each data set comes first as a plan, with no results.
        if (estimation.data) return;
        for (const source of [estimation, ...estimation.cells]) for (const name in source.labels) labels.add(name);
      };
      const average = async (snapshot: Snapshot<Row[]>): Promise<Aggregated> => {
        // A user's log is the only data set, so Arquero need not load.
        if (!by && !labels.has('dataset')) return { ...snapshot, datasets: snapshot.rows };
        const { overDatasets, withCoverage } = await import('./over-datasets.js');
        const datasets = withCoverage(snapshot.rows, [...labels]);
        return { ...snapshot, datasets, rows: overDatasets(datasets, [...labels], by) };
      };
      return estimations.pipe(rx.tap(noteLabels), eachDataset, rx.concatMap(average));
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
    rx.defer(() => {
      const parts: (CellCounts & { readonly known: Row[] | Estimation })[] = [];
      let pause = PARTIAL_EVERY_MILLISECONDS;

      const keep = (estimation: Estimation): void => {
        const { index, expected, data, resamples, isComplete, mayGrow } = estimation;
        const done = (data?.done ?? 0) + (resamples?.results.done ?? 0);
        const failed = (data?.errors.size ?? 0) + (resamples?.results.errors.size ?? 0);
        // A finished data set's results are dropped as soon as they have become rows.
        parts[index] = { known: isComplete ? rowsOf(estimation) : estimation, done, expected, failed, mayGrow };
      };
      const snapshot = (final: boolean): Snapshot<Row[]> => {
        const rows = parts.flatMap(({ known }) => (Array.isArray(known) ? known : rowsOf(known)));
        pause = Math.max(PARTIAL_EVERY_MILLISECONDS, PAUSE_PER_ROW_MILLISECONDS * rows.length);
        return { rows, ...totalOf(parts), final };
      };
      return estimations.pipe(
        rx.tap(keep),
        rx.sample(rx.defer(() => rx.timer(pause)).pipe(rx.repeat())),
        rx.map(() => false),
        rx.endWith(true),
        rx.map(snapshot),
      );
    });
}
