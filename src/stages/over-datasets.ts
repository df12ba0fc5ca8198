import { deviation, group, mean } from 'd3-array';

import { InputError } from '../model/errors.js';
import { columnsOf, describe, type Row, type Tag } from './row.js';

/** Keeps rounding from counting as a miss when an interval has no width. */
const ROUNDING = 1e-9;

/**
 * One row for each setting of `by`, with each number's mean over the data sets. Where there are several, `datasets`
 * counts those that gave numbers and `NAMESd` is their standard deviation. Rows that differ in any other of `labels`
 * are never averaged together.
 */
export function overDatasets(rows: readonly Row[], labels: readonly string[], by?: readonly string[]): Row[] {
  if (rows.length === 0) return [];
  const settings = labels.filter((name) => name !== 'dataset');
  const keys = by ?? settings;
  const unknown = keys.find((name) => !labels.includes(name));
  if (unknown) throw new InputError(`Cannot aggregate by "${unknown}". The rows have ${labels.join(', ')}.`);
  const measures = columnsOf(rows).filter((name) => name !== 'error' && !labels.includes(name));
  const shown = keys.includes('dataset') ? labels : settings;
  const hasSpread = !keys.includes('dataset') && rows.some(({ dataset = 1 }) => dataset > 1);

  return [...group(rows, (row) => keyOf(row, keys)).values()].map((own) => {
    const [first] = own;
    const differing = settings.filter((name) => own.some((row) => row[name] !== first[name])).join(' and ');
    if (differing) {
      throw new InputError(
        `Aggregating by ${keys.join(', ')} would average rows that differ in ${differing}. Add it to "by".`,
      );
    }
    const average: Record<string, Tag> = {};
    for (const name of shown) if (name in first) average[name] = first[name];
    if (new Set(own.map(({ dataset = 1 }) => dataset)).size < own.length) {
      throw new InputError(
        `Two different results are both labelled ${describe(average)}. Give one a label of its own.`,
      );
    }
    if (hasSpread) average.datasets = own.filter((row) => measures.some((name) => name in row)).length;
    for (const name of measures) {
      const values = own.map((row) => row[name] as number | undefined);
      const [centre, spread = NaN] = [mean(values), deviation(values)];
      if (centre !== undefined) average[name] = centre;
      if (hasSpread && !Number.isNaN(spread)) average[`${name}Sd`] = spread;
    }
    const failed = own.find(({ error }) => error !== undefined);
    return failed ? { ...average, error: failed.error } : average;
  });
}

/**
 * Where a sweep also has infinite data, `coverage` is 1 for each data set whose interval holds the infinite-data
 * bounds and 0 otherwise. Its mean over data sets is then the interval's coverage.
 */
export function withCoverage(rows: readonly Row[], columns: readonly string[]): readonly Row[] {
  const settings = columns.filter((column) => column !== 'episodes' && column !== 'dataset');
  const exact = new Map(
    rows
      .filter(({ episodes, error }) => episodes === Infinity && error === undefined)
      .map((row) => [keyOf(row, settings), row]),
  );
  if (exact.size === 0) return rows;
  return rows.map((row) => {
    const target = ('ciLower' in row || 'ciUpper' in row) && exact.get(keyOf(row, settings));
    if (!target) return row;
    const isMissed = exceeds(row.ciLower, target.lower) || exceeds(target.upper, row.ciUpper);
    const missesGain = exceeds(row.gainCiLower, target.gainLower) || exceeds(target.gainUpper, row.gainCiUpper);
    return { ...row, coverage: Number(!isMissed), ...('baseline' in row && { gainCoverage: Number(!missesGain) }) };
  });
}

function exceeds(value = NaN, limit = NaN): boolean {
  return value - limit > ROUNDING * Math.max(1, Math.abs(limit));
}

/** Equal for rows that agree in these columns. */
function keyOf(row: Row, names: readonly string[]): string {
  return names.map((name) => `${typeof row[name]} ${row[name]}`).join('\0');
}
