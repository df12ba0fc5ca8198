// Values that have a type of their own, as in JSON, Parquet and objects in memory.
import { INPUT_LIMITS } from '../limits.js';
import { RowError } from './value.js';

/** A typed value as a row holds it. Values that differ stay different, and match what a CSV of them would hold. */
export function rowValue(value: unknown): string | number {
  if (typeof value === 'string' || Number.isFinite(value)) return value as string | number;
  if (typeof value === 'bigint' && Number.isSafeInteger(Number(value))) return Number(value);
  const text = value instanceof Date ? (value.toJSON() ?? '') : itemText(value, 0);
  return text === 'null' ? '' : text;
}

/** As JSON, but with every digit of a long integer, and with keys in order. */
function itemText(value: unknown, depth: number): string {
  if (depth > INPUT_LIMITS.nesting)
    throw new RowError(`a value is nested deeper than the limit of ${INPUT_LIMITS.nesting}.`);
  if (typeof value === 'bigint' || typeof value === 'number') return Number.isNaN(value) ? 'null' : String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return JSON.stringify(value) ?? 'null';
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${itemText(item, depth + 1)}`);
    return `{${entries.sort().join()}}`;
  }
  const items = value instanceof Float32Array ? Array.from(value, shortestFloat32) : [...(value as Iterable<unknown>)];
  return `[${items.map((item) => itemText(item, depth + 1)).join()}]`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !(Symbol.iterator in value) && !(value instanceof Date);
}

/** A 32-bit 0.1 widens to 0.10000000149, which would match no label in a policy. */
export function shortestFloat32(value: number): number {
  if (Number.isInteger(value) && Math.abs(value) <= 2 ** 24) return value;
  for (let digits = 6; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}
