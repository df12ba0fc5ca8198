import { createHash } from 'node:crypto';

import { InputError } from '../../model/errors.js';
import { Notation } from '../values/notation.js';
import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { type Batch, type Row, findHeader, type Request, type Source } from './batch.js';
import { Grid } from './grid.js';
import { EncodingError } from './lines.js';
import { recordBatches } from './records.js';
import { openSource } from './source.js';
import { Header, looseName } from './header.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { grouped, quoted } from '../wording.js';

const PREVIEW_ROWS = 1000;

export interface Collector {
  add(cells: Row, line: number): void;
}

/** What to do with a file: the column names to expect, and how to collect its rows once the header is known. */
export interface Reading<T extends Collector> {
  readonly options: LogOptions;
  readonly expected: readonly string[];
  readonly start: (header: Header) => T | Promise<T>;
}

export async function readRows<T extends Collector>(
  file: string,
  reading: Reading<T>,
): Promise<{ collected: T; sha256: string }> {
  const hash = createHash('sha256');
  const request = requestFor(file === '-' ? 'standard input' : file, reading);
  const collected = await collect(await openSource(file, request, hash), request, reading);
  return { collected, sha256: hash.digest('hex') };
}

/**
 * Reads a policy or initial file. The options describe the log beside it, so they may not fit: a policy that this
 * program wrote is UTF-8 CSV with decimal points, whatever the log is.
 */
export async function readCompanion<T extends Collector>(
  file: string,
  reading: Reading<T>,
): Promise<{ collected: T; sha256: string }> {
  const { encoding, decimal, missingValues } = reading.options;
  try {
    return await readRows(file, { ...reading, options: { decimal, missingValues } });
  } catch (error) {
    if (!(error instanceof EncodingError) || encoding === undefined || file === '-') throw error;
    return readRows(file, { ...reading, options: { encoding, decimal, missingValues } });
  }
}

/** The hash covers the names and values of the columns in use, as there are no bytes to hash. */
export async function readRecords<T extends Collector>(
  records: Iterable<unknown>,
  reading: Reading<T>,
): Promise<{ collected: T; sha256: string }> {
  const hash = createHash('sha256');
  const request = requestFor('the rows', reading);
  const hashed = function* (): Generator<Batch> {
    for (const batch of recordBatches(records, request)) {
      hash.update(JSON.stringify(batch.rows));
      yield batch;
    }
  };
  const collected = await collect({ layout: 'records', unit: 'row', batches: hashed() }, request, reading);
  return { collected, sha256: hash.digest('hex') };
}

function requestFor(name: string, { options, expected }: Reading<Collector>): Request {
  return { name, options, wanted: new Set(expected.map(looseName)), used: new Set() };
}

async function collect<T extends Collector>(source: Source, request: Request, reading: Reading<T>): Promise<T> {
  let open: { header: Header; grid: Grid | undefined; collector: T } | undefined;
  let count = 0;
  for await (const batch of source.batches) {
    let from = 0;
    if (!open) {
      const index = source.layout === 'grid' ? findHeader(batch.rows, request.wanted).index : 0;
      if (index < 0) continue;
      const names = batch.rows[index].map((name) => trimmed(name).normalize('NFC'));
      const notation = new Notation(request.options, batch.separator);
      const header = new Header(request.name, source.unit, names, notation, request.used);
      const grid = source.layout === 'grid' ? new Grid(names) : undefined;
      open = { header, grid, collector: await reading.start(header) };
      from = index + 1;
      notation.decimalMark.preview(
        batch.rows
          .slice(from, from + PREVIEW_ROWS)
          .flatMap((cells) => cells.filter((_, at) => request.used.has(at)).map(String)),
      );
    }
    count += feed(batch, from, open.header, open.grid, open.collector);
    if (count > LIMITS.rows) {
      throw open.header.error(`more rows than the limit of ${grouped(LIMITS.rows)}. Take a sample of whole episodes.`);
    }
  }
  if (!open) throw new InputError(`${request.name}: empty, with no header or rows. Check the export that made it.`);
  if (count === 0) throw open.header.error('there is a header but no rows. Check the export that made it.');
  const doubt = open.header.notation.decimalMark.doubt();
  if (doubt) {
    throw open.header.error(
      `the mark in ${quoted(doubt.text)} could be a decimal mark or separate thousands. Name the decimal mark with --decimal point or --decimal comma.`,
      doubt.line,
    );
  }
  return open.collector;
}

function feed({ rows, lineOf }: Batch, from: number, header: Header, grid: Grid | undefined, to: Collector): number {
  const { notation } = header;
  let count = 0;
  try {
    for (let index = from; index < rows.length; index++) {
      const line = (notation.line = lineOf(index));
      if (grid && !grid.isData(rows[index])) continue;
      to.add(rows[index], line);
      count++;
    }
  } catch (error) {
    throw error instanceof RowError ? header.error(error.message, notation.line) : error;
  }
  return count;
}
