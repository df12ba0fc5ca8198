import { op, table } from 'arquero';

import { InputError } from '../model/errors.js';
import { columnsOf, describe, keyOf, type Row, type Value } from './row.js';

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
  const others = settings.filter((name) => !keys.includes(name));
  const measures = columnsOf(rows).filter((name) => name !== 'error' && !labels.includes(name));

  // Arquero compiles column names into code, so it sees only names made here.
  const columns: Record<string, Value[]> = {
    key: rows.map((row) => keyOf(row, keys)),
    other: rows.map((row) => keyOf(row, others)),
    at: rows.map((_, at) => at),
    failedAt: rows.map((row, at) => (row.error === undefined ? undefined : at)),
    dataset: rows.map((row) => row.dataset ?? 1),
    measured: rows.map((row) => Number(measures.some((name) => name in row))),
  };
  const rollup: Record<string, unknown> = {
    first: op.min('at'),
    failedAt: op.min('failedAt'),
    kinds: op.distinct('other'),
    size: op.count(),
    datasets: op.distinct('dataset'),
    measured: op.sum('measured'),
  };
  measures.forEach((name, at) => {
    columns[`m${at}`] = rows.map((row) => row[name]);
    Object.assign(rollup, {
      [`sum${at}`]: op.sum(`m${at}`),
      [`valid${at}`]: op.valid(`m${at}`),
      [`sd${at}`]: op.stdev(`m${at}`),
    });
  });
  const groups = table(columns)
    .groupby('key')
    .rollup(rollup as Record<string, string>)
    .objects() as Group[];

  const hasSpread = !keys.includes('dataset') && rows.some(({ dataset = 1 }) => dataset > 1);
  return groups.map((group) => {
    const first = rows[group.first];
    if (group.kinds > 1) throw mixedError(rows, first, keys, others);
    const row: Record<string, Value> = {};
    for (const name of labels)
      if (name in first && (name !== 'dataset' || keys.includes(name))) row[name] = first[name];
    if (group.size > group.datasets) {
      throw new InputError(`Two different results are both labelled ${describe(row)}. Give one a label of its own.`);
    }
    if (hasSpread) row.datasets = group.measured;
    measures.forEach((name, at) => {
      // A running mean would turn 49 of 50 into 0.9799999999999999.
      const valid = group[`valid${at}`];
      if (valid) row[name] = group[`sum${at}`]! / valid;
      if (hasSpread && isNumber(group[`sd${at}`])) row[`${name}Sd`] = group[`sd${at}`];
    });
    if (isNumber(group.failedAt)) row.error = rows[group.failedAt].error;
    return row;
  });
}

interface Group {
  readonly first: number;
  readonly failedAt?: number;
  readonly kinds: number;
  readonly size: number;
  readonly datasets: number;
  readonly measured: number;
  readonly [statistic: `${'sum' | 'valid' | 'sd'}${number}`]: number | undefined;
}

function isNumber(value: unknown): value is number {
  return typeof value === 'number' && !Number.isNaN(value);
}

function mixedError(rows: readonly Row[], first: Row, keys: readonly string[], others: readonly string[]): InputError {
  const group = rows.filter((row) => keyOf(row, keys) === keyOf(first, keys));
  const differing = others.filter((name) => group.some((row) => row[name] !== first[name])).join(' and ');
  return new InputError(
    `Aggregating by ${keys.join(', ')} would average rows that differ in ${differing}. Add it to "by".`,
  );
}
