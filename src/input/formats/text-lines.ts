import { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import { grouped, quoted } from '../wording.js';
import { type InputFile, peek, readBytes } from './file.js';
import { refuseByContent } from './foreign.js';
import type { RowSink } from './sink.js';

const FIRST_BLOCK_LENGTH = 60_000;

/**
 * Text in blocks of whole lines, each ended by `\n` whatever the file uses. The first block is long enough to hold
 * the header. The caller counts the lines in `sink.line`.
 */
export async function* readLines(file: InputFile, sink: RowSink): AsyncGenerator<string> {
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

async function* decoded(file: InputFile, sink: RowSink): AsyncGenerator<string> {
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
  const { start, pieces } = await peek(readBytes(file, sink.hash));
  if (!getBOMEncoding(start)) refuseByContent(file.name, start);
  const decoder = new TextDecoder(getBOMEncoding(start) ?? encoding, { fatal: true });
  try {
    for await (const piece of pieces) yield decoder.decode(piece, { stream: true });
    yield decoder.decode();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const remedy = borrowed
      ? 'Save it as UTF-8 ("CSV UTF-8" in Excel).'
      : 'Name its encoding with --encoding (Excel writes windows-1252).';
    throw sink.error(`at or after line ${sink.line + 1}, this is not ${decoder.encoding} text. ${remedy}`);
  }
}

function unixLines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\r?\n|\r/g, '\n') : text;
}
