import type { OperatorFunction } from 'rxjs';

import { errorOf } from '../engine/failure.js';
import type { Results } from '../engine/sheet.js';
import { collect, numbersAt } from './collect.js';
import type { Estimation } from './estimate.js';
import type { Row } from './row.js';
import type { Snapshot } from './snapshot.js';

/**
 * In place of `aggregate`: a row for every data set, cell and replicate, in that order. Replicate 0 is the data. With
 * `strict`, a failed cell is not a row with an `error` but fails the stream, as an `InputError` if it threw one.
 */
export function replicateRows({ strict = false } = {}): OperatorFunction<Estimation, Snapshot<Row[]>> {
  return collect((estimation, results) => rowsOf(estimation, results, strict));
}

function rowsOf({ labels, cells, sheet }: Estimation, results: Results, strict: boolean): Row[] {
  const rows: Row[] = [];
  for (const { labels: own, column } of cells) {
    const shared = { ...labels, ...own, replicate: 0 };
    for (let replicate = 0; replicate < sheet.rowCount; replicate++) {
      const cell = replicate * sheet.columns.length + column;
      if (!results.settled[cell]) continue;
      const failure = results.errors.get(cell);
      if (failure && strict) throw errorOf(failure);
      rows.push(
        Object.assign(
          { ...shared, replicate },
          failure ? { error: failure.message } : numbersAt(results, cell, shared),
        ),
      );
    }
  }
  return rows;
}
