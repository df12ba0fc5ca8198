import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import type { EstimatorName } from '../../../stages/built-in.js';
import { type Cell, ownEstimator } from '../../../stages/cell.js';
import { grid } from '../../../stages/grid.js';
import type { Value } from '../../../stages/row.js';
import type { Facts } from '../../../stages/work/facts.js';
import type { EstimatorEntry } from './schema.js';

/** One value or several, as a list with `"inf"` read as infinity. */
export function listOf<T>(values: T | readonly T[]): (Exclude<T, 'inf'> | number)[] {
  const list = [values].flat() as T[];
  return [...new Set(list.map((value) => (value === 'inf' ? Infinity : (value as Exclude<T, 'inf'>))))];
}

export function estimatorOf(entry: EstimatorEntry, folder: string): NonNullable<Cell['estimator']> {
  if (entry.module === undefined) return entry.name as EstimatorName;
  return ownEstimator(pathToFileURL(resolve(folder, entry.module)), entry.export, entry.name);
}

/** The values of each parameter. Γ and Δ may still be `"true"`. */
export function axesOf(entry: EstimatorEntry): Record<string, Value[]> {
  const { name: _name, module: _module, export: _export, parameters, ...standard } = entry;
  const axes = Object.entries({ ...standard, ...parameters }).filter(([, values]) => values !== undefined);
  return Object.fromEntries(axes.map(([name, values]) => [name, listOf<Value>(values)]));
}

/** An entry's cells in one environment. NKYB has none with infinite data, since it needs episodes. */
export function cellsOf(entry: EstimatorEntry, folder: string, truth: Truth, hasEpisodes: boolean): Cell[] {
  const estimator = estimatorOf(entry, folder);
  if (estimator === 'nkyb' && !hasEpisodes) return [];
  const axes = axesOf(entry);
  const own = { gamma: estimator === 'nkyb' ? truth.nkybGamma : truth.trueGamma, delta: truth.trueDelta };
  for (const name of ['gamma', 'delta'] as const) {
    if (name in axes) axes[name] = listOf(axes[name].map((value) => (value === 'true' ? own[name] : value)));
  }
  return grid({ estimator, ...axes });
}

export type Truth = Pick<Facts, 'trueGamma' | 'trueDelta' | 'nkybGamma'>;
