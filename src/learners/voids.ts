// A void is a region of the columns in which something never happens, and chance is no explanation.
import { indices } from '../model/sort.js';
import type { Column } from './columns.js';
import type { Quadratic } from './examples.js';
import { bestSplit, divide } from './splits.js';

/** The log likelihood ratio that a void needs. */
const EVIDENCE = 12;
/** A void may depend on this many columns besides the one at whose end or level it lies. */
const DEPTH = 2;
const LEAST_SIDE = 20;

/**
 * 1 for each row in a void. A void is some levels of a category, or one end of a number, in all the rows or in a node of
 * a small tree. An end must stand out from the rows beside it or else be large, since any smooth tail runs dry at last.
 */
export function findVoids(columns: readonly Column[], happened: Uint8Array): Uint8Array {
  const isVoid = new Uint8Array(happened.length);
  if (!happened.includes(1)) return isVoid.fill(1);
  const large = Math.max(100, 3 * Math.sqrt(happened.length));
  const counts: Quadratic = {
    slope: Float64Array.from(happened),
    curvature: new Float64Array(happened.length).fill(1),
  };

  const search = (rows: Int32Array, depth: number): void => {
    const hits = rows.reduce((sum, row) => sum + happened[row], 0);
    for (;;) {
      if (hits === 0 || hits === rows.length) return;
      const found = columns.map((column) => voidOf(column, rows, happened, hits, large));
      const widest = found.reduce((best, { size }, index) => (size > found[best].size ? index : best), 0);
      if (!found[widest]?.size) break;
      const [inside, outside] = divide(rows, columns[widest], found[widest].isInside);
      for (const row of inside) isVoid[row] = 1;
      rows = outside;
    }
    const noise = (hits / rows.length) * (1 - hits / rows.length);
    const split = depth > 0 ? bestSplit(columns, rows, counts, LEAST_SIDE, noise) : undefined;
    if (!split || split.gain < EVIDENCE * noise) return;
    for (const side of divide(rows, columns[split.column], split.isLeft)) search(side, depth - 1);
  };
  search(indices(happened.length), DEPTH);
  return isVoid;
}

function voidOf(
  { codes, size: codeCount, centres }: Column,
  rows: Int32Array,
  happened: Uint8Array,
  allHits: number,
  large: number,
): { isInside: Uint8Array; size: number } {
  const [count, hits] = [new Int32Array(codeCount), new Int32Array(codeCount)];
  for (let i = 0; i < rows.length; i++) {
    count[codes[rows[i]]]++;
    hits[codes[rows[i]]] += happened[rows[i]];
  }
  const isInside = new Uint8Array(codeCount);
  const standsOut = (empty: number): boolean => evidence(empty, rows.length - empty, allHits) > EVIDENCE;
  // A number's blank is a level.
  for (let code = 0; code < (centres ? 1 : codeCount); code++) {
    if (count[code] > 0 && hits[code] === 0 && standsOut(count[code])) isInside[code] = 1;
  }
  for (const direction of centres ? [1, -1] : []) {
    const end = direction > 0 ? 1 : codeCount - 1;
    const isNumber = (code: number): boolean => code >= 1 && code < codeCount;
    let [edge, empty, beside, hitsBeside] = [end, 0, 0, 0];
    for (; isNumber(edge) && hits[edge] === 0; edge += direction) empty += count[edge];
    for (let code = edge; isNumber(code) && beside < empty; code += direction) {
      beside += count[code];
      hitsBeside += hits[code];
    }
    if (evidence(empty, beside, hitsBeside) > EVIDENCE || ((empty >= large || beside === 0) && standsOut(empty))) {
      for (let code = end; code !== edge; code += direction) isInside[code] = 1;
    }
  }
  return { isInside, size: count.reduce((sum, part, code) => sum + part * isInside[code], 0) };
}

/** The log likelihood ratio for two rates against one, when `empty` rows have no hit and `others` have `hits`. */
function evidence(empty: number, others: number, hits: number): number {
  const entropy = (rows: number): number =>
    hits > 0 && hits < rows ? -hits * Math.log(hits / rows) - (rows - hits) * Math.log(1 - hits / rows) : 0;
  return entropy(empty + others) - entropy(others);
}
