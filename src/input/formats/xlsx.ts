import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { folded } from '../values/text.js';
import { listed, quoted } from '../wording.js';
import { type Batch, faultIn, type Request, type Row } from './batch.js';
import { wholeFile } from './file.js';
import { findHeader, HEADER_SEARCH_ROWS } from './header.js';
import { type SheetRow, UNCALCULATED, Workbook } from './workbook.js';

export async function* xlsxBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  const content = await wholeFile(bytes, request.name, LIMITS.workbookBytes);
  try {
    const book = await Workbook.open(content);
    const { part, header } = await chooseSheet(book, request);
    if (!header) return;
    const names = Array.from(header.cells, (name) => name ?? '');
    yield { names, rows: [], lineOf: () => header.number };
    for await (const some of book.rows(part)) {
      const rows = some.filter(({ number }) => number > header.number);
      yield { rows: rows.map((row) => checked(row, names, request)), lineOf: (index) => rows[index].number };
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw faultIn(request, `cannot be read as xlsx (${(error as Error).message}). Save it again as .xlsx or CSV.`);
  }
}

function checked({ number, cells, faulty }: SheetRow, names: Row, request: Request): Row {
  for (const column of request.used) {
    const value = (cells[column] ??= '');
    if (!faulty?.includes(column) || request.options.missingValues?.includes(String(value))) continue;
    const fault =
      value === UNCALCULATED
        ? 'a formula that was never calculated. Open the workbook in a spreadsheet, recalculate it and save it.'
        : `the error ${quoted(String(value))}. Correct it or, if it means "missing", list it in --missing-values.`;
    throw faultIn(request, `column ${quoted(String(names[column]))} holds ${fault}`, number);
  }
  return cells;
}

async function chooseSheet(book: Workbook, request: Request): Promise<{ part: string; header?: SheetRow }> {
  const names = (some: readonly { name: string }[]): string => listed(some.map(({ name }) => name));
  const asked = request.options.sheet;
  const named = asked && (book.sheets.find(({ name }) => folded(name) === folded(asked)) ?? book.sheets[+asked - 1]);
  if (asked && !named) {
    throw faultIn(request, `there is no sheet ${quoted(asked)}. Give --sheet one of ${names(book.sheets)}.`);
  }
  const sheets = [];
  for (const sheet of named ? [named] : book.sheets) {
    const top: SheetRow[] = [];
    for await (const rows of book.rows(sheet.part)) if (top.push(...rows) >= HEADER_SEARCH_ROWS) break;
    const { index, score } = findHeader(
      top.map(({ cells }) => cells),
      request.wanted,
    );
    sheets.push({ ...sheet, header: top[index], score });
  }
  const best = Math.max(...sheets.map(({ score }) => score));
  // Any sheet with a state, an action and more could be the data, even if another has further columns.
  const likely = sheets.filter(({ score }) => score >= Math.min(best, 3));
  if (likely.length === 1 || best < 1) return likely[0];
  throw faultIn(
    request,
    `the sheets ${names(likely)} could each hold the data. Choose one with --sheet, or for a policy or initial file save that sheet alone.`,
  );
}
