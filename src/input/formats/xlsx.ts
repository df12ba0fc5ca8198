import readWorkbook from 'read-excel-file/node';

import { InputError } from '../../model/errors.js';
import { folded } from '../values/text.js';
import { LIMITS } from '../limits.js';
import { listed, quoted } from '../wording.js';
import { type Batch, type Row, cellText, findHeader, type Request } from './batch.js';
import { wholeFile } from './bytes.js';

interface Sheet {
  readonly name: string;
  readonly rows: readonly Row[];
}

export async function* xlsxBatches(bytes: AsyncIterable<Buffer>, request: Request): AsyncGenerator<Batch> {
  const content = await wholeFile(bytes, request.name, LIMITS.workbookBytes);
  const workbook = await readWorkbook(content, { parseNumber }).catch((error: Error) => {
    throw new InputError(`${request.name}: cannot be read as xlsx (${error.message}). Save it again as .xlsx or CSV.`);
  });
  const sheets = workbook.map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(cellText)) }));
  yield { rows: chooseSheet(sheets, request).rows, lineOf: (index) => index + 1 };
}

/** Excel stores 2.2 as 2.2000000000000002. Ids too long for a number keep their digits. */
function parseNumber(text: string): string | number {
  return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? text : Number(text);
}

function chooseSheet(sheets: readonly Sheet[], { name, options, wanted }: Request): Sheet {
  const names = (some: readonly Sheet[]): string => listed(some.map((sheet) => sheet.name));
  const asked = options.sheet;
  if (asked !== undefined) {
    const sheet = sheets.find((candidate) => folded(candidate.name) === folded(asked)) ?? sheets[Number(asked) - 1];
    if (!sheet)
      throw new InputError(`${name}: there is no sheet ${quoted(asked)}. Give --sheet one of ${names(sheets)}.`);
    return sheet;
  }
  const scores = sheets.map(({ rows }) => findHeader(rows, wanted).score);
  const best = Math.max(...scores);
  // Any sheet with a state, an action and more could be the data, even if another has further columns.
  const likely = sheets.filter((_, index) => scores[index] >= Math.min(best, 3));
  if (likely.length === 1 || best < 1) return likely[0];
  throw new InputError(
    `${name}: the sheets ${names(likely)} could each hold the data. Choose one with --sheet, or for a policy or initial file save that sheet alone.`,
  );
}
