import Papa from 'papaparse';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { type Batch, findHeader, HEADER_SEARCH_ROWS, type Request } from './batch.js';
import { countOf, readLines } from './lines.js';

const SEPARATORS = [',', ';', '\t', '|'];

export async function* csvBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  let separator: string | undefined;
  let parser: Papa.Parser | undefined;
  let line = 1;
  let unfinished = '';
  const badQuote = (at: number): InputError =>
    new InputError(
      `${request.name}, line ${at}: a quote is not closed where its cell ends. Close it, and write a quote inside quotes as "".`,
    );
  for await (const block of readLines(bytes, request, () => line + countOf('\n', unfinished))) {
    const text = unfinished + block;
    separator ??= chooseSeparator(text, request);
    // Splitting, the fast mode, is in fact slower than scanning.
    parser ??= new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: false });
    const { data: rows, errors, meta } = parser.parse(text, 0, true) as Papa.ParseResult<string[]>;
    unfinished = text.slice(meta.cursor);

    const first = line;
    const multiline = text.includes('"') && countOf('\n', text) !== rows.length;
    const starts = multiline ? startLines(rows, first) : undefined;
    const lineOf = (index: number): number => (starts ? starts[index] : first + index);
    if (errors.length > 0) throw badQuote(lineOf(errors[0].row ?? 0));
    const swallowing = multiline ? rows.findIndex((cells) => swallowsRows(cells, separator!)) : -1;
    if (swallowing >= 0) throw badQuote(lineOf(swallowing));
    line = lineOf(rows.length);
    if (unfinished.length > LIMITS.lineLength) throw badQuote(line);
    if (rows.length > 0) yield { rows, lineOf, separator };
  }
  if (unfinished !== '') throw badQuote(line);
}

/** The one that reveals the wanted columns. Counting separators is misled by titles and decimal commas. */
function chooseSeparator(text: string, { wanted }: Request): string {
  const scores = SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: HEADER_SEARCH_ROWS });
    return findHeader(data, wanted).score;
  });
  return SEPARATORS[scores.indexOf(Math.max(...scores))];
}

function startLines(rows: string[][], first: number): number[] {
  const starts = [first];
  for (const cells of rows) starts.push(cells.reduce((line, cell) => line + countOf('\n', cell), starts.at(-1)! + 1));
  return starts;
}

/** Two stray quotes in one column make a valid cell of everything between them: whole rows' worth of separators. */
function swallowsRows(cells: string[], separator: string): boolean {
  return cells.some((cell) => {
    const breaks = countOf('\n', cell);
    const prose = cell.includes(`${separator} `);
    return breaks > 0 && cells.length > 2 && !prose && countOf(separator, cell) === breaks * (cells.length - 1);
  });
}
