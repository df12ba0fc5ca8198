import Papa, { type ParseResult } from 'papaparse';

import { INPUT_LIMITS } from '../limits.js';
import { trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import { counted } from '../wording.js';
import type { InputFile } from './file.js';
import { dataTest, findHeader } from './grid.js';
import type { InputRow } from './header.js';
import type { RowSink } from './sink.js';
import { readLines } from './text-lines.js';

const SEPARATORS = [',', ';', '\t', '|'];
const PREVIEW_ROWS = 1000;
const BAD_QUOTE = 'a quote is not closed where its cell ends. Close it, and write a quote inside quotes as "".';

export async function readCsv(file: InputFile, sink: RowSink): Promise<void> {
  let separator = '';
  let parser!: Papa.Parser;
  let add: ((row: InputRow) => void) | undefined;
  /** A row whose quotes are still open at the end of a block. */
  let unfinished = '';
  for await (const block of readLines(file, sink)) {
    const text = unfinished + block;
    if (!/\S/.test(text)) {
      sink.line += countOf('\n', text);
      continue;
    }
    if (!add) {
      separator = chooseSeparator(text, sink);
      // Papaparse's fast mode is in fact slower than its scanning.
      parser = new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: false });
    }
    const { data: rows, errors, meta } = parser.parse(text, 0, true) as ParseResult<string[]>;
    if (errors.length > 0) throw sink.error(BAD_QUOTE, sink.line + 1 + countOf('\n', text.slice(0, errors[0].index)));
    const spansLines = text.includes('"') && countOf('\n', text) > rows.length;
    const header = add ? -1 : findHeader(rows, sink).index;
    for (let at = 0; at < rows.length; at++) {
      sink.line++;
      if (spansLines && swallowsRows(rows[at], separator)) throw new RowError(BAD_QUOTE);
      if (at === header) add = startRows(rows.slice(at), separator, text, sink);
      else add?.(rows[at]);
      if (spansLines) sink.line += countOf('\n', rows[at].join());
    }
    unfinished = text.slice(meta.cursor);
    if (unfinished.length > INPUT_LIMITS.lineLength) break;
  }
  if (unfinished !== '') throw sink.error(BAD_QUOTE, sink.line + 1);
}

/** Takes the header, and gives the means to add each row below it. */
function startRows(
  [top, ...below]: string[][],
  separator: string,
  text: string,
  sink: RowSink,
): (row: InputRow) => void {
  // With commas, a further cell in every row is more likely half of a number, unless the first is quoted as R does.
  const fromR = (separator !== ',' || /\n"\d+",/.test(text)) && haveRowNames(below, top.length);
  const header = sink.start(fromR ? ['', ...top] : top, separator);
  const { names, notation, used } = header;
  notation.decimalMark.preview(below.slice(0, PREVIEW_ROWS).flatMap((row) => row.filter((_, at) => used.has(at))));
  const isData = dataTest(header);
  const namedWidth = names.findLastIndex((name) => name !== '') + 1;
  /** That of the first row of data, which may differ from the header's by a trailing separator. */
  let width: number | undefined;
  return (row) => {
    if (!isData(row)) return;
    width ??= row.length;
    const isLong = row.length > names.length && (row.length !== width || row.slice(names.length).some(trimmed));
    if (row.length >= namedWidth && !isLong) return sink.add(row);
    const remedy = isLong
      ? 'Put quotes around any value that holds the separator, such as a decimal comma, and name every column.'
      : 'Complete the row, or remove it if it is a note or was cut short.';
    throw new RowError(`${counted(row.length, 'cell')} where the header has ${names.length}. ${remedy}`);
  };
}

/** The one that reveals the expected columns. Counting separators is misled by titles and decimal commas. */
function chooseSeparator(text: string, sink: RowSink): string {
  const scores = SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: INPUT_LIMITS.headerRows });
    return findHeader(data, sink).score;
  });
  return SEPARATORS[scores.indexOf(Math.max(...scores))];
}

/** R's write.table starts each row with a name of its own, and gives that column no place in the header. */
function haveRowNames(rows: readonly string[][], width: number): boolean {
  const full = rows.filter((row) => row.length > 1);
  const named = full.every((row) => row.length === width + 1) && full.some((row) => row[width].trim() !== '');
  return named && new Set(full.map((row) => row[0]).filter((name) => /^\d+$/.test(name))).size === full.length;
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
