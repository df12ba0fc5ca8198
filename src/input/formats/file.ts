import type { Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';

import { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import { grouped, quoted } from '../wording.js';
import type { RowSink } from './sink.js';

/** Few enough rows that they are garbage before the collector has to copy them. */
const PIECE_BYTES = 1 << 16;
const FIRST_BLOCK_LENGTH = 60_000;
const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file. Check the name and the folder.',
  ENOTDIR: 'no such file. Check the name and the folder.',
  ENAMETOOLONG: 'no such file. Check the name and the folder.',
  EISDIR: 'this is a folder. Name a file inside it or, if it holds one Parquet table, give --format parquet.',
  EACCES: 'permission to read it was denied. Check its owner and mode.',
  Z_BUF_ERROR: 'the gzip data stops short. Copy or compress the file again.',
  Z_DATA_ERROR: 'the gzip data is damaged. Copy or compress the file again.',
};

export function fileName(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** A file's content, unzipped if it is gzip. `hash` receives the bytes as they are stored. */
async function* readBytes(file: string, hash: Hash): AsyncGenerator<Buffer> {
  const stream = file === '-' ? process.stdin : createReadStream(file, { highWaterMark: 16 * PIECE_BYTES });
  try {
    const chunks = stream[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
    const first = await chunks.next();
    const stored = async function* (): AsyncGenerator<Buffer> {
      for (let chunk = first; !chunk.done; chunk = await chunks.next()) {
        hash.update(chunk.value);
        yield chunk.value;
      }
    };
    const zipped = first.value?.[0] === 0x1f && first.value[1] === 0x8b;
    // A failure also destroys the last stream, so it surfaces in the iteration and the callback has nothing to do.
    yield* zipped ? pipeline(stored, createGunzip({ chunkSize: 4 * PIECE_BYTES }), () => {}) : stored();
  } catch (error) {
    const fault = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''];
    throw fault ? new InputError(`${fileName(file)}: ${fault}`) : error;
  } finally {
    stream.destroy();
  }
}

export async function wholeFile(file: string, hash: Hash, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(file, hash)) {
    size += chunk.length;
    if (size > limit)
      throw new InputError(`${fileName(file)}: the limit for this format is ${limit / 1e6} MB. Save it as CSV.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * Text in blocks of whole lines, each ended by `\n` whatever the file uses. The first block is long enough to hold
 * the header. The caller counts the lines in `sink.line`.
 */
export async function* readLines(file: string, sink: RowSink): AsyncGenerator<string> {
  let pending = '';
  let least = FIRST_BLOCK_LENGTH;
  for await (const piece of decoded(file, sink)) {
    pending += piece;
    if (pending.length < least) continue;
    // A final \r may be half of \r\n, so it waits.
    const held = pending.endsWith('\r') ? '\r' : '';
    const text = unixLines(held ? pending.slice(0, -1) : pending);
    const end = text.lastIndexOf('\n') + 1;
    if ((end > 0 ? text.indexOf('\n') : text.length) > INPUT_LIMITS.lineLength) {
      const message = `the line is longer than the limit of ${grouped(INPUT_LIMITS.lineLength)} characters. Give each row a line of its own.`;
      throw sink.error(message, sink.line + 1);
    }
    sink.requireFewRows(sink.line - INPUT_LIMITS.headerRows);
    pending = text.slice(end) + held;
    if (end === 0) continue;
    least = 0;
    yield text.slice(0, end);
  }
  if (pending !== '') yield unixLines(`${pending}\n`);
}

async function* decoded(file: string, sink: RowSink): AsyncGenerator<string> {
  const { encoding = 'utf-8', borrowed } = sink.options;
  // The lighter build lacks only East Asian encodings, and no byte-order mark names one.
  const { getBOMEncoding, normalizeEncoding, TextDecoder } = await (encoding === 'utf-8'
    ? import('@exodus/bytes/encoding-lite.js')
    : import('@exodus/bytes/encoding.js'));
  if (!normalizeEncoding(encoding)) {
    throw new InputError(
      `--encoding ${quoted(encoding)} is not known. Try utf-8, windows-1252, utf-16le or shift_jis.`,
    );
  }
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const chunk of readBytes(file, sink.hash)) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? encoding, { fatal: true });
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        yield decoder.decode(chunk.subarray(at, at + PIECE_BYTES), { stream: true });
      }
    }
    yield decoder?.decode() ?? '';
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const remedy = borrowed
      ? 'Save it as UTF-8 ("CSV UTF-8" in Excel).'
      : 'Name its encoding with --encoding (Excel writes windows-1252), or its format with --format if it is xlsx or Parquet.';
    throw sink.error(`at or after line ${sink.line + 1}, this is not ${decoder?.encoding} text. ${remedy}`);
  }
}

function unixLines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\r?\n|\r/g, '\n') : text;
}
