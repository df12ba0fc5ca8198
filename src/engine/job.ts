import type { Failure } from './failure.js';
import type { Batch, Results } from './sheet.js';
import { type Call, modulesOf, type TaskCache } from './task.js';

/** What an executor is handed: a task whose value is wanted, or a batch of the sheet that has it as its source. */
export interface Job {
  readonly task: Call;
  readonly batch?: Batch;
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

/** Where jobs go: the calling thread, a pool of threads, or a queue of machines. */
export interface Executor {
  /** How many jobs to keep in flight. It may change at any time. */
  readonly concurrency: number;
  /** Rejects only when no work can go on, or on `signal`. */
  execute(job: Job, signal: AbortSignal): Promise<JobOutcome>;
  close(): Promise<void>;
}

/** Where finished work is kept. */
export interface ResultCache extends TaskCache {
  /** Records in `results` every cell that is kept. */
  loadCells(results: Results): void;
  saveCells(results: Results, cells: Int32Array): void;
}

/** What an engine reports. A count is of tasks, or of a sheet's cells. */
export type EngineEvent =
  | { readonly type: 'planned'; readonly stage: string; readonly count: number; readonly mayGrow?: boolean }
  | { readonly type: 'cached' | 'computed'; readonly stage: string; readonly count: number }
  | FailedEvent
  | { readonly type: 'notice'; readonly message: string };

export interface FailedEvent {
  readonly type: 'failed';
  readonly stage: string;
  readonly count: number;
  /** Where it struck, and why. */
  readonly message: string;
  /** For cells, two parts of the message: their estimator with its parameters, and why they failed. */
  readonly setting?: string;
  readonly cause?: string;
}

export function modulesOfJob({ task, batch }: Job): string[] {
  return [...new Set([...modulesOf(task), ...(batch?.columns ?? []).map(({ fn }) => fn.module)])];
}
