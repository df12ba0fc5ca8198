import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

import { canonical } from './canonical.js';
import { type FunctionRef, moduleId, ownExport } from './modules.js';

/** A recipe for a value: small, plain data that any worker can evaluate. Making one computes nothing. */
export type Task<T = unknown> = Call<T> | Given<T>;

export interface Call<T = unknown> {
  /** Hashes the stage, function name, parameters and inputs. With the hash of the code, it is the cache key. */
  readonly id: string;
  readonly stage: string;
  readonly fn: FunctionRef;
  readonly params: string;
  readonly inputs: readonly Task[];
  readonly stored: boolean;
  /** Never set: it only carries the type of the result. */
  readonly result?: T;
}

export interface Given<T = unknown> {
  readonly id: string;
  readonly value: T;
}

export interface TaskDefinition {
  /** The name under which progress and `status` count this work. */
  readonly stage: string;
  /** Called as `fn(params, ...values of inputs)`. It must be deterministic, and may be async. */
  readonly fn: FunctionRef;
  readonly params?: unknown;
  readonly inputs?: readonly Task[];
  /** False for a value that is cheaper to make than to load, or that is not plain data. */
  readonly stored?: boolean;
}

export function task<T>({ stage, fn, params = null, inputs = [], stored = true }: TaskDefinition): Call<T> {
  const text = canonical(params);
  const parts = [stage, moduleId(fn.module), fn.name, text, ...inputs.map((input) => input.id)];
  const id = bytesToHex(sha256(utf8ToBytes(parts.map((part) => `${part.length}:${part}`).join('')))).slice(0, 32);
  return { id, stage, fn, params: text, inputs, stored };
}

type Tasks<Values> = { readonly [Index in keyof Values]: Task<Values[Index]> };

/**
 * Makes tasks of the default export of one of the package's modules, typed by that module without loading it:
 * `workIn('stages/work/facts.js', () => import('./work/facts.js'), { stage })`.
 */
export function workIn<Module extends { default: (...args: never[]) => unknown }>(
  path: string,
  load: () => Promise<Module>,
  options: Pick<TaskDefinition, 'stage' | 'stored'>,
): Module['default'] extends (params: infer Params, ...inputs: infer Inputs) => infer Result
  ? (params: Params, ...inputs: Tasks<Inputs>) => Call<Awaited<Result>>
  : never {
  const fn = ownExport(path, async () => (await load()).default);
  return ((params: unknown, ...inputs: Task[]) => task({ ...options, fn, params, inputs })) as never;
}

let givenCount = 0;

/** A value already in memory, such as a user's log. Neither it nor any result made from it is stored or queued. */
export function given<T>(value: T): Given<T> {
  return { id: `given-${++givenCount}`, value };
}

export function isGiven<T>(task: Task<T>): task is Given<T> {
  return 'value' in task;
}

export function isPrivate(task: Task): boolean {
  return isGiven(task) || task.inputs.some(isPrivate);
}

/** The task's call and every call upstream of it. */
export function callsIn(task: Task): Call[] {
  return isGiven(task) ? [] : [task, ...task.inputs.flatMap(callsIn)];
}

export function modulesOf(task: Task): string[] {
  return [...new Set(callsIn(task).map(({ fn }) => fn.module))];
}

export interface TaskCache {
  load(task: Call): { readonly value: unknown } | undefined;
  save(task: Call, value: unknown): void;
}

/** The task's value from the cache, or else from `compute`, and which of the two it was. */
export async function loadOrCompute(
  task: Call,
  cache: TaskCache | undefined,
  compute: () => Promise<unknown>,
): Promise<{ value: unknown; origin: 'cached' | 'computed' }> {
  const entry = cache?.load(task);
  if (entry) return { value: entry.value, origin: 'cached' };
  const value = await compute();
  cache?.save(task, value);
  return { value, origin: 'computed' };
}
