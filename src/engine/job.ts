import type { Failure } from './failure.js';
import type { Cells, RowSource, Values } from './sheet.js';
import { type Call, modulesOf } from './task.js';

/** What an executor is handed: a task whose value is wanted, or some cells of the sheet that has it as its source. */
export type Job =
  { readonly task: Call; readonly batch?: undefined } | { readonly task: Call<RowSource>; readonly batch: Cells };

export interface BatchResult {
  /** How many of the batch's cells, from its first, were attempted. Values and errors are by position among them. */
  readonly count: number;
  readonly values: Values;
  readonly errors: ReadonlyMap<number, Failure>;
}

export interface JobOutcome {
  /** The task's value, or a `BatchResult`. */
  readonly value?: unknown;
  /** Why the task, or one upstream of it, has no value. */
  readonly error?: Failure;
  /** Set when the thread died, which any one of a batch's cells may have caused. */
  readonly crashed?: boolean;
  /** The stage of each upstream task that had to be computed on the way. */
  readonly computed: readonly string[];
}

/** Where jobs run: this thread, a pool of threads or a queue of machines. */
export interface Executor {
  /** How many jobs to keep in flight. It may change at any time. */
  readonly concurrency: number;
  /** Rejects only when no work can go on, or on `signal`. */
  execute(job: Job, signal: AbortSignal): Promise<JobOutcome>;
  close(): Promise<void>;
}

/**
 * Cells cost microseconds or minutes, so a batch ends with the row during which this passes. It is long enough to hide
 * a job's overhead, and short enough that an interruption loses little.
 */
export const BATCH_MILLISECONDS = 200;

export function modulesOfJob({ task, batch }: Job): string[] {
  return [...new Set([...modulesOf(task), ...(batch?.columns ?? []).map(({ fn }) => fn.module)])];
}
