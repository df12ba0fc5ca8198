import { bisectLeft } from 'd3-array';

import { evenPlaces } from '../model/even-sample.js';
import { gathered, sortInPlace } from '../model/sort.js';
import { indicesWhere } from '../model/strata.js';

/** A predictor as small whole numbers, so that every learner works on histograms. Code 0 is a blank. */
export interface CodedColumn {
  readonly codes: Uint16Array;
  /** One more than the greatest code. */
  readonly size: number;
  /** For numbers: the mean value of each code, ascending from code 1. Absent for categories. */
  readonly centres?: Float64Array;
}

const QUANTILE_CUTS = 80;
/** Quantiles alone would lump a long tail together. */
const EVEN_CUTS = 24;
const MOST_SORTED = 5000;
/** Values closer than this share of their size are one value. */
const ROUNDING = 1e-13;
const MOST_CELLS = 4096;
const MOST_CODES = 2 ** 16;

/** Numbers in about a hundred bins, or one for each value if there are no more. NaN is a blank. */
export function numericColumn(numbers: ArrayLike<number>, knownTops?: Float64Array): CodedColumn {
  // One type of array keeps the loops fast.
  const values = numbers instanceof Float64Array ? numbers : new Float64Array(numbers);
  const tops = knownTops ?? binTops(values);
  const codes = binsOf(values, tops);
  return { codes, size: tops.length + 1, centres: meansByBin(values, codes, tops) };
}

/** For each value, 1 more than the index of the first top that is not below it, or else of the last. */
function binsOf(values: Float64Array, tops: Float64Array): Uint16Array {
  // Most cells of a fine, even grid hold no top, and so leave nothing to search.
  const cells = Math.min(MOST_CELLS, values.length);
  const least = tops[0];
  const scale = cells / (tops[tops.length - 1] - least);
  const topsBefore = new Int32Array(cells + 2);
  for (let at = 0; at + 1 < tops.length; at++) topsBefore[cellOf(tops[at], least, scale, cells) + 1]++;
  for (let cell = 0; cell <= cells; cell++) topsBefore[cell + 1] += topsBefore[cell];

  const codes = new Uint16Array(values.length);
  for (let row = 0; row < codes.length; row++) {
    const value = values[row];
    if (!Number.isFinite(value)) continue;
    const cell = cellOf(value, least, scale, cells);
    let bin = topsBefore[cell];
    // A bisection with no branch to mispredict.
    for (let left = topsBefore[cell + 1] - bin + 1; left > 1; left -= left >> 1)
      bin += +(tops[bin + (left >> 1) - 1] < value) * (left >> 1);
    codes[row] = bin + 1;
  }
  return codes;
}

function cellOf(value: number, least: number, scale: number, cells: number): number {
  const position = (value - least) * scale;
  return position >= cells ? cells : position > 0 ? position | 0 : 0;
}

/** Each is measured from its bin's top, so that a bin of one value has exactly that. */
function meansByBin(values: Float64Array, codes: Uint16Array, tops: Float64Array): Float64Array {
  const counts = new Int32Array(tops.length + 1);
  const below = belowTops(values, codes, tops, counts);
  return below.map((part, code) => code && tops[code - 1] - part * (codes.length / (counts[code] || 1)));
}

/** For each code, how far its values lie below its top, in all and over the number of rows. It also counts them. */
function belowTops(values: Float64Array, codes: Uint16Array, tops: Float64Array, counts: Int32Array): Float64Array {
  const below = new Float64Array(counts.length);
  const share = 1 / codes.length;
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (code === 0) continue;
    below[code] += share * (tops[code - 1] - values[row]);
    counts[code]++;
  }
  return below;
}

/** The greatest value of each bin. All are values of the data, so no bin is empty. */
export function binTops(values: Float64Array, mostSorted = MOST_SORTED): Float64Array {
  const sample = new Float64Array(Math.min(values.length, mostSorted) + 2);
  const sorted = sample.subarray(0, writeSample(values, sample));
  if (sorted.length === 0) return sorted;
  sortInPlace(sorted);
  const [least, greatest] = [sorted[0], sorted.at(-1)!];
  const distinct = lastOfRuns(sorted);
  if (distinct.length <= QUANTILE_CUTS + EVEN_CUTS) return distinct;
  const tops = new Set([least, greatest]);
  // A wild value, which may be a code for something else, has a bin to itself. The least always does.
  const second = distinct.at(-2)!;
  if (greatest - second > second - least) tops.add(second);
  for (let cut = 1; cut < QUANTILE_CUTS; cut++) tops.add(sorted[Math.floor((cut * sorted.length) / QUANTILE_CUTS)]);
  for (let cut = 1; cut < EVEN_CUTS; cut++) {
    tops.add(sorted[bisectLeft(sorted, least + ((greatest - least) * cut) / EVEN_CUTS, 0, sorted.length - 1)]);
  }
  return lastOfRuns(Float64Array.from(tops).sort());
}

