import { flatGroup } from 'd3-array';

import type { Cache } from './cache/cache.js';
import type { Report } from './engine.js';
import type { Failure } from './failure.js';
import type { BatchResult, Job, JobOutcome } from './job.js';
import type { Scheduler } from './scheduler.js';
import { type Column, gather, Results, type Sheet } from './sheet.js';

/** These bound the size of a message. A cell takes a few bytes, and a column a few hundred. */
const BATCH_CELLS = 32_768;
const BATCH_COLUMNS = 2048;
/** Enough to halve a few batches down to the cells that kill their thread, but not to try every cell of a doomed sheet. */
const CRASH_LIMIT = 64;

export interface FillContext {
  readonly scheduler: Scheduler;
  readonly signal: AbortSignal;
  readonly report: Report;
  readonly cache?: Cache;
  execute(job: Job): Promise<JobOutcome>;
  /** Called whenever more cells are known. */
  progress(results: Results): void;
}

/** Loads the cells that are cached and computes the rest in batches. */
export async function fillSheet(sheet: Sheet, context: FillContext): Promise<void> {
  const { scheduler, signal, report, cache } = context;
  const { stage } = sheet.source;
  const batchSize = sheet.columns.length > BATCH_COLUMNS ? BATCH_COLUMNS : BATCH_CELLS;
  let results: Results;
  let crashes = 0;

  /** Runs one batch from the front of `cells`, and returns the work that remains. */
  async function advance(cells: Int32Array): Promise<Int32Array[]> {
    const batch = gather(sheet, cells.subarray(0, batchSize));
    const { value, error, crashed } = await context.execute({ task: sheet.source, batch });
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
    const columnOf = ([position]: [number, Failure]): Column => sheet.columns[cells[position] % sheet.columns.length];
    const causes = flatGroup(errors, columnOf, ([, { message }]) => message);
    for (const [{ title: setting }, cause, { length: count }] of causes) {
      report({ type: 'failed', stage, count, message: `${sheet.title}, ${setting}: ${cause}`, setting, cause });
    }
    context.progress(results);
  }

  async function finish(parts: readonly Int32Array[]): Promise<void> {
    await Promise.all(parts.map(async (cells) => finish(await scheduler.continue(() => advance(cells), signal))));
  }

  // The first batch runs alone, so that the others find the sheet's input stored rather than all making it.
  const rest = await scheduler.begin(async () => {
    results = new Results(sheet);
    cache?.loadCells(results);
    report({ type: 'cached', stage, count: results.done });
    context.progress(results);
    return results.done < results.size ? advance(results.missing()) : [];
  }, signal);
  await finish(rest);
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
