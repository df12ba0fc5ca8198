import { concat, defer, map, mergeMap, type OperatorFunction, of, repeat, sample, tap, timer } from 'rxjs';

import { withEngine } from '../engine/context.js';
import type { Results } from '../engine/sheet.js';
import { InputError } from '../model/errors.js';
import type { Estimation } from './estimate.js';
import type { Labels, Row } from './row.js';
import type { Snapshot } from './snapshot.js';

/** Data sets offered to the engine at once: more than any executor has places for. The rest wait as descriptors. */
const OFFERED = 2048;
const PARTIAL_EVERY_MILLISECONDS = 250;
/** Partial results take at most about one part in this many of the time, however large the table grows. */
const PARTIAL_SHARE = 50;

type RowsOf = (estimation: Estimation, results: Results) => Row[];

/**
 * Runs estimations and emits their rows so far, in the order of the stream whatever order they finish in. A data set's
 * results are dropped as soon as they have become rows.
 */
export function collect(rowsOf: RowsOf, reduce = (rows: Row[]) => rows): OperatorFunction<Estimation, Snapshot<Row[]>> {
  return (estimations) =>
    withEngine((engine) => {
      const parts: (Row[] | (() => Row[]))[] = [];
      const counts = { done: 0, expected: 0, failed: 0 };
      let pause = PARTIAL_EVERY_MILLISECONDS;

      function snapshot(final: boolean): Snapshot<Row[]> {
        const start = performance.now();
        const rows = reduce(parts.flatMap((part) => (typeof part === 'function' ? part() : part)));
        pause = Math.max(PARTIAL_EVERY_MILLISECONDS, PARTIAL_SHARE * (performance.now() - start));
        return { rows, ...counts, final };
      }

      const progress = estimations.pipe(
        tap(({ sheet }) => {
          const count = sheet.rowCount * sheet.columns.length;
          parts.push([]);
          counts.expected += count;
          engine.events.next({ type: 'planned', stage: sheet.source.stage, count });
        }),
        mergeMap((estimation, index) => {
          const counted = { done: 0, failed: 0 };
          return engine.fill(estimation.sheet).pipe(
            map((results) => {
              counts.done += results.done - counted.done;
              counts.failed += results.errors.size - counted.failed;
              counted.done = results.done;
              counted.failed = results.errors.size;
              const rows = (): Row[] => rowsOf(estimation, results);
              parts[index] = results.done === results.size ? rows() : rows;
            }),
          );
        }, OFFERED),
      );
      const partials = progress.pipe(
        sample(defer(() => timer(pause)).pipe(repeat())),
        map(() => snapshot(false)),
      );
      return concat(
        partials,
        defer(() => of(snapshot(true))),
      );
    });
}

/** What one cell returned. Its names may not be among `labels`, whose values they would replace in the row. */
export function numbersAt({ values }: Results, cell: number, labels: Labels): Record<string, number> {
  const numbers: Record<string, number> = {};
  for (const [name, all] of values) {
    if (Number.isNaN(all[cell])) continue;
    if (Object.hasOwn(labels, name)) {
      throw new InputError(
        `The estimator ${labels.estimator} returns "${name}", which is already a column. Rename it.`,
      );
    }
    numbers[name] = all[cell];
  }
  return numbers;
}
