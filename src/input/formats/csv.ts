import { createRequire } from 'node:module';
import type { ParseResult } from 'papaparse';

import { LIMITS } from '../limits.js';
import { type Batch, faultIn, type Request, type Row } from './batch.js';
import { readLines } from './file.js';
import { findHeader, HEADER_SEARCH_ROWS } from './header.js';

const require = createRequire(import.meta.url);
// Importing it would first scan its source for exports, which takes six times as long as loading it.
export const Papa = require('papaparse') as typeof import('papaparse');
const SEPARATORS = [',', ';', '\t', '|'];
const BAD_QUOTE = 'a quote is not closed where its cell ends. Close it, and write a quote inside quotes as "".';

export async function* csvBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  let separator = '';
  let names: Row | undefined;
  let line = 1;
  let unfinished = '';
  for await (const block of readLines(bytes, request, () => line + countOf('\n', unfinished))) {
    const text = unfinished + block;
    if (!/\S/.test(text)) {
      line += countOf('\n', text);
      continue;
    }
    const first = line;
    if (names && !text.includes('"')) {
      const rows = splitUnquoted(
        text,
        separator,
        names.map((name, at) => name !== '' && !request.used.has(at)),
      );
      line += rows.length;
      yield { rows, lineOf: (index) => first + index };
      continue;
    }
    if (!names) separator = chooseSeparator(text, request);
    // Papaparse's fast mode is in fact slower than its scanning.
    const parser = new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: false });
    const { data: rows, errors, meta } = parser.parse(text, 0, true) as ParseResult<string[]>;
    unfinished = text.slice(meta.cursor);
    const starts = countOf('\n', text) === rows.length ? undefined : startLines(rows, first);
    const lineOf = (index: number): number => (starts ? starts[index] : first + index);
    if (errors.length > 0) throw faultIn(request, BAD_QUOTE, lineOf(errors[0].row ?? 0));
    const swallowing = starts ? rows.findIndex((row) => swallowsRows(row, separator)) : -1;
    if (swallowing >= 0) throw faultIn(request, BAD_QUOTE, lineOf(swallowing));
    line = lineOf(rows.length);
    if (unfinished.length > LIMITS.lineLength) throw faultIn(request, BAD_QUOTE, line);
    if (names) {
      yield { rows, lineOf };
      continue;
    }
    const { index: header } = findHeader(rows, request.wanted);
    if (header < 0) continue;
    const below = rows.slice(header + 1);
    // With commas, a further cell in every row is more likely half of a number, unless the first is quoted as R does.
    const mayBeFromR = separator !== ',' || /\n"\d+",/.test(text);
    names = mayBeFromR && haveRowNames(below, rows[header].length) ? ['', ...rows[header]] : rows[header];
    yield { names, separator, rows: below, lineOf: (index) => lineOf(header + 1 + index) };
  }
  if (unfinished !== '') throw faultIn(request, BAD_QUOTE, line);
}

/**
 * What papaparse makes of lines with no quotes, in a third of the time: small whole numbers never become text, and a
 * cell in an `unused` column is cut to its first character, which shows whether the row is blank.
 */
export function splitUnquoted(text: string, separator: string, unused: readonly boolean[]): Row[] {
  const [SEPARATOR, NEWLINE, ZERO] = [separator.charCodeAt(0), 10, 48];
  const blank = unused.map((): Row[number] => '');
  const rows: Row[] = [];
  for (let at = 0; at < text.length;) {
    const row = blank.slice();
    let column = 0;
    for (let character = 0; character !== NEWLINE; column++, at++) {
      const start = at;
      let whole = 0;
      while ((character = text.charCodeAt(at)) >= ZERO && character <= ZERO + 9) {
        whole = (whole * 10 + character - ZERO) | 0;
        at++;
      }
      const digits = at - start;
      while (character !== SEPARATOR && character !== NEWLINE) character = text.charCodeAt(++at);
      if (digits === at - start && (digits === 1 || (digits > 1 && digits < 10 && text.charCodeAt(start) !== ZERO)))
        row[column] = whole;
      else row[column] = unused[column] && at > start ? text[start] : text.slice(start, at);
    }
    if (column < row.length) row.length = column;
    rows.push(row);
  }
  return rows;
}

/** The one that reveals the wanted columns. Counting separators is misled by titles and decimal commas. */
function chooseSeparator(text: string, { wanted }: Request): string {
  const scores = SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: HEADER_SEARCH_ROWS });
    return findHeader(data, wanted).score;
  });
  return SEPARATORS[scores.indexOf(Math.max(...scores))];
}

/** R's write.table starts each row with a name of its own, and gives that column no place in the header. */
function haveRowNames(rows: readonly string[][], width: number): boolean {
  const full = rows.filter((row) => row.length > 1);
  const named = full.every((row) => row.length === width + 1) && full.some((row) => row[width].trim() !== '');
  return named && new Set(full.map((row) => row[0]).filter((name) => /^\d+$/.test(name))).size === full.length;
}

function startLines(rows: readonly string[][], first: number): number[] {
  const starts = [first];
  for (const row of rows) starts.push(row.reduce((line, cell) => line + countOf('\n', cell), starts.at(-1)! + 1));
  return starts;
}

/** Two stray quotes in one column make a valid cell of all between them: the rest of a row, and the start of another. */
function swallowsRows(row: readonly string[], separator: string): boolean {
  return row.some((cell, column) => {
    if (row.length <= 2 || !cell.includes('\n')) return false;
    const lines = `${separator.repeat(column)}${cell}${separator.repeat(row.length - 1 - column)}`.split('\n');
    return lines.every((line) => countOf(separator, line) === row.length - 1);
  });
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}
