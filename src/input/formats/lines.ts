import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { grouped, quoted } from '../wording.js';
import type { Request } from './batch.js';

export class EncodingError extends InputError {}

const FIRST_BLOCK_LENGTH = 60_000;

export function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/**
 * Text in blocks of whole lines, each ended by `\n` whatever the file uses. The first block is long enough to hold
 * the header. `nextLine` gives the number of the first line not yet taken, which the caller counts anyway.
 */
export async function* readLines(
  bytes: AsyncIterable<Buffer>,
  { name, options: { encoding = 'utf-8' } }: Request,
  nextLine: () => number,
): AsyncGenerator<string> {
  const decoder = decoderFor(encoding);
  const undecodable = (line: number): EncodingError =>
    new EncodingError(
      `${name}, line ${line}: this is not ${encoding} text. Name its encoding with --encoding (Excel writes windows-1252, ` +
        'or utf-16le for "Unicode text"), or its format with --format if it is xlsx or Parquet.',
    );
  let pending = '';
  let started = false;
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      const readable = new TextDecoder(encoding).decode(chunk);
      // A later chunk may begin in the middle of a valid character.
      const valid = (started ? readable.replace(/^\ufffd{1,3}/, '') : readable).split('\ufffd')[0];
      throw undecodable(nextLine() + countOf('\n', unixLines(pending + valid)));
    }
  };
  for await (const chunk of bytes) {
    pending += decode(chunk);
    // UTF-16 with no byte-order mark passes for UTF-8 that has a NUL beside every letter.
    if (!started && countOf('\0', pending.slice(0, 8)) >= 3) throw undecodable(1);
    if (!started && pending.length < FIRST_BLOCK_LENGTH) continue;
    // A final \r may be half of \r\n, so it waits.
    const held = pending.endsWith('\r') ? '\r' : '';
    const text = unixLines(held ? pending.slice(0, -1) : pending);
    const end = text.lastIndexOf('\n') + 1;
    if ((end > 0 ? text.indexOf('\n') : text.length) > LIMITS.lineLength) {
      throw new InputError(
        `${name}, line ${nextLine()}: the line is longer than the limit of ${grouped(LIMITS.lineLength)} characters. Give each row a line of its own.`,
      );
    }
    pending = text.slice(end) + held;
    if (end === 0) continue;
    started = true;
    yield text.slice(0, end);
  }
  pending += decode();
  if (pending !== '') yield unixLines(`${pending}\n`);
}

function unixLines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\r?\n|\r/g, '\n') : text;
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new InputError(
      `--encoding ${quoted(encoding)} is not known. Try utf-8, windows-1252, utf-16le or shift_jis.`,
    );
  }
}
