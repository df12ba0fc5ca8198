import { InputError } from '../../model/errors.js';
import type { Batch, Request } from './batch.js';
import { readLines } from './lines.js';
import { RecordRows } from './records.js';

const NEEDS_CARE = /[:,[]\s*-?(\d{16}|NaN|Infinity)/;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;

export async function* jsonlBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  const rows = new RecordRows(request, 'line');
  let line = 1;
  for await (const block of readLines(bytes, request, () => line)) {
    for (const text of block.slice(0, -1).split('\n')) {
      const json = text.trim();
      if (json !== '' && !json.startsWith('```')) rows.add(parseLine(json, request.name, line), line);
      line++;
      if (rows.full) yield* rows.take();
    }
  }
  yield* rows.take();
}

function parseLine(json: string, name: string, line: number): unknown {
  try {
    return JSON.parse(NEEDS_CARE.test(json) ? json.replace(TOKEN, preserved) : json);
  } catch {
    throw new InputError(
      `${name}, line ${line}: this is not a complete JSON object. JSON Lines has one object on each line, with no commas or brackets between them.`,
    );
  }
}

/** `JSON.parse` rounds long ids, and refuses the NaN and Infinity that Python writes. */
function preserved(token: string): string {
  return token === 'NaN' ? 'null' : /^-?(\d{16,}|Infinity)$/.test(token) ? `"${token}"` : token;
}
