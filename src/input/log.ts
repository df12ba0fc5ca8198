import { expectedNames } from './columns/field.js';
import { LogColumns } from './columns/log-columns.js';
import { TotalRow } from './columns/overlooked.js';
import { wideCollector, wideNames } from './columns/wide.js';
import { type AssembledLog, assembleLog } from './episodes/assemble.js';
import type { Hasher, InputFile } from './formats/file.js';
import { readRecords, readRows } from './formats/read.js';
import type { Reading } from './formats/sink.js';
import type { LogOptions } from './options.js';

export interface Log extends AssembledLog {
  /** Of the file's bytes or, for rows in memory, of the values in use. */
  readonly sha256: string;
  /** The file's columns that have no role, and are not adjusted for. */
  readonly unadjusted: readonly string[];
}

/** Reads a log with a row for each decision. */
export async function readLog(file: InputFile, options: LogOptions = {}): Promise<Log> {
  return readRows(file, logReading(options));
}

/** As `readLog`, for data in memory: one object for each decision, with the columns as its keys. */
export async function logFromRows(
  rows: Iterable<Record<string, unknown>>,
  options: LogOptions = {},
  hash?: Hasher,
): Promise<Log> {
  return readRecords(rows, logReading(options), hash);
}

function logReading(options: LogOptions): Reading<Omit<Log, 'sha256'>> {
  return {
    options,
    expected: expectedNames(options).flatMap((name) => (options.wide ? wideNames(name) : name)),
    start(header) {
      const wide = options.wide ? wideCollector(header, options) : undefined;
      const columns = wide?.columns ?? new LogColumns(header, options);
      const collector = wide ?? columns;
      const totals = TotalRow.watch(header, [
        ...(columns.episode?.fields ?? []),
        ...columns.covariates.map(({ field }) => field),
      ]);
      return {
        add(cells, line) {
          totals?.add(cells[0], line);
          collector.add(cells, line);
        },
        finish() {
          totals?.refuse(columns);
          return { ...assembleLog(columns), unadjusted: columns.wide?.unused ?? columns.unadjusted };
        },
      };
    },
  };
}
