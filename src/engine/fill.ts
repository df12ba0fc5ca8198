import { flatGroup } from 'd3-array';
import type { Observable } from 'rxjs';
import * as rx from 'rxjs';

import type { Failure } from './failure.js';
import type { EngineEvent, Executor, ResultCache } from './job.js';
import type { Scheduler } from './scheduler.js';
import { batchOf, type BatchResult, Results, type Sheet } from './sheet.js';

/** These bound the size of a message. A cell takes a few bytes, and a column a few hundred. */
const BATCH_CELLS = 32_768;
const BATCH_COLUMNS = 2048;
/** Enough to halve a few batches down to the cells that kill their thread, but not to try every cell of a doomed sheet. */
const CRASH_LIMIT = 64;

interface FillContext {
  readonly scheduler: Scheduler;
  readonly cache?: ResultCache;
  readonly execute: Executor['execute'];
  readonly report: (event: EngineEvent) => void;
}

/** Loads the cells that are cached and computes the rest in batches. Each step gives the parts that remain. */
export function fillSheet(sheet: Sheet, { scheduler, cache, execute, report }: FillContext): Observable<Results> {
  const { source, columns } = sheet;
  const { stage } = source;
  const batchSize = columns.length > BATCH_COLUMNS ? BATCH_COLUMNS : BATCH_CELLS;
  let results: Results;
  let crashes = 0;

  function load(): Int32Array[] {
    results = new Results(sheet);
    cache?.loadCells(results);
    report({ type: 'cached', stage, count: results.done });
    // The first batch goes alone, so that the others find the sheet's input stored rather than all making it.
    return split(results.missing(), 1);
  }

  async function advance(cells: Int32Array, signal: AbortSignal): Promise<Int32Array[]> {
    const batch = batchOf(sheet, cells.subarray(0, batchSize));
    const { value, error, crashed } = await execute({ task: source, batch }, signal);
    if (crashed && cells.length > 1 && ++crashes <= CRASH_LIMIT) return split(cells, 2);
    const result = error === undefined ? (value as BatchResult) : allFailed(cells.length, error);
    settle(cells.subarray(0, result.count), result);
    return split(cells.subarray(result.count), 1 + scheduler.idle);
  }

  function settle(cells: Int32Array, { values, errors }: BatchResult): void {
    results.record(cells, values);
    for (const [position, failure] of errors) results.errors.set(cells[position], failure);
    cache?.saveCells(results, cells);
    report({ type: 'computed', stage, count: cells.length - errors.size });
    const settingOf = ([position]: [number, Failure]): string => columns[cells[position] % columns.length].title;
    for (const [setting, cause, { length: count }] of flatGroup(errors, settingOf, ([, { message }]) => message)) {
      report({ type: 'failed', stage, count, message: `${sheet.title}, ${setting}: ${cause}`, setting, cause });
    }
  }

  const advanced = (cells: Int32Array): Observable<Int32Array[]> =>
    scheduler.schedule('continuing', (signal) => advance(cells, signal));
  return scheduler.schedule('beginning', load).pipe(
    rx.expand((parts) => rx.merge(...parts.map(advanced))),
    rx.map(() => results),
  );
}

function allFailed(count: number, error: Failure): BatchResult {
  return { count, values: new Map(), errors: new Map(Array.from({ length: count }, (_, at) => [at, error])) };
}

/** At most `count` nearly equal parts. */
function split(cells: Int32Array, count: number): Int32Array[] {
  const size = Math.ceil(cells.length / count);
  const parts: Int32Array[] = [];
  for (let from = 0; from < cells.length; from += size) parts.push(cells.subarray(from, from + size));
  return parts;
}
