import { sort } from 'd3-array';

import type { Results } from '../engine/sheet.js';
import { limitOf } from '../inference/interval.js';
import { InputError } from '../model/errors.js';
import type { Side } from '../model/objective.js';
import type { Estimation } from './estimate.js';
import type { Tags, Row } from './row.js';
import { isColumnName, lawAt } from './work/flat-names.js';

/** The name of each bound's limit, and its side. */
const BOUNDS: Readonly<Record<string, readonly [string, Side]>> = {
  lower: ['ciLower', 'lower'],
  upper: ['ciUpper', 'upper'],
  gainLower: ['gainCiLower', 'lower'],
  gainUpper: ['gainCiUpper', 'upper'],
  portionLower: ['portionCiLower', 'lower'],
  portionUpper: ['portionCiUpper', 'upper'],
};

/** A row for each cell whose estimate is known, with its interval as far as that is. */
export function intervalRows(estimation: Estimation, level: number): Row[] {
  const { labels, units, cells, data, resamples } = estimation;
  if (!data) return [];
  const names = namesIn(data);
  return cells.flatMap(({ labels: own, column }): Row[] => {
    if (!data.settled[column]) return [];
    const shared = { ...labels, ...own };
    const failure = data.errors.get(column);
    if (failure) return [{ ...shared, error: failure.message }];
    const estimate = numbersAt(data, column, names, shared);

    const settled = resampledCells(estimation, column);
    // An interval from the replicates that happened to work could be far too narrow.
    const lost = settled.map((cell) => resamples!.results.errors.get(cell)).find(Boolean);
    if (lost) return [{ ...shared, ...estimate, error: `in a replicate: ${lost.message}` }];

    const limits = limitsWanted(estimate).flatMap(([name, limitName, side]) => {
      const replicates = Float64Array.from(settled, (cell) => resamples!.results.values.get(name)?.[cell] ?? NaN);
      const law = lawAt(data.values, column, name);
      const isMeasured = (law !== undefined || replicates.length > 0) && !replicates.includes(NaN);
      const limit = isMeasured ? limitOf(side, { value: estimate[name], law, replicates, units }, level) : undefined;
      return limit === undefined ? [] : [[limitName, limit] as const];
    });
    return [{ ...shared, ...estimate, ...Object.fromEntries(limits) }];
  });
}

/** A row for each cell and replicate, in that order. */
export function rowsByReplicate(estimation: Estimation): Row[] {
  const { labels, cells, data, resamples } = estimation;
  if (!data) return [];
  const [names, laterNames] = [namesIn(data), resamples ? namesIn(resamples.results) : []];
  return cells.flatMap(({ labels: own, column }) => {
    const rowAt = (results: Results, cell: number): Row => {
      const replicate = results.sheet.firstRow + Math.floor(cell / results.sheet.columns.length);
      const shared = { ...labels, ...own, replicate };
      const failure = results.errors.get(cell);
      if (failure) return { ...shared, error: failure.message };
      return Object.assign(shared, numbersAt(results, cell, results === data ? names : laterNames, shared));
    };
    const later = resampledCells(estimation, column).map((cell) => rowAt(resamples!.results, cell));
    return data.settled[column] ? [rowAt(data, column), ...later] : later;
  });
}

/** The settled cells of a column's resamples. */
function resampledCells({ resamples }: Estimation, column: number): number[] {
  const cells: number[] = [];
  const first = resamples?.columnOf.get(column);
  if (first === undefined) return cells;
  const { size, settled, sheet } = resamples!.results;
  for (let cell = first; cell < size; cell += sheet.columns.length) if (settled[cell]) cells.push(cell);
  return cells;
}

/** The outer limit of each bound or, where an estimator returns none, both limits of each of its numbers. */
function limitsWanted(estimate: Record<string, number>): (readonly [name: string, limit: string, side: Side])[] {
  const names = Object.keys(estimate);
  if (names.includes('lower') || names.includes('upper')) {
    return Object.entries(BOUNDS).flatMap(([name, limit]) => (name in estimate ? [[name, ...limit] as const] : []));
  }
  return names.flatMap((name) => [
    [name, `${name}CiLower`, 'lower'] as const,
    [name, `${name}CiUpper`, 'upper'] as const,
  ]);
}

/**
 * The names that become columns, by the first cell that has each; then bounds first, `gap` last and the rest by name.
 * The order in which they arrived would depend on what was cached.
 */
function namesIn({ values }: Results): string[] {
  const bounds = ['lower', 'gainLower', 'upper', 'gainUpper'];
  return sort(
    [...values.keys()].filter(isColumnName),
    (name) => values.get(name)!.findIndex((value) => !Number.isNaN(value)),
    (name) => (bounds.includes(name) ? bounds.indexOf(name) : bounds.length + Number(name === 'gap')),
    (name) => name,
  );
}

/** What one cell returned. Its names may not be among `labels`, whose values they would replace in the row. */
function numbersAt({ values }: Results, cell: number, names: readonly string[], labels: Tags): Record<string, number> {
  const numbers: Record<string, number> = {};
  for (const name of names) {
    const value = values.get(name)![cell];
    if (Number.isNaN(value)) continue;
    if (Object.hasOwn(labels, name)) {
      throw new InputError(
        `The estimator ${labels.estimator} returns "${name}", which is already a column. Rename it.`,
      );
    }
    numbers[name] = value;
  }
  return numbers;
}
