import { map, type OperatorFunction } from 'rxjs';

import { canonical } from '../engine/canonical.js';
import { exported } from '../engine/modules.js';
import type { Column, Sheet } from '../engine/sheet.js';
import { task } from '../engine/task.js';
import { InputError } from '../model/errors.js';
import { type Cell, cellColumn, cellLabels } from './cell.js';
import { describe, type Labels } from './row.js';
import type { Sample } from './sample.js';

const RESAMPLES = exported(new URL('./work/resamples.js', import.meta.url));

/** One data set's results, over all its cells and replicates, are held in memory together. */
export const RESULTS_PER_DATASET_LIMIT = 20_000_000;

/** Every cell on every resample of one data set. `aggregate` or `replicateRows` sets it going. */
export interface Estimation extends Pick<Sample, 'labels' | 'units'> {
  readonly cells: readonly { readonly labels: Labels; readonly column: number }[];
  readonly sheet: Sheet;
}

/** Stage 5: applies the cells to each data set and each of its resamples. They may depend on the sample's `facts`. */
export function estimate<S extends Sample>(
  cells: readonly Cell[] | ((sample: S) => readonly Cell[]),
): OperatorFunction<S, Estimation> {
  const layouts = new WeakMap<readonly Cell[], Layout>();
  return map((sample) => {
    const wanted = typeof cells === 'function' ? cells(sample) : cells;
    if (!layouts.has(wanted)) layouts.set(wanted, layOut(wanted));
    const { columns, cells: placed } = layouts.get(wanted)!;
    const { labels, data, seed, units, replicates } = sample;
    if (columns.length * (replicates + 1) > RESULTS_PER_DATASET_LIMIT) {
      throw new InputError(
        `${columns.length} cells with ${replicates} replicates pass the limit of ${RESULTS_PER_DATASET_LIMIT} results ` +
          'for one data set. Use fewer of either.',
      );
    }
    const source: Sheet['source'] = task({
      stage: 'estimate',
      fn: RESAMPLES,
      params: seed,
      inputs: [data],
      stored: false,
    });
    return {
      labels,
      units,
      cells: placed,
      sheet: { title: describe(labels) || 'the log', source, rowCount: replicates + 1, columns },
    };
  });
}

interface Layout extends Pick<Estimation, 'cells'> {
  readonly columns: readonly Column[];
}

/** Cells that ask for the same computation share a column, and a cell given twice counts once. */
function layOut(wanted: readonly Cell[]): Layout {
  const columns: Column[] = [];
  const places = new Map<string, number>();
  const cells = new Map<string, Layout['cells'][number]>();
  for (const cell of wanted) {
    const column = cellColumn(cell);
    const key = `${column.fn.module} ${column.fn.name} ${column.params}`;
    if (!places.has(key)) places.set(key, columns.push(column) - 1);
    const placed = { labels: cellLabels(cell), column: places.get(key)! };
    cells.set(canonical(placed), placed);
  }
  return { cells: [...cells.values()], columns };
}
