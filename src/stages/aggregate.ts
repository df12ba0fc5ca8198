import { defer, mergeMap, type OperatorFunction, tap } from 'rxjs';

import { InputError } from '../model/errors.js';
import { collect } from './collect.js';
import type { Estimation } from './estimate.js';
import { intervalRows } from './interval-rows.js';
import type { Row } from './row.js';
import type { Snapshot } from './snapshot.js';

export interface AggregateOptions {
  /** The columns that tell rows apart: by default every label but `dataset`. Add that for a row for each data set. */
  readonly by?: readonly string[];
  /** The level of the bootstrap interval. By default 0.95. */
  readonly level?: number;
}

/** Stage 6: estimates with their bootstrap intervals, averaged over independent data sets. It emits as they fill in. */
export function aggregate({ by, level }: AggregateOptions = {}): OperatorFunction<Estimation, Snapshot<Row[]>> {
  checkLevel(level);
  return (estimations) =>
    defer(() => import('./over-datasets.js')).pipe(
      mergeMap(({ overDatasets }) => {
        const labels = new Set<string>();
        const seen = new WeakSet<object>();
        const noteLabels = (estimation: Estimation): void => {
          const cells = seen.has(estimation.cells) ? [] : estimation.cells;
          seen.add(estimation.cells);
          for (const source of [estimation, ...cells]) for (const name in source.labels) labels.add(name);
        };
        return estimations.pipe(
          tap(noteLabels),
          collect(
            (estimation, results) => intervalRows(estimation, results, level),
            (rows) => overDatasets(rows, [...labels], by),
          ),
        );
      }),
    );
}

/** In place of `aggregate`: a row for each data set and cell, with its bootstrap interval. */
export function datasetRows({ level }: Pick<AggregateOptions, 'level'> = {}): OperatorFunction<
  Estimation,
  Snapshot<Row[]>
> {
  checkLevel(level);
  return collect((estimation, results) => intervalRows(estimation, results, level));
}

function checkLevel(level = 0.95): void {
  if (!(level > 0 && level < 1)) throw new InputError('The level must lie between 0 and 1, as 0.95 does.');
}
