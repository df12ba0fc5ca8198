// A violation of positivity, or void for short, is a region of the columns in which something never happens, and chance is no explanation.
import { greatest, rollup, sum } from 'd3-array';

import { gathered, indices } from '../model/sort.js';
import { type CodedColumn, columnAt, countsOf } from './columns.js';
import { designEffect, evenSample } from './examples.js';
import { divide, type Split, Splitter } from './splits.js';

/** The log likelihood ratio that a void needs. */
const EVIDENCE = 12;
/** A void may depend on this many columns besides the one at whose end or level it lies. */
const DEPTH = 2;
const LEAST_SIDE = 20;
const NEARLY_EMPTY = 0.05;
const FINE_BINS = 40;
const MARGIN_BINS = 2;

/** One side of a box: the codes of a column that lie inside it. */
interface Side {
  readonly column: number;
  readonly isInside: Uint8Array;
}

/**
 * 1 for each row in a void. A void is some levels of a category, or one end of a number, in all the rows or in a node of
 * a small tree. An end must stand out from the rows beside it or else be large, since any smooth tail runs dry at last.
 * The rows of a cluster count for less, as far as they agree on what happened.
 */
export function findPositivityViolations(
  columns: readonly CodedColumn[],
  happened: Uint8Array,
  cluster?: Int32Array,
): Uint8Array {
  const isVoid = new Uint8Array(happened.length);
  if (!happened.includes(1)) return isVoid.fill(1);
  const large = Math.max(100, 3 * Math.sqrt(happened.length));
  const outcome = { large, designEffectOf: cluster && designEffects(happened, cluster) };

  const rowsIn = (box: readonly Side[]): Int32Array =>
    box.reduce((rows, { column, isInside }) => divide(rows, columns[column], isInside)[0], indices(happened.length));

  /** Looks for a void along each side of a box in turn, given its other sides, and so moves rough cuts to their places. */
  const refine = (rough: readonly Side[]): void => {
    const box = [...rough];
    for (const [place, { column }] of [...box.entries(), ...box.entries()]) {
      const rows = rowsIn(box.toSpliced(place, 1));
      const { isInside, size } = voidOf(columns[column], rows, byOutcome(rows, happened), outcome);
      if (size === 0) continue;
      box[place] = { column, isInside };
      for (const row of divide(rows, columns[column], isInside)[0]) isVoid[row] = 1;
    }
  };
  const search = (path: readonly Side[], rows: Int32Array): void => {
    let parted = byOutcome(rows, happened);
    const hits = parted.hits.length;
    if (path.length > 1 && hits < NEARLY_EMPTY * rows.length) refine(path);
    for (;;) {
      if (hits === 0 || hits === rows.length) return;
      const found = columns.map((own, column) => ({ column, ...voidOf(own, rows, parted, outcome) }));
      const widest = greatest(found, ({ size }) => size);
      if (!widest?.size) break;
      const [inside, outside] = divide(rows, columns[widest.column], widest.isInside);
      for (const row of inside) isVoid[row] = 1;
      // The void's edge lies somewhere in the next bin, so that bin's rows count as inside unless they show otherwise.
      const { codes, centres, size } = columns[widest.column];
      const isBeside = (code: number): boolean =>
        code > 0 && ((code > 1 && !!widest.isInside[code - 1]) || !!widest.isInside[code + 1]);
      if (centres && size > FINE_BINS)
        for (const row of outside) isVoid[row] ||= +(!happened[row] && isBeside(codes[row]));
      if (path.length > 0) refine([...path, widest]);
      rows = outside;
      parted = byOutcome(rows, happened);
    }
    const noise = (hits / rows.length) * (1 - hits / rows.length);
    const split = path.length < DEPTH ? bestSplit(columns, evenSample(rows), happened, noise) : undefined;
    if (!split || split.gain < EVIDENCE * noise) return;
    for (const side of sidesOf(columns[split.column], split)) {
      search([...path, side], divide(rows.slice(), columns[side.column], side.isInside)[0]);
    }
  };
  search([], indices(happened.length));
  return isVoid;
}

/** Some rows, by whether it happened there. Each part keeps their order, which is the quickest to read a column in. */
type Parted = Readonly<Record<'hits' | 'misses', Int32Array>>;

