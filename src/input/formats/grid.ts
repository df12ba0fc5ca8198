// What CSV files and worksheets share: titles above the header, and blank rows and repeated headers below it.
import { INPUT_LIMITS } from '../limits.js';
import { trimmed } from '../values/text.js';
import { type Header, looseName, type InputRow } from './header.js';
import type { RowSink } from './sink.js';

/** The first of the rows that name the most expected columns or, if none names any, the first with the most words. */
export function findHeader(rows: readonly InputRow[], sink: RowSink): { index: number; score: number } {
  let best = { index: -1, score: 0 };
  rows.slice(0, INPUT_LIMITS.headerRows).forEach((row, index) => {
    const names = new Set(row.map((text) => looseName(trimmed(text))).filter((name) => name !== ''));
    const matches = [...names].filter((name) => sink.expects(name)).length;
    const score = matches > 0 ? matches : 1 - 1 / (1 + wordiness(row));
    if (score > best.score) best = { index, score };
  });
  return best;
}

/** Numbers count for little, as do blanks but for the first, which pandas and R leave above their row names. */
function wordiness(row: InputRow): number {
  const cells = row.map(trimmed).filter((text) => text !== '');
  const words = cells.filter((text) => /\p{L}/u.test(text)).length;
  const unnamed = words > 1 && trimmed(row[0] ?? '') === '' ? 1 : 0;
  return words + unnamed + (cells.length > 1 ? 0.5 : cells.length / 4);
}

/** Whether a row is neither blank nor the header again. */
export function dataTest({ names, used }: Header): (row: InputRow) => boolean {
  const columns = [...used];
  const [telling = 0] = columns;
  const nameInitial = names[telling].charCodeAt(0);
  // Under the names 0, 1 and 2, a row of those numbers is data.
  const namesAreWords = columns.some((at) => Number.isNaN(Number(names[at])));
  return (row) => {
    // Most rows show by one cell that they are data, which saves a tenth of a command.
    const cell = row[telling] ?? '';
    if (typeof cell === 'number') return true;
    const initial = cell.charCodeAt(0);
    if (initial > 32 && initial < 127 && (initial !== nameInitial || !cell.startsWith(names[telling]))) return true;
    if (row.every((other) => trimmed(other) === '')) return false;
    return !namesAreWords || columns.some((at) => trimmed(row[at] ?? '') !== names[at]);
  };
}
