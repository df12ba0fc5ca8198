import { op, table } from 'arquero';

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
  const hasSeveral = !keys.includes('dataset') && rows.some(({ dataset = 1 }) => dataset > 1);

  return summarised(rows, keys, measures).map(({ members, ...statistics }) => {
    const own = members.map((at) => rows[at]);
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
    if (hasSeveral) average.datasets = own.filter((row) => measures.some((name) => name in row)).length;
    measures.forEach((name, at) => {
      // Arquero's running mean would turn 49 of 50 into 0.9799999999999999.
      const [valid, deviation = NaN] = [statistics[`valid${at}`], statistics[`sd${at}`]];
      if (valid) average[name] = statistics[`sum${at}`]! / valid;
      if (hasSeveral && !Number.isNaN(deviation)) average[`${name}Sd`] = deviation;
    });
    const failed = own.find(({ error }) => error !== undefined);
    return failed ? { ...average, error: failed.error } : average;
  });
}

interface Summary {
  /** The positions of the group's rows. */
  readonly members: number[];
  readonly [ofMeasure: `${'sum' | 'valid' | 'sd'}${number}`]: number | undefined;
}

/** Arquero compiles column names into code, so it knows the measures only by their positions. */
function summarised(rows: readonly Row[], keys: readonly string[], measures: readonly string[]): Summary[] {
  const columns: Record<string, Tag[]> = { key: rows.map((row) => keyOf(row, keys)), at: [...rows.keys()] };
  const rollup: Record<string, unknown> = { members: op.array_agg('at') };
  measures.forEach((name, at) => {
    columns[`m${at}`] = rows.map((row) => row[name]);
    rollup[`sum${at}`] = op.sum(`m${at}`);
    rollup[`valid${at}`] = op.valid(`m${at}`);
    rollup[`sd${at}`] = op.stdev(`m${at}`);
  });
  return table(columns)
    .groupby('key')
    .rollup(rollup as Record<string, string>)
    .objects() as Summary[];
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
    const hasGain = 'gainCiLower' in row || 'gainCiUpper' in row;
    return { ...row, coverage: Number(!isMissed), ...(hasGain && { gainCoverage: Number(!missesGain) }) };
  });
}

function exceeds(value = NaN, limit = NaN): boolean {
  return value - limit > ROUNDING * Math.max(1, Math.abs(limit));
}

/** Equal for rows that agree in these columns. */
function keyOf(row: Row, names: readonly string[]): string {
  return names.map((name) => `${typeof row[name]} ${row[name]}`).join('\0');
}
