import type { Observable, OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { type Engine, withEngine } from '../engine/engine.js';
import { errorOf } from '../engine/failure.js';
import type { Results, SheetColumn } from '../engine/sheet.js';
import { workIn } from '../engine/task.js';
import { InputError } from '../model/errors.js';
import { perObject } from '../model/memo.js';
import { DATA_ALONE, type ReplicateRange } from './bootstrap.js';
import { type Cell, type Layout, layOut, withScores } from './cell.js';
import type { Dataset } from './dataset.js';
import { describe } from './row.js';
import { SCORES_SERVE } from './work/flat-names.js';

const replicates = workIn('stages/work/replicates.js', () => import('./work/replicates.js'), {
  stage: 'estimate',
  stored: false,
});

/** One data set's results, over all its cells and replicates, are held in memory together. */
export const RESULTS_PER_DATASET_LIMIT = 20_000_000;
/** Data sets offered to the engine at once: more than any executor has places for. The rest wait as descriptions. */
const OFFERED = 2048;

/** What is known so far of every cell on one data set. */
export interface Estimation extends Pick<Dataset, 'labels' | 'units'> {
  /** The data set's place in the stream. */
  readonly index: number;
  readonly cells: Layout['cells'];
  /** The cells that will be computed, counting each replicate. */
  readonly expected: number;
  /** The data's own results have yet to say which cells need resamples. */
  readonly mayGrow: boolean;
  /** A column for each of `cells`, on the data. */
  readonly data?: Results;
  /** On the resamples. `columnOf` leads from a column of `data` to its own here, if it has one. */
  readonly resamples?: { readonly results: Results; readonly columnOf: ReadonlyMap<number, number> };
  readonly isComplete: boolean;
}

export interface EstimateOptions {
  /** A failed cell fails the stream, as an `InputError` if it threw one. Otherwise it is a row with an `error`. */
  readonly strict?: boolean;
}

type Ranged<D> = D & { readonly range?: ReplicateRange };

/** Stage 5: runs the cells on each range of replicates, and emits a data set's results whenever more are known. */
export function estimate<D extends Dataset>(
  cells: readonly Cell[] | ((dataset: D) => readonly Cell[]),
  { strict }: EstimateOptions = {},
): OperatorFunction<Ranged<D>, Estimation> {
  const layoutOf = perObject(layOut);
  return (ranges) =>
    withEngine((engine) =>
      ranges.pipe(
        // The data's own results say which cells need resamples, so the two ranges are planned as one.
        rx.filter(({ range }) => !range?.resamplesFollow),
        rx.map((last, index) => plan(engine, last, layoutOf(typeof cells === 'function' ? cells(last) : cells), index)),
        // Plans go out at once, so that progress knows its total while most data sets still wait.
        rx.connect((plans) =>
          rx.merge(
            plans.pipe(rx.map(({ planned }) => planned)),
            plans.pipe(rx.mergeMap(({ work }) => work(), OFFERED)),
          ),
        ),
        rx.tap((estimation) => strict && requireNoFailure(estimation)),
      ),
    );
}

/** One data set before any work, and the work: its cells on the data, and then on `range` if that is of resamples. */
function plan(
  engine: Engine,
  { labels, units, seed, data, range = DATA_ALONE }: Ranged<Dataset>,
  { cells, columns }: Layout,
  index: number,
): { planned: Estimation; work: () => Observable<Estimation> } {
  const resampleCount = range.first > 0 ? range.count : 0;
  if (columns.length * (1 + resampleCount) > RESULTS_PER_DATASET_LIMIT) {
    throw new InputError(
      `${columns.length} cells with ${resampleCount} replicates pass the limit of ${RESULTS_PER_DATASET_LIMIT} ` +
        'results for one data set. Use fewer of either.',
    );
  }
  let state: Estimation = {
    labels,
    units,
    index,
    cells,
    expected: 0,
    mayGrow: range.onlyIfNeeded === true,
    isComplete: false,
  };
  const update = (change: Partial<Estimation>): Estimation => (state = { ...state, ...change });

  function expect(count: number): void {
    update({ expected: state.expected + count });
    engine.events.next({ type: 'planned', stage: 'estimate', count, ...(state.mayGrow && { mayGrow: true }) });
  }

  function fill({ first, count }: ReplicateRange, chosen: readonly SheetColumn[]): Observable<Results> {
    const title = describe(labels) || 'the log';
    return engine.fill({ title, source: replicates(seed, data), firstRow: first, rowCount: count, columns: chosen });
  }

  function resample(): Observable<Estimation> {
    const { values, errors } = state.data!;
    const isNeeded = (column: number): boolean => values.get(SCORES_SERVE)?.[column] !== 1 && !errors.has(column);
    const needed = [...columns.keys()].filter((column) => !range.onlyIfNeeded || isNeeded(column));
    update({ mayGrow: false });
    if (needed.length * resampleCount === 0) return rx.EMPTY;
    if (range.onlyIfNeeded) expect(needed.length * resampleCount);
    const columnOf = new Map(needed.map((column, place) => [column, place]));
    const chosen = needed.map((column) => columns[column]);
    // The new total goes out at once, since these resamples wait behind every other data set.
    return fill(range, chosen).pipe(
      rx.map((results) => update({ resamples: { results, columnOf } })),
      rx.startWith(state),
    );
  }

  expect(columns.length * (range.onlyIfNeeded ? 1 : 1 + resampleCount));
  const work = (): Observable<Estimation> =>
    rx.concat(
      fill(DATA_ALONE, resampleCount > 0 ? withScores(columns) : columns).pipe(
        rx.map((results) => update({ data: results })),
      ),
      rx.defer(resample),
      rx.defer(() => rx.of(update({ isComplete: true }))),
    );
  return { planned: state, work };
}

function requireNoFailure({ data, resamples }: Estimation): void {
  for (const results of [data, resamples?.results]) {
    for (const failure of results?.errors.values() ?? []) throw errorOf(failure);
  }
}
