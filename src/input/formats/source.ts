import type { Hash } from 'node:crypto';

import { InputError } from '../../model/errors.js';
import type { Format } from '../options.js';
import type { Request, Source } from './batch.js';
import { readBytes } from './bytes.js';
import { csvBatches } from './csv.js';

const EXTENSIONS: [RegExp, Format][] = [
  [/\.(jsonl|ndjson|json)$/i, 'jsonl'],
  [/\.(parquet|pq)$/i, 'parquet'],
  [/\.xls[xm]$/i, 'xlsx'],
];
const UNSUPPORTED = /\.(xls|xlsb|ods|numbers|zip|bz2|xz|zst|dta|sav|sas7bdat|rds|pkl|h5|npz|feather|arrow)$/i;

export async function openSource(file: string, request: Request, hash: Hash): Promise<Source> {
  const bytes = readBytes(file, request.name, hash);
  switch (request.options.format ?? formatOf(file)) {
    case 'jsonl':
      return { layout: 'records', unit: 'line', batches: (await import('./jsonl.js')).jsonlBatches(bytes, request) };
    case 'parquet':
      return { layout: 'records', unit: 'row', batches: (await import('./parquet.js')).parquetBatches(bytes, request) };
    case 'xlsx':
      return { layout: 'grid', unit: 'row', batches: (await import('./xlsx.js')).xlsxBatches(bytes, request) };
    default:
      return { layout: 'grid', unit: 'line', batches: csvBatches(bytes, request) };
  }
}

function formatOf(file: string): Format {
  const unzipped = file.replace(/\.gz$/i, '');
  if (UNSUPPORTED.test(unzipped)) {
    throw new InputError(`${file}: this format is not supported. Save it as CSV, JSON Lines, Parquet or xlsx.`);
  }
  return EXTENSIONS.find(([extension]) => extension.test(unzipped))?.[1] ?? 'csv';
}
