// The conditions that a search may put to a column. A chain is a list of codes, and each start of it is one condition.
import { greatest, range, sort, sum } from 'd3-array';

import { indices } from '../../model/sort.js';
import { rowCountOf, type ScoredRows, scoresByCode, type TreeColumn } from './tree.js';

export interface ChainedColumn extends TreeColumn {
  readonly chains: readonly (readonly number[])[];
}

/** With at most this many levels, every way to part them is tried. */
const MOST_FOR_SUBSETS = 6;
/** Levels are ranked by their scores only if they differ by this many deviations more than chance would make them. */
const RANKING_DEVIATIONS = 4;

export function chained(column: TreeColumn, data: ScoredRows): ChainedColumn {
  const counts = new Int32Array(column.size);
  for (const code of column.codes) counts[code]++;
  const used = range(column.size).filter((code) => counts[code] > 0);
  if (column.roundness) {
    // Blanks go with the low values, or with the high ones.
    const numbers = range(1, column.size);
    return { ...column, chains: counts[0] ? [[0, ...numbers.slice(0, -1)], numbers] : [numbers.slice(0, -1)] };
  }
  if (used.length > MOST_FOR_SUBSETS) {
    return { ...column, chains: [...used.map((code) => [code]), ...rankings(column, data, used, counts)] };
  }
  // The last level stays outside. Every set of the others starts one that has the last of them.
  const others = used.slice(0, -1);
  const subsets = range(2 ** (others.length - 1), 2 ** others.length);
  return { ...column, chains: subsets.map((bits) => others.filter((_, at) => bits & (1 << at))) };
}

/** The levels in order of one choice's advantage over another, for each choice and the best of the others. */
function rankings(column: TreeColumn, data: ScoredRows, used: number[], counts: Int32Array): number[][] {
  const { choices, scores } = data;
  const rows = indices(rowCountOf(data));
  const totals = scoresByCode(column, data, rows);
  const overall = (choice: number): number => sum(used, (code) => totals[code * choices + choice]);
  return range(1, choices).flatMap((choice) => {
    const rival = greatest(range(choices).toSpliced(choice, 1), overall)!;
    const mean = (overall(choice) - overall(rival)) / rows.length;
    const [excess, squares] = [new Float64Array(column.size), new Float64Array(column.size)];
    for (const row of rows) {
      const own = scores[row * choices + choice] - scores[row * choices + rival] - mean;
      excess[column.codes[row]] += own;
      squares[column.codes[row]] += own * own;
    }
    const chiSquare = sum(used, (code) => excess[code] ** 2 / squares[code]);
    if (chiSquare < used.length + RANKING_DEVIATIONS * Math.sqrt(2 * used.length)) return [];
    return [sort(used, (code) => excess[code] / counts[code]).slice(0, -1)];
  });
}

/** A number with at most `cuts` of its cuts, evenly spread, and the code there of each code here. */
export function coarsened(column: TreeColumn, cuts: number): { column: TreeColumn; codeOf: Uint8Array } {
  const bins = column.size - 1;
  if (!column.roundness || bins <= cuts + 1) return { column, codeOf: Uint8Array.from(range(column.size)) };
  const codeOf = Uint8Array.from(
    range(column.size),
    (code) => code && 1 + Math.floor(((code - 1) * (cuts + 1)) / bins),
  );
  return { column: { codes: column.codes.map((code) => codeOf[code]), size: cuts + 2, roundness: [] }, codeOf };
}
