import { type Failure, failureOf, FatalError, preview } from './failure.js';
import type { Executor, Job, JobOutcome } from './job.js';
import { loadExport } from './modules.js';
import { type Batch, type BatchResult, type NamedNumbers, type RowSource, type Values, valuesNamed } from './sheet.js';
import { type Call, isGiven, loadOrCompute, modulesOf, type Task, type TaskCache } from './task.js';

/** Enough for a data set and what it came from. A data set can be large, so no more. */
const RECENT_INPUTS = 6;
/**
 * Cells cost microseconds or minutes, so a batch ends with the row during which this passes. It is long enough to hide
 * a job's overhead, and short enough that an interruption loses little.
 */
export const BATCH_MILLISECONDS = 200;
/** A batch that stops within a row leaves it to be prepared again, so it first works this many times as long on it. */
const WORK_PER_PREPARATION = 10;

/** Runs one cell, and may fail it for more than what it throws. */
export type CellGuard = (compute: () => unknown) => Promise<unknown>;

/** Evaluates jobs in this thread, taking each input from memory, from the cache or else from its recipe. */
export class ThisThread implements Executor {
  readonly concurrency = 1;
  guard?: CellGuard;
  private readonly recent = new Map<string, Promise<unknown>>();

  constructor(private readonly cache?: TaskCache) {}

  async execute({ task, batch }: Job): Promise<JobOutcome> {
    const computed: string[] = [];
    try {
      const value = await this.call(task, computed);
      return { value: batch ? await computeBatch(value as RowSource, batch, this.guard) : value, computed };
    } catch (error) {
      if (error instanceof FatalError) throw error;
      return { error: failureOf(error), computed };
    }
  }

  async close(): Promise<void> {
    this.recent.clear();
  }

  private async call({ fn, params, inputs }: Call, computed: string[]): Promise<unknown> {
    const values: unknown[] = [];
    for (const input of inputs) values.push(await this.input(input, computed));
    return ((await loadExport(fn)) as (...args: unknown[]) => unknown)(JSON.parse(params), ...values);
  }

  private input(task: Task, computed: string[]): unknown {
    // Two of the user's modules may share a file name, and so their tasks an id.
    const key = [task.id, ...modulesOf(task)].join(' ');
    const input = this.recent.get(key) ?? this.obtain(task, computed);
    this.recent.delete(key);
    this.recent.set(key, input);
    if (this.recent.size > RECENT_INPUTS) this.recent.delete(this.recent.keys().next().value!);
    input.catch(() => this.recent.delete(key));
    return input;
  }

  private async obtain(task: Task, computed: string[]): Promise<unknown> {
    // Each job brings a thread a new copy. Only the first is kept, so that what is derived from it is derived once.
    if (isGiven(task)) return task.value;
    const { value, origin } = await loadOrCompute(task, this.cache, () => this.call(task, computed));
    if (origin === 'computed') computed.push(task.stage);
    return value;
  }
}

async function computeBatch(source: RowSource, batch: Batch, guard?: CellGuard): Promise<BatchResult> {
  const size = batch.row.length;
  // A module that cannot load fails only its own columns.
  const exports = await Promise.allSettled(batch.columns.map(({ fn }) => loadExport(fn)));
  const params: never[] = Array.from({ length: batch.columns.length });
  const values: Values = new Map();
  const errors = new Map<number, Failure>();
  const start = performance.now();
  let prepared: { row: number; compute: ReturnType<RowSource>; limit: number } | undefined;
  let count = 0;
  for (; count < size; count++) {
    const row = batch.row[count];
    const column = batch.column[count];
    const now = performance.now();
    if (count > 0 && now - start > (row === prepared?.row ? prepared.limit : BATCH_MILLISECONDS)) break;
    try {
      if (row !== prepared?.row) {
        prepared = {
          row,
          compute: source(row),
          limit: 2 * BATCH_MILLISECONDS + WORK_PER_PREPARATION * (performance.now() - now),
        };
      }
      params[column] ??= JSON.parse(batch.columns[column].params, (_, value) => Object.freeze(value)) as never;
      const loaded = exports[column];
      if (loaded.status === 'rejected') throw loaded.reason;
      const compute = (): unknown => prepared!.compute(loaded.value as never, params[column]);
      const returned = guard ? guard(compute) : compute();
      const numbers = namedNumbers(returned instanceof Promise ? await returned : returned);
      for (const name in numbers) valuesNamed(values, name, size)[count] = numbers[name] ?? NaN;
    } catch (error) {
      errors.set(count, failureOf(error));
    }
  }
  for (const [name, named] of values) values.set(name, named.slice(0, count));
  return { count, values, errors };
}

function namedNumbers(returned: unknown): NamedNumbers {
  if (typeof returned !== 'object' || returned?.constructor !== Object) {
    throw new Error(`it returned ${preview(returned)}; return named numbers, such as { lower: 0.5 }`);
  }
  for (const name in returned) {
    const value = (returned as Record<string, unknown>)[name];
    if (value !== undefined && (typeof value !== 'number' || Number.isNaN(value))) {
      throw new Error(`it returned ${preview(value)} as "${name}"; return only numbers`);
    }
  }
  return returned as NamedNumbers;
}
