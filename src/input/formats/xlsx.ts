import { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import { folded } from '../values/text.js';
import { RowError } from '../values/value.js';
import { listed, quoted } from '../wording.js';
import { type InputFile, wholeFile } from './file.js';
import { refuseByContent } from './foreign.js';
import { dataTest, findHeader } from './grid.js';
import type { InputRow } from './header.js';
import type { RowSink } from './sink.js';
import { openWorkbook, type Worksheet, type SheetRow, UNCALCULATED } from './workbook.js';

export async function readXlsx(file: InputFile, sink: RowSink): Promise<void> {
  const content = await wholeFile(file, sink.hash, INPUT_LIMITS.workbookBytes);
  refuseByContent(file.name, content, 'xlsx');
  try {
    const { rows, header } = chooseSheet(openWorkbook(content), sink);
    if (!header) return;
    const isData = dataTest(sink.start(Array.from(header.cells, (name) => String(name ?? ''))));
    for (const row of rows()) {
      sink.line = row.number;
      if (row.number > header.number && isData(checked(row, sink))) sink.add(row.cells);
    }
  } catch (error) {
    if (error instanceof InputError || error instanceof RowError) throw error;
    throw sink.error(`cannot be read as xlsx (${(error as Error).message}). Save it again as .xlsx or CSV.`);
  }
}

function checked({ cells, faulty }: SheetRow, { usedColumns, options }: RowSink): InputRow {
  for (const { name, column } of usedColumns) {
    const value = (cells[column] ??= '');
    if (!faulty.includes(column) || options.missingValues?.includes(String(value))) continue;
    const fault =
      value === UNCALCULATED
        ? 'a formula that was never calculated. Open the workbook in a spreadsheet, recalculate it and save it.'
        : `the error ${quoted(String(value))}. Correct it or, if it means "missing", list it in --missing-values.`;
    throw new RowError(`column ${quoted(name)} holds ${fault}`);
  }
  return cells;
}

function chooseSheet(sheets: readonly Worksheet[], sink: RowSink): Worksheet & { header?: SheetRow } {
  const names = (some: readonly Worksheet[]): string => listed(some.map(({ name }) => name));
  const asked = sink.options.sheet;
  const shown = sheets.filter(({ isHidden }) => !isHidden);
  const named = asked && (sheets.find(({ name }) => folded(name) === folded(asked)) ?? shown[+asked - 1]);
  if (asked && !named) throw sink.error(`there is no sheet ${quoted(asked)}. Give --sheet one of ${names(sheets)}.`);
  if (!named && shown.length === 0) throw sink.error(`every sheet is hidden. Give --sheet one of ${names(sheets)}.`);
  const scored = [];
  for (const sheet of named ? [named] : shown) {
    const top: SheetRow[] = [];
    for (const row of sheet.rows()) if (top.push(row) >= INPUT_LIMITS.headerRows) break;
    const cells = top.map((row) => row.cells);
    const { index, score } = findHeader(cells, sink);
    scored.push({ ...sheet, header: top[index], score });
  }
  const best = Math.max(...scored.map(({ score }) => score));
  // Any sheet with a state, an action and more could be the data, even if another has further columns.
  const likely = scored.filter(({ score }) => score >= Math.min(best, 3));
  if (likely.length === 1 || best < 1) return likely[0];
  throw sink.error(
    `the sheets ${names(likely)} could each hold the data. Choose one with --sheet, or for a policy or initial file save that sheet alone.`,
  );
}
