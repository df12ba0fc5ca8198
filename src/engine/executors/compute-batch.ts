import { inspect } from 'node:util';

import { type Failure, failureOf } from '../failure.js';
import { BATCH_MILLISECONDS, type BatchResult } from '../job.js';
import { loadExport } from '../modules.js';
import { type Cells, type Column, type NamedNumbers, type RowSource, type Values, valuesNamed } from '../sheet.js';

/** A batch that stops within a row leaves it to be prepared again, so it first works this many times as long on it. */
const WORK_PER_PREPARATION = 10;

export async function computeBatch(source: RowSource, batch: Cells): Promise<BatchResult> {
  const { columns } = batch;
  const size = batch.row.length;
  const exports = await loadColumns(columns);
  const params: never[] = Array.from({ length: columns.length });
  const values: Values = new Map();
  const errors = new Map<number, Failure>();
  const start = performance.now();
  let preparedRow = -1;
  let limitWithinRow = 0;
  let compute!: ReturnType<RowSource>;
  let count = 0;
  for (; count < size; count++) {
    const row = batch.row[count];
    const column = batch.column[count];
    const now = performance.now();
    if (count > 0 && now - start > (row === preparedRow ? limitWithinRow : BATCH_MILLISECONDS)) break;
    try {
      if (row !== preparedRow) {
        compute = source(row);
        preparedRow = row;
        limitWithinRow = 2 * BATCH_MILLISECONDS + WORK_PER_PREPARATION * (performance.now() - now);
      }
      params[column] ??= JSON.parse(columns[column].params, (_, value) => Object.freeze(value)) as never;
      const loaded = exports[column];
      if (loaded.status === 'rejected') throw loaded.reason;
      const returned = compute(loaded.value as never, params[column]);
      const numbers = namedNumbers(returned instanceof Promise ? await returned : returned);
      for (const name in numbers) valuesNamed(values, name, size)[count] = numbers[name] ?? NaN;
    } catch (error) {
      errors.set(count, failureOf(error));
    }
  }
  for (const [name, named] of values) values.set(name, named.slice(0, count));
  return { count, values, errors };
}

/** A module that cannot load fails only its own columns. */
function loadColumns(columns: readonly Column[]): Promise<PromiseSettledResult<object>[]> {
  const loading = new Map<string, Promise<object>>();
  return Promise.allSettled(
    columns.map(({ fn }) => {
      const key = `${fn.name} ${fn.module}`;
      return loading.get(key) ?? loading.set(key, loadExport(fn)).get(key)!;
    }),
  );
}

function namedNumbers(returned: unknown): NamedNumbers {
  if (typeof returned !== 'object' || returned?.constructor !== Object) {
    throw new Error(`it returned ${inspect(returned, { depth: 0 })}; return named numbers, such as { lower: 0.5 }`);
  }
  for (const name in returned) {
    const value = (returned as Record<string, unknown>)[name];
    if (value !== undefined && (typeof value !== 'number' || Number.isNaN(value))) {
      throw new Error(`it returned ${inspect(value, { depth: 0 })} as "${name}"; return only numbers`);
    }
  }
  return returned as NamedNumbers;
}
