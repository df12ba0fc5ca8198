import type { Report } from './events.js';
import type { Failure } from './failure.js';
import { BATCH_MILLISECONDS, type BatchResult, type Job, type Outcome } from './job.js';
import type { Scheduler } from './scheduler.js';
import { gather, Results, type Sheet } from './sheet.js';

/** These bound the size of a message. A cell takes a few bytes, and a column a few hundred. */
const BATCH_CELLS = 32_768;
const BATCH_COLUMNS = 2048;
/** While workers stand idle a batch ends early, so that the rest can be split among them. */
const HURRIED_MILLISECONDS = 20;
/** Enough to halve a few batches down to the cells that kill their thread, but not to try every cell of a doomed sheet. */
const CRASH_LIMIT = 64;

export interface FillContext {
  readonly scheduler: Scheduler;
  readonly signal: AbortSignal;
  readonly report: Report;
  execute(job: Job): Promise<Outcome>;
  load(results: Results): void;
  save(results: Results, cells: Int32Array): void;
  /** Called whenever more cells are known. */
  progress(results: Results): void;
}

/** Loads the cells that are cached and computes the rest in batches. */
export async function fillSheet(sheet: Sheet, context: FillContext): Promise<void> {
  const { scheduler, signal, report } = context;
  const { stage } = sheet.source;
  const batchSize = sheet.columns.length > BATCH_COLUMNS ? BATCH_COLUMNS : BATCH_CELLS;
  let results: Results;
  let crashes = 0;

  /** Runs one batch from the front of `cells`, and returns the work that remains. */
  async function advance(cells: Int32Array): Promise<Int32Array[]> {
    const milliseconds = scheduler.idle > 0 ? HURRIED_MILLISECONDS : BATCH_MILLISECONDS;
    const batch = { ...gather(sheet, cells.subarray(0, batchSize)), milliseconds };
    const { value, error, crashed } = await context.execute({ task: sheet.source, batch });
    if (crashed && cells.length > 1 && ++crashes <= CRASH_LIMIT) return split(cells, 2, sheet.columns.length);
    const result = error === undefined ? (value as BatchResult) : allFailed(cells.length, error);
    settle(cells.subarray(0, result.count), result);
    return split(cells.subarray(result.count), 1 + scheduler.idle, sheet.columns.length);
  }

  function settle(cells: Int32Array, { values, errors }: BatchResult): void {
    results.record(cells, values);
    for (const [position, failure] of errors) results.errors.set(cells[position], failure);
    context.save(results, cells);
    report({ type: 'computed', stage, count: cells.length - errors.size });
    for (const [message, count] of failures(sheet, cells, errors)) report({ type: 'failed', stage, count, message });
    context.progress(results);
  }

  async function finish(parts: readonly Int32Array[]): Promise<void> {
    await Promise.all(parts.map(async (cells) => finish(await scheduler.continue(() => advance(cells), signal))));
  }

  // The first batch runs alone, so that the others find the sheet's input stored rather than all making it.
  const rest = await scheduler.begin(async () => {
    results = new Results(sheet);
    context.load(results);
    report({ type: 'cached', stage, count: results.done });
    context.progress(results);
    return results.done < results.size ? advance(results.missing()) : [];
  }, signal);
  await finish(rest);
}

function allFailed(count: number, error: Failure): BatchResult {
  return { count, values: new Map(), errors: new Map(Array.from({ length: count }, (_, at) => [at, error])) };
}

/** Nearly equal parts. They meet between rows where rows are short enough, so that no row is prepared twice. */
function split(cells: Int32Array, count: number, rowLength: number): Int32Array[] {
  const size = Math.ceil(cells.length / count);
  const rowAt = (position: number): number => Math.floor(cells[position] / rowLength);
  const parts: Int32Array[] = [];
  for (let from = 0, to = 0; from < cells.length; from = to) {
    to = from + size;
    while (size >= rowLength && to < cells.length && rowAt(to) === rowAt(to - 1)) to++;
    parts.push(cells.subarray(from, to));
  }
  return parts;
}

/** One message for each cause, naming the first cell that it struck. */
function failures({ title, columns }: Sheet, cells: Int32Array, errors: BatchResult['errors']): Map<string, number> {
  const messages = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const [position, { message: cause }] of errors) {
    const column = columns[cells[position] % columns.length];
    if (!messages.has(cause)) messages.set(cause, `${title}, ${column.title}: ${cause}`);
    const message = messages.get(cause)!;
    counts.set(message, (counts.get(message) ?? 0) + 1);
  }
  return counts;
}
