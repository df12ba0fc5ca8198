import Papa from 'papaparse';

// A spreadsheet would run these as formulas. Text that already has the guarding apostrophe gets another, so that
// removing one always restores the original. Negative numbers are left as numbers.
const FORMULA = /^(?!-(inf|\d+(\.\d+)?(e[+-]?\d+)?)$)'*[=+\-@\t\r]/;

/** CSV with a header and a final line end, safe to open in a spreadsheet. */
export function toCsv(columns: readonly string[], rows: Iterable<Record<string, unknown>>): string {
  const lines: unknown[][] = [[...columns]];
  for (const row of rows) lines.push(columns.map((column) => (Object.hasOwn(row, column) ? cell(row[column]) : '')));
  return `${Papa.unparse(lines, { newline: '\n', escapeFormulae: FORMULA })}\n`;
}

function cell(value: unknown): unknown {
  return value === Infinity ? 'inf' : value === -Infinity ? '-inf' : value;
}
