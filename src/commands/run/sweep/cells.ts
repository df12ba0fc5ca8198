import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

import { BUILT_IN, type Cell, type OwnEstimator, ownEstimator } from '../../../stages/cell.js';
import { grid } from '../../../stages/grid.js';
import type { Tag } from '../../../stages/row.js';
import type { Facts } from '../../../environments/truth.js';
import type { EstimatorEntry } from './schema.js';

/** One value or several, as a list with `"inf"` read as infinity. */
export function listOf<T>(values: T | readonly T[]): (Exclude<T, 'inf'> | number)[] {
  const list = [values].flat() as T[];
  return [...new Set(list.map((value) => (value === 'inf' ? Infinity : (value as Exclude<T, 'inf'>))))];
}

export function estimatorOf(entry: EstimatorEntry, folder: string): string | OwnEstimator {
  if (entry.module === undefined) return entry.name;
  return ownEstimator(pathToFileURL(resolve(folder, entry.module)), entry.export, entry.name);
}

/** The values of each parameter. Γ and Δ may still be `"true"`. */
export function axesOf(entry: EstimatorEntry): Record<string, Tag[]> {
  const { name: _name, module: _module, export: _export, parameters, ...standard } = entry;
  const axes = Object.entries({ ...standard, ...parameters }).filter(([, values]) => values !== undefined);
  return Object.fromEntries(axes.map(([name, values]) => [name, listOf(values as Tag)]));
}

/** An entry's cells in one environment. A method that needs episodes has none with infinite data. */
export function cellsOf(entry: EstimatorEntry, folder: string, facts: Facts, hasEpisodes: boolean): Cell[] {
  const estimator = estimatorOf(entry, folder);
  const method = BUILT_IN.get(entry.name)?.method;
  if (method?.needs?.episodes && !hasEpisodes) return [];
  const axes = axesOf(entry);
  const own = { gamma: facts[(method?.trueGamma ?? 'trueGamma') as keyof Facts], delta: facts.trueDelta };
  for (const name of ['gamma', 'delta'] as const) {
    if (name in axes) axes[name] = listOf(axes[name].map((value) => (value === 'true' ? own[name] : value)));
  }
  return grid({ estimator, ...axes });
}
