import Papa from 'papaparse';

// A spreadsheet would run these as formulas. Text that already has the guarding apostrophe gets another, so that
// removing one always restores the original. Negative numbers are left as numbers.
const FORMULA = /^(?!-(inf|\d+(\.\d+)?(e[+-]?\d+)?)$)'*[=+\-@\t\r]/;

/** CSV with a header and a final line end, safe to open in a spreadsheet. */
export function toCsv(columns: readonly string[], rows: Iterable<Record<string, unknown>>): string {
  return csvLines(columns, rows, [[...columns]]);
}

/** The same in pieces, for rows that need not all be in memory. No batch is empty. */
export async function* csvChunks(
  columns: readonly string[],
  batches: AsyncIterable<Iterable<Record<string, unknown>>>,
): AsyncGenerator<string> {
  yield toCsv(columns, []);
  for await (const rows of batches) yield csvLines(columns, rows, []);
}

function csvLines(columns: readonly string[], rows: Iterable<Record<string, unknown>>, lines: unknown[][]): string {
  for (const row of rows) lines.push(columns.map((column) => (Object.hasOwn(row, column) ? cell(row[column]) : '')));
  return `${Papa.unparse(lines, { newline: '\n', escapeFormulae: FORMULA })}\n`;
}

function cell(value: unknown): unknown {
  return value === Infinity ? 'inf' : value === -Infinity ? '-inf' : value;
}