/** Writes the least and the greatest of the known values, and then an even sample. Returns how many in all. */
function writeSample(values: Float64Array, sample: Float64Array): number {
  const places = evenPlaces(values.length, sample.length - 2);
  let count = 2;
  for (let at = 0; at < places.length; at++)
    if (Number.isFinite(values[places[at]])) sample[count++] = values[places[at]];
  writeExtremes(values, sample);
  return sample[0] <= sample[1] ? count : 0;
}

function writeExtremes(values: Float64Array, into: Float64Array): void {
  into[0] = Infinity;
  into[1] = -Infinity;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!Number.isFinite(value)) continue;
    if (value < into[0]) into[0] = value;
    if (value > into[1]) into[1] = value;
  }
}

/** One of each group of ascending values that differ only by rounding. */
function lastOfRuns(sorted: Float64Array): Float64Array {
  const isLast = (at: number): boolean =>
    at + 1 === sorted.length || sorted[at + 1] - sorted[at] > ROUNDING * Math.abs(sorted[at]);
  return gathered(sorted, indicesWhere(sorted.length, isLast));
}

/** Categories, given as indices from 0, with NaN or a negative for a blank. Levels of one row count as blanks. */
export function categoryColumn(levels: ArrayLike<number>): CodedColumn {
  let levelCount = 0;
  for (let row = 0; row < levels.length; row++) if (levels[row] >= levelCount) levelCount = levels[row] + 1;
  const counts = new Int32Array(levelCount);
  for (let row = 0; row < levels.length; row++) if (levels[row] >= 0) counts[levels[row]]++;
  const fewest = Math.max(2, levelCount < MOST_CODES ? 0 : levels.length / (MOST_CODES - 1));
  const codeOf = new Uint16Array(levelCount);
  const codes = new Uint16Array(levels.length);
  let size = 1;
  for (let row = 0; row < levels.length; row++) {
    if (levels[row] >= 0 && counts[levels[row]] >= fewest) codes[row] = codeOf[levels[row]] ||= size++;
  }
  return { codes, size, centres: undefined };
}

/** The column at these rows only. A negative row gives a blank. */
export function columnAt({ codes, size, centres }: CodedColumn, rows: Int32Array): CodedColumn {
  return { codes: codesAt(codes, rows), size, centres };
}

function codesAt(from: Uint16Array, rows: Int32Array): Uint16Array {
  const codes = new Uint16Array(rows.length);
  for (let index = 0; index < rows.length; index++) codes[index] = rows[index] < 0 ? 0 : from[rows[index]];
  return codes;
}

export function varies({ codes }: CodedColumn): boolean {
  for (let row = 1; row < codes.length; row++) if (codes[row] !== codes[0]) return true;
  return false;
}

/** The total of `values` for each code. */
export function histogram({ codes, size }: CodedColumn, values: Float64Array): Float64Array {
  const totals = new Float64Array(size);
  for (let row = 0; row < codes.length; row++) totals[codes[row]] += values[row];
  return totals;
}

/** How many of these rows have each code. */
export function countsOf({ codes, size }: CodedColumn, rows: Int32Array): Int32Array {
  const counts = new Int32Array(size);
  for (let i = 0; i < rows.length; i++) counts[codes[rows[i]]]++;
  return counts;
}

/** A number is held within one span of its central range, which leaves out this share of the rows at each end. */
const TAIL = 0.02;

/**
 * For each code, a number's own value or a category's effect, in deviations from the mean. `mass` is the weight at each
 * code. A blank number scores 0, and a wild one no more than a merely extreme one.
 */
export function standardScores({ centres }: CodedColumn, mass: Float64Array, effect?: Float64Array): Float64Array {
  const first = centres ? 1 : 0;
  let total = 0;
  let mean = 0;
  let variance = 0;
  for (let code = first; code < mass.length; code++) total += mass[code];
  const values = centres ? fenced(centres, mass, total) : effect!;
  for (let code = first; code < mass.length; code++) mean += (mass[code] / total) * values[code];
  for (let code = first; code < mass.length; code++) variance += (mass[code] / total) * (values[code] - mean) ** 2;
  const deviation = Math.sqrt(variance);
  return values.map((value, code) => (deviation > 0 && code >= first ? (value - mean) / deviation : 0));
}

/** The centres, fenced and then measured in spans from the central range's low end, which keeps their squares finite. */
function fenced(centres: Float64Array, mass: Float64Array, total: number): Float64Array {
  const within = (tail: number): [number, number] => {
    let [low, high] = [1, mass.length - 1];
    for (let below = mass[low]; below <= tail * total && low < high; below += mass[low]) low++;
    for (let above = mass[high]; above <= tail * total && low < high; above += mass[high]) high--;
    return [centres[low], centres[high]];
  };
  const central = within(TAIL);
  const [low, high] = central[0] < central[1] ? central : within(0);
  return centres.map((value) => Math.max(-1, Math.min(2, (value - low) / (high - low))) || 0);
}
