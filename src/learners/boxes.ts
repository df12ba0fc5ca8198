// The region of one or two columns that holds the most of some score, as in Friedman and Fisher's bump hunting.
import { greatest, mean, sort } from 'd3-array';

/** Code 0 is for a blank or a rare level. The other codes of an ordered column ascend with its values. */
export interface BoxColumn {
  readonly codes: Int32Array;
  readonly size: number;
  readonly isOrdered: boolean;
}

/** Some levels of a column, or one end of it. */
export interface BoxSide {
  readonly column: number;
  readonly isInside: Uint8Array;
  /** The score of the rows that were searched and lie inside. */
  readonly total: number;
}

/** How many first sides a second is tried with. */
const SEEDS = 4;
/** A second side is harder to read, so it must add this share. */
const WORTH_A_SIDE = 0.25;

export function richestBox(columns: readonly BoxColumn[], score: Float64Array, rows: Int32Array): BoxSide[] {
  const sidesIn = (own: Int32Array, centre = 0): BoxSide[] =>
    columns.map((_, column) => richestSide(columns, column, score, own, centre));
  const richest = (sides: BoxSide[]): BoxSide => greatest(sides, ({ total }) => total)!;
  const inside = (side: BoxSide): Int32Array => rows.filter((row) => side.isInside[columns[side.column].codes[row]]);

  const alone = richest(sidesIn(rows));
  // No one side need have a positive total, so the search starts from those that beat the average.
  const seeds = sort(
    sidesIn(
      rows,
      mean(rows, (row) => score[row]),
    ),
    ({ total }) => -total,
  ).slice(0, SEEDS);
  const pairs = seeds.map((seed) => {
    const second = richest(sidesIn(inside(seed)));
    const first = richestSide(columns, seed.column, score, inside(second));
    return [first, richestSide(columns, second.column, score, inside(first))];
  });
  const pair = greatest(pairs, ([, { total }]) => total)!;
  return pair[1].total > (1 + WORTH_A_SIDE) * alone.total ? pair : [alone];
}

function richestSide(
  columns: readonly BoxColumn[],
  column: number,
  score: Float64Array,
  rows: Int32Array,
  centre = 0,
): BoxSide {
  const { codes, size, isOrdered } = columns[column];
  const totals = new Float64Array(size);
  for (const row of rows) totals[codes[row]] += score[row] - centre;
  if (!isOrdered) {
    const isInside = Uint8Array.from(totals, (own) => +(own > 0));
    const total = totals.reduce((sum, own) => sum + Math.max(0, own), 0);
    return { column, isInside, total: isInside.subarray(1).includes(0) ? total : 0 };
  }
  let best = { from: 0, to: 0, total: 0 };
  for (let [count, low, high] = [1, 0, 0]; count < size - 1; count++) {
    [low, high] = [low + totals[count], high + totals[size - count]];
    if (low > best.total) best = { from: 1, to: 1 + count, total: low };
    if (high > best.total) best = { from: size - count, to: size, total: high };
  }
  return { column, isInside: new Uint8Array(size).fill(1, best.from, best.to), total: best.total };
}
