// Every column of a file, read as a covariate would be.
import { Field, splitList } from '../../input/columns/field.js';
import { type Measured, measured } from '../../input/columns/measure.js';
import { seriesOf } from '../../input/columns/periods.js';
import { numbersIn, VariableColumn } from '../../input/columns/variable.js';
import { looksLikeId, refuseMeasurementAsLabels } from '../../input/episodes/covariate-checks.js';
import type { InputFile } from '../../input/formats/file.js';
import type { Header } from '../../input/formats/header.js';
import { readRows } from '../../input/formats/read.js';
import type { Collector } from '../../input/formats/sink.js';
import type { LogOptions } from '../../input/options.js';
import { RowError } from '../../input/values/value.js';
import { InputError } from '../../model/errors.js';
import { remembered } from '../../model/memo.js';

export interface Column extends Measured {
  /** The distinct values in rising order, and how many rows have each. */
  readonly distinct: Float64Array;
  readonly counts: Int32Array;
  readonly blanks: number;
  /** Why it would be refused as a covariate. */
  readonly fault?: string;
  /** Expressions that keep the measurement in its texts. */
  readonly instead?: readonly string[];
}

export interface Profile {
  readonly file: string;
  readonly rows: number;
  readonly columns: readonly Column[];
  /** The columns that are numbered as a wide file's are, by their stem. */
  readonly series: ReadonlyMap<string, readonly Column[]>;
}

export function profileOf(file: InputFile, options: LogOptions = {}): Promise<Profile> {
  const expected = [options.action, options.reward, options.episode, options.step].flat();
  return readRows(file, {
    options,
    expected: expected.flatMap((list) => (list ? splitList(list) : [])),
    start: (header) => collector(header, options),
  });
}

function collector(header: Header, options: LogOptions): Collector<Profile> {
  const named = [...header.names.keys()].filter((column) => header.names[column] !== '');
  for (const column of named) header.used.add(column);
  const variables = named.map(
    (column) => new VariableColumn(Field.ofColumn(header, column), undefined, 'numbers unless text'),
  );
  const faults = variables.map((): string | undefined => undefined);
  let rows = 0;
  return {
    add(cells, line) {
      for (let at = 0; at < variables.length; at++) {
        if (faults[at] !== undefined) continue;
        try {
          variables[at].add(cells, rows);
        } catch (error) {
          if (!(error instanceof RowError)) throw error;
          faults[at] = header.error(error.message, line).message;
        }
      }
      rows++;
    },
    finish() {
      const everyRow = { start: Int32Array.from({ length: rows + 1 }, (_, row) => row) };
      const columns = variables.map((variable, at) => columnOf(variable, everyRow, options, faults[at]));
      const series = seriesOf(header)
        .filter((of) => of.columns.size > 1)
        .map(({ stem, columns: own }) => [stem, [...own.values()].flatMap((at) => columns[named.indexOf(at)] ?? [])]);
      return { file: header.file, rows, columns, series: new Map(series as [string, Column[]][]) };
    },
  };
}

function columnOf(variable: VariableColumn, rows: { start: Int32Array }, options: LogOptions, fault?: string): Column {
  const { field, levels } = variable;
  const count = rows.start.length - 1;
  let read: Measured | undefined;
  try {
    if (fault === undefined) {
      read = measured(variable, count, options);
      const { values } = read;
      levels.refuseLookAlikes();
      if (read.levels && !looksLikeId(field.name))
        refuseMeasurementAsLabels(rows, field, read.levels, (row) => values[row]);
      // This refuses a name that two columns have.
      field.header.find(field.name);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    fault = error.message;
  }
  const instead = fault?.includes('=number_in(')
    ? numbersIn(field, read?.levels ?? ['0', ...levels.labels])
    : undefined;
  read ??= asLabels(variable, count);
  return { ...read, ...tallied(read.values), fault, instead };
}

/** A column that is no covariate may still be the action or an id. */
function asLabels({ field, levels, numbers, codes }: VariableColumn, rows: number): Measured {
  const ofNumber = new Map<number, number>();
  const ofText = codes.view(rows);
  const values = numbers.view(rows).map((number, row) => {
    if (Number.isNaN(number)) return ofText[row] < 0 ? NaN : ofText[row];
    return remembered(ofNumber, number, () => levels.labels.length + ofNumber.size);
  });
  return { name: field.name, values, levels: [...levels.labels, ...[...ofNumber.keys()].map(String)] };
}

function tallied(values: Float64Array): Pick<Column, 'distinct' | 'counts' | 'blanks'> {
  // Blanks sort last.
  const sorted = values.toSorted();
  const counts = new Int32Array(values.length);
  let [size, known] = [0, 0];
  for (; known < sorted.length && !Number.isNaN(sorted[known]); known++) {
    if (size === 0 || sorted[known] !== sorted[size - 1]) sorted[size++] = sorted[known];
    counts[size - 1]++;
  }
  return { distinct: sorted.slice(0, size), counts: counts.slice(0, size), blanks: values.length - known };
}

export function labelOf({ levels }: Column, value: number): string {
  return levels?.[value] ?? String(value);
}

export function isNumber({ levels, isDate, isDuration, unit, fault, distinct }: Column): boolean {
  return !levels && !isDate && !isDuration && !unit && !fault && distinct.length > 0;
}
