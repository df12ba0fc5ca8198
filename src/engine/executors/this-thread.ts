import type { Cache } from '../cache/cache.js';
import { FatalError, failureOf } from '../failure.js';
import type { Job, JobOutcome } from '../job.js';
import { loadExport } from '../modules.js';
import type { RowSource } from '../sheet.js';
import { type Call, isGiven, loadOrCompute, localKey, type Task } from '../task.js';
import { computeBatch } from './compute-batch.js';

/** Enough for a data set and what it came from. A data set can be large, so no more. */
const REMEMBERED = 6;

/** Evaluates jobs in this thread, taking each input from memory, from the cache or else from its recipe. */
export class ThisThread {
  private readonly recent = new Map<string, Promise<unknown>>();

  constructor(private readonly cache?: Cache) {}

  async execute({ task, batch }: Job): Promise<JobOutcome> {
    const computed: string[] = [];
    try {
      const value = await this.call(task, computed);
      return { value: batch ? await computeBatch(value as RowSource, batch) : value, computed };
    } catch (error) {
      if (error instanceof FatalError) throw error;
      return { error: failureOf(error), computed };
    }
  }

  private async call({ fn, params, inputs }: Call, computed: string[]): Promise<unknown> {
    const values: unknown[] = [];
    for (const input of inputs) values.push(await this.input(input, computed));
    return ((await loadExport(fn)) as (...args: unknown[]) => unknown)(JSON.parse(params), ...values);
  }

  private input(task: Task, computed: string[]): unknown {
    const key = localKey(task);
    const input = this.recent.get(key) ?? this.obtain(task, computed);
    this.recent.delete(key);
    this.recent.set(key, input);
    if (this.recent.size > REMEMBERED) this.recent.delete(this.recent.keys().next().value!);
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
