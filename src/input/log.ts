import { type AssembledLog, assembleLog } from './log/assemble.js';
import { LogCollector } from './log/collector.js';
import { type LogOptions, parseLogOptions } from './options.js';
import { type Reading, readRecords, readRows } from './formats/read.js';
import { expectedNames } from './shaping/resolve.js';

export interface Log extends AssembledLog {
  /** Of the file's bytes or, for rows in memory, of the values in use. */
  readonly sha256: string;
}

/** Reads a log with a row for each decision. `-` is standard input. */
export async function readLog(file: string, options: LogOptions = {}): Promise<Log> {
  const { collected, sha256 } = await readRows(file, logReading(options));
  return { ...assembleLog(collected, options), sha256 };
}

/** As `readLog`, for data in memory: one object for each decision, with the columns as its keys. */
export async function logFromRows(rows: Iterable<Record<string, unknown>>, options: LogOptions = {}): Promise<Log> {
  const { collected, sha256 } = await readRecords(rows, logReading(options));
  return { ...assembleLog(collected, options), sha256 };
}

function logReading(given: LogOptions): Reading<LogCollector> {
  const options = parseLogOptions(given);
  return { options, expected: expectedNames(options), start: (header) => LogCollector.start(header, options) };
}