function byOutcome(rows: Int32Array, happened: Uint8Array): Parted {
  const [hits, misses] = [new Int32Array(rows.length), new Int32Array(rows.length)];
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    hits[count] = misses[i - count] = rows[i];
    count += happened[rows[i]];
  }
  return { hits: hits.subarray(0, count), misses: misses.subarray(0, rows.length - count) };
}

function bestSplit(
  columns: readonly CodedColumn[],
  rows: Int32Array,
  happened: Uint8Array,
  noise: number,
): ReturnType<Splitter['best']> {
  const splitter = new Splitter(columns.map((column) => columnAt(column, rows)));
  const counts = {
    gradient: new Float64Array(gathered(happened, rows)),
    hessian: new Float64Array(rows.length).fill(1),
  };
  return splitter.best(splitter.histograms(indices(rows.length), counts), LEAST_SIDE, noise);
}

/** The two sides of a cut. A finely binned number's leave a margin, since one hit at the edge would hide a void. */
function sidesOf({ centres, size }: CodedColumn, { column, isLeft }: Split): Side[] {
  const margin = centres && size > FINE_BINS ? MARGIN_BINS : 0;
  return [
    { column, isInside: isLeft.map((_, code) => isLeft[code + margin] ?? 0) },
    { column, isInside: isLeft.map((_, code) => 1 - (isLeft[code - margin] ?? 1)) },
  ];
}

interface Outcome {
  /** The end of a number with this many rows need not stand out from those beside it. */
  readonly large: number;
  readonly designEffectOf?: (rows: Int32Array) => number;
}

/** Kish's 1 + (m − 1)·ρ for any rows, where a usual one shares its cluster with m of them and ρ is the correlation there. */
function designEffects(happened: Uint8Array, cluster: Int32Array): (rows: Int32Array) => number {
  const usualSize = (rows: Int32Array): number =>
    sum(
      rollup(
        rows,
        (same) => same.length ** 2,
        (row) => cluster[row],
      ).values(),
    ) / rows.length;
  const correlation =
    (designEffect(cluster, (row) => happened[row]) - 1) / (usualSize(indices(cluster.length)) - 1) || 0;
  return (rows) => 1 + (usualSize(rows) - 1) * correlation;
}

function voidOf(
  column: CodedColumn,
  rows: Int32Array,
  parted: Parted,
  { large, designEffectOf }: Outcome,
): { isInside: Uint8Array; size: number } {
  const { codes, size: codeCount, centres } = column;
  const hits = countsOf(column, parted.hits);
  const allHits = parted.hits.length;
  const count = countsOf(column, parted.misses).map((misses, code) => misses + hits[code]);
  const isInside = new Uint8Array(codeCount);
  const overall = (empty: number): number => evidence(empty, rows.length - empty, allHits);
  const convinces = (byRows: number, holds: (code: number) => boolean): boolean =>
    byRows > EVIDENCE && byRows > EVIDENCE * (designEffectOf?.(rows.filter((row) => holds(codes[row]))) ?? 1);
  // A number's blank is a level.
  for (let code = 0; code < (centres ? 1 : codeCount); code++) {
    if (count[code] > 0 && hits[code] === 0 && convinces(overall(count[code]), (own) => own === code))
      isInside[code] = 1;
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
    const byRows = Math.max(evidence(empty, beside, hitsBeside), empty >= large || beside === 0 ? overall(empty) : 0);
    if (convinces(byRows, (code) => code > 0 && direction * (edge - code) > 0)) {
      for (let code = end; code !== edge; code += direction) isInside[code] = 1;
    }
  }
  return { isInside, size: count.reduce((size, part, code) => size + part * isInside[code], 0) };
}

/** The log likelihood ratio for two rates against one, when `empty` rows have no hit and `others` have `hits`. */
function evidence(empty: number, others: number, hits: number): number {
  const entropy = (rows: number): number =>
    hits > 0 && hits < rows ? -hits * Math.log(hits / rows) - (rows - hits) * Math.log(1 - hits / rows) : 0;
  return entropy(empty + others) - entropy(others);
}
