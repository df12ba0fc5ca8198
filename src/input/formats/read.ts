import { createHash, type Hash } from 'node:crypto';

import { InputError } from '../../model/errors.js';
import type { Format } from '../options.js';
import { Notation } from '../values/notation.js';
import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { type Batch, faultIn, type Request, requireFewRows, type Row } from './batch.js';
import { csvBatches } from './csv.js';
import { DataRows } from './data-rows.js';
import { readBytes } from './file.js';
import { Header, looseName } from './header.js';

const PREVIEW_ROWS = 1000;
const EXTENSIONS: [RegExp, Format][] = [
  [/\.(jsonl|ndjson|json)$/i, 'jsonl'],
  [/\.(parquet|pq)[/\\]?$/i, 'parquet'],
  [/\.xls[xm]$/i, 'xlsx'],
];
const UNSUPPORTED = /\.(xls|xlsb|ods|numbers|zip|bz2|xz|zst|dta|sav|sas7bdat|rds|pkl|h5|npz|feather|arrow)$/i;

export interface Collector {
  add(row: Row, line: number): void;
}

/** What to do with a file: the column names to expect, and how to collect its rows once the header is known. */
export interface Reading<T extends Collector> {
  readonly options: Request['options'];
  readonly expected: readonly string[];
  /** It must look up every column that it will read, since formats leave the others undecoded. */
  readonly start: (header: Header) => T | Promise<T>;
}

interface Collected<T> {
  readonly collected: T;
  readonly sha256: string;
}

export async function readRows<T extends Collector>(file: string, reading: Reading<T>): Promise<Collected<T>> {
  const hash = createHash('sha256');
  const format = reading.options.format ?? formatOf(file);
  const unit = format === 'parquet' || format === 'xlsx' ? 'row' : 'line';
  const request = requestFor(file === '-' ? 'standard input' : file, unit, reading);
  const collected = await collect(batchesOf(file, format, request, hash), format, request, reading);
  return { collected, sha256: hash.digest('hex') };
}

/**
 * Reads a policy or initial file. The options describe the log beside it, so they may not fit: a policy that this
 * program wrote is UTF-8 CSV with decimal points, whatever the log is.
 */
export function readCompanion<T extends Collector>(file: string, reading: Reading<T>): Promise<Collected<T>> {
  const { decimal, missingValues } = reading.options;
  return readRows(file, { ...reading, options: { decimal, missingValues, borrowed: true } });
}

/** The hash covers the names and values of the columns in use, as there are no bytes to hash. */
export async function readRecords<T extends Collector>(
  records: Iterable<unknown>,
  reading: Reading<T>,
): Promise<Collected<T>> {
  const hash = createHash('sha256');
  const request = requestFor('the rows', 'row', reading);
  const { recordBatches } = await import('./json.js');
  const hashed = function* (): Generator<Batch> {
    for (const batch of recordBatches(records, request)) {
      const used = [...request.used];
      hash.update(JSON.stringify(batch.names ?? batch.rows.map((row) => used.map((column) => row[column]))));
      yield batch;
    }
  };
  return { collected: await collect(hashed(), 'jsonl', request, reading), sha256: hash.digest('hex') };
}

function formatOf(file: string): Format {
  const unzipped = file.replace(/\.gz$/i, '');
  if (UNSUPPORTED.test(unzipped)) {
    throw new InputError(`${file}: this format is not supported. Save it as CSV, JSON Lines, Parquet or xlsx.`);
  }
  return EXTENSIONS.find(([extension]) => extension.test(unzipped))?.[1] ?? 'csv';
}

function requestFor(name: string, unit: Request['unit'], { options, expected }: Reading<Collector>): Request {
  return { name, unit, options, wanted: new Set(expected.map(looseName)), used: new Set() };
}

async function* batchesOf(file: string, format: Format, request: Request, hash: Hash): AsyncGenerator<Batch> {
  const bytes = readBytes(file, request.name, hash);
  if (format === 'parquet') yield* (await import('./parquet.js')).parquetBatches(file, request, hash);
  else if (format === 'xlsx') yield* (await import('./xlsx.js')).xlsxBatches(bytes, request);
  else if (format === 'jsonl') yield* (await import('./json.js')).jsonlBatches(bytes, request);
  else yield* csvBatches(bytes, request);
}

async function collect<T extends Collector>(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  format: Format,
  request: Request,
  reading: Reading<T>,
): Promise<T> {
  let open: { header: Header; dataRows: DataRows | undefined; collector: T } | undefined;
  let count = 0;
  for await (const batch of batches) {
    if (!open) {
      const names = batch.names!.map((name) => trimmed(name).normalize('NFC'));
      const notation = new Notation(request.options, batch.separator);
      const header = new Header(request.name, request.unit, names, notation, request.used);
      const collector = await reading.start(header);
      const used = [...request.used];
      const isSheet = format !== 'jsonl' && format !== 'parquet';
      open = { header, collector, dataRows: isSheet ? new DataRows(names, used, format === 'xlsx') : undefined };
      notation.decimalMark.preview(batch.rows.slice(0, PREVIEW_ROWS).flatMap((row) => used.map((at) => `${row[at]}`)));
    }
    count += feed(batch, open.header, open.dataRows, open.collector);
    requireFewRows(count, request);
  }
  if (!open) throw faultIn(request, 'empty, with no header or rows. Check the export that made it.');
  if (count === 0) throw faultIn(request, 'there is a header but no rows. Check the export that made it.');
  const doubt = open.header.notation.decimalMark.doubt();
  if (!doubt) return open.collector;
  const message = `the mark in ${quoted(doubt.text)} could be a decimal mark or separate thousands. Name the decimal mark with --decimal point or --decimal comma.`;
  throw faultIn(request, message, doubt.line);
}

function feed({ rows, lineOf }: Batch, header: Header, dataRows: DataRows | undefined, to: Collector): number {
  const { notation } = header;
  let count = 0;
  try {
    for (let index = 0; index < rows.length; index++) {
      const line = (notation.line = lineOf(index));
      if (dataRows && !dataRows.isData(rows[index])) continue;
      to.add(rows[index], line);
      count++;
    }
  } catch (error) {
    throw error instanceof RowError ? header.error(error.message, notation.line) : error;
  }
  return count;
}
