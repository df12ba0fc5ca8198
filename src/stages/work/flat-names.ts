// The engine and its cache keep a cell's result as flat named numbers. A name with a tab in it serves an interval, and
// never becomes a column.
import type { NamedNumbers, Values } from '../../engine/sheet.js';
import type { SamplingLaw } from '../../inference/sampling-law.js';

const KEY_SEPARATOR = '\t';

/** Present where a cell's interval needs no resamples. */
export const SCORES_SERVE = `${KEY_SEPARATOR}scores serve`;

export function isColumnName(name: string): boolean {
  return !name.includes(KEY_SEPARATOR);
}

/** The sampling law of the number with this name. */
export function flatLaw(name: string, law: SamplingLaw): NamedNumbers {
  return Object.fromEntries(Object.entries(law).map(([part, value]) => [name + KEY_SEPARATOR + part, value]));
}

/** What `flatLaw` gave in one cell, if anything. */
export function lawAt(values: Values, cell: number, name: string): SamplingLaw | undefined {
  const prefix = name + KEY_SEPARATOR;
  let law: Record<string, number> | undefined;
  for (const [part, all] of values) {
    if (part.startsWith(prefix) && !Number.isNaN(all[cell])) (law ??= {})[part.slice(prefix.length)] = all[cell];
  }
  return law as SamplingLaw | undefined;
}
