import {
  concat,
  connect,
  defer,
  EMPTY,
  map,
  merge,
  mergeMap,
  type Observable,
  of,
  type OperatorFunction,
  tap,
} from 'rxjs';

import { withEngine } from '../engine/context.js';
import type { Engine } from '../engine/engine.js';
import { errorOf } from '../engine/failure.js';
import type { Column, Results } from '../engine/sheet.js';
import { workIn } from '../engine/task.js';
import { InputError } from '../model/errors.js';
import { perObject } from '../model/memo.js';
import { DATA_ALONE, type ReplicateRange } from './bootstrap.js';
import { type Cell, type Layout, layOut } from './cell.js';
import type { Dataset } from './dataset.js';
import { describe } from './row.js';
import { SCORES_SERVE } from './work/hidden-numbers.js';

const replicates = workIn<typeof import('./work/replicates.js')>(new URL('./work/replicates.js', import.meta.url), {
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
    withEngine((engine) => {
      const works = new WeakMap<Dataset['data'], DatasetWork>();
      let index = 0;
      const plan = (dataset: Ranged<D>): DatasetWork[] => {
        const { range = DATA_ALONE, data } = dataset;
        if (range.first === 0) {
          const layout = layoutOf(typeof cells === 'function' ? cells(dataset) : cells);
          works.set(data, new DatasetWork(engine, dataset, layout, index++));
        }
        works.get(data)!.add(range);
        return range.first > 0 || !range.hasInterval ? [works.get(data)!] : [];
      };
      return ranges.pipe(
        mergeMap(plan),
        // Plans go out at once, so that progress knows its total while most data sets still wait.
        connect((planned) =>
          merge(planned.pipe(map((work) => work.state)), planned.pipe(mergeMap((work) => work.results(), OFFERED))),
        ),
        tap((estimation) => strict && requireNoFailure(estimation)),
      );
    });
}

/** One data set's ranges. They are run in turn, since the data's own results say which cells need resamples. */
class DatasetWork {
  state: Estimation;
  private readonly ranges: ReplicateRange[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly dataset: Dataset,
    private readonly layout: Layout,
    index: number,
  ) {
    const { labels, units } = dataset;
    this.state = { labels, units, index, cells: layout.cells, expected: 0, isComplete: false };
  }

  add(range: ReplicateRange): void {
    const width = this.layout.plain.length;
    if (width * (range.first + range.count) > RESULTS_PER_DATASET_LIMIT) {
      throw new InputError(
        `${width} cells with ${range.count} replicates pass the limit of ${RESULTS_PER_DATASET_LIMIT} results ` +
          'for one data set. Use fewer of either.',
      );
    }
    this.ranges.push(range);
    if (!range.onlyIfNeeded) this.expect(width * range.count);
  }

  results(): Observable<Estimation> {
    const [data, resamples] = this.ranges;
    return concat(
      this.fill(data, data.hasInterval ? this.layout.scored() : this.layout.plain, (results) => ({ data: results })),
      defer(() => (resamples ? this.resample(resamples) : EMPTY)),
      defer(() => of({ ...this.state, isComplete: true })),
    );
  }

  private resample(range: ReplicateRange): Observable<Estimation> {
    const { values, errors } = this.state.data!;
    const isNeeded = (column: number): boolean => values.get(SCORES_SERVE)?.[column] !== 1 && !errors.has(column);
    const columns = [...this.layout.plain.keys()].filter((column) => !range.onlyIfNeeded || isNeeded(column));
    if (columns.length === 0) return EMPTY;
    if (range.onlyIfNeeded) this.expect(columns.length * range.count);
    const columnOf = new Map(columns.map((column, place) => [column, place]));
    const chosen = columns.map((column) => this.layout.plain[column]);
    return this.fill(range, chosen, (results) => ({ resamples: { results, columnOf } }));
  }

  private fill(
    { first, count }: ReplicateRange,
    columns: readonly Column[],
    place: (results: Results) => Partial<Estimation>,
  ): Observable<Estimation> {
    const { labels, seed, data } = this.dataset;
    const title = describe(labels) || 'the log';
    return this.engine
      .fill({ title, source: replicates(seed, data), firstRow: first, rowCount: count, columns })
      .pipe(map((results) => (this.state = { ...this.state, ...place(results) })));
  }

  private expect(count: number): void {
    this.state = { ...this.state, expected: this.state.expected + count };
    this.engine.events.next({ type: 'planned', stage: 'estimate', count });
  }
}

function requireNoFailure({ data, resamples }: Estimation): void {
  for (const results of [data, resamples?.results]) {
    for (const failure of results?.errors.values() ?? []) throw errorOf(failure);
  }
}
