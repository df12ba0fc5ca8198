import type { Format } from '../options.js';
import { readCsv } from './csv.js';
import { type Hasher, hasherFor, type InputFile } from './file.js';
import { refuseByExtension } from './foreign.js';
import { type Reading, RowSink } from './sink.js';

const EXTENSIONS: [RegExp, Format][] = [
  [/\.(jsonl|ndjson|json)$/i, 'jsonl'],
  [/\.(parquet|pq)[/\\]?$/i, 'parquet'],
  [/\.xls[xm]$/i, 'xlsx'],
];

/** The hash is of the file's bytes. */
export async function readRows<T>(file: InputFile, reading: Reading<T>): Promise<T & { sha256: string }> {
  const format = reading.options.format ?? formatOf(file.name);
  const unit = format === 'parquet' || format === 'xlsx' ? 'row' : 'line';
  const sink = new RowSink(file.name, unit, reading, await hasherFor(file));
  return sink.collect(async () => {
    if (format === 'parquet') return (await import('./parquet.js')).readParquet(file, sink);
    if (format === 'xlsx') return (await import('./xlsx.js')).readXlsx(file, sink);
    if (format === 'jsonl') return (await import('./json.js')).readJsonLines(file, sink);
    return readCsv(file, sink);
  });
}

/**
 * Reads a policy or initial file. The options describe the log beside it, so they may not fit: a policy that this
 * program wrote is UTF-8 CSV with decimal points, whatever the log is.
 */
export function readCompanion<T>(file: InputFile, reading: Reading<T>): Promise<T & { sha256: string }> {
  const { decimal, missingValues } = reading.options;
  return readRows(file, { ...reading, options: { decimal, missingValues, borrowed: true } });
}

/** The hash covers the names and values of the columns in use, as there are no bytes to hash. */
export async function readRecords<T>(
  records: Iterable<unknown>,
  reading: Reading<T>,
  hash?: Hasher,
): Promise<T & { sha256: string }> {
  const sink = new RowSink('the rows', 'row', reading, hash ?? (await hasherFor()));
  return sink.collect(async () => (await import('./json.js')).addObjects(records, sink));
}

export function formatOf(file: string): Format {
  const unzipped = file.replace(/\.gz$/i, '');
  refuseByExtension(file);
  return EXTENSIONS.find(([extension]) => extension.test(unzipped))?.[1] ?? 'csv';
}
