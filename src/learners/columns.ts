import { bisectLeft } from 'd3-array';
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
const MOST_CODES = 2 ** 16;

/** Numbers in about a hundred bins, or one for each value if there are no more. NaN is a blank. */
export function numericColumn(values: ArrayLike<number>, tops = binTops(values)): CodedColumn {
  const codes = new Uint16Array(values.length);
  const centres = new Float64Array(tops.length + 1);
  const counts = new Int32Array(centres.length);
  for (let row = 0; row < codes.length; row++) {
    if (!Number.isFinite(values[row])) continue;
    // A bisection with no branch to mispredict.
    let code = 1;
    for (let left = tops.length; left > 1; left -= left >> 1)
      code += +(tops[code + (left >> 1) - 2] < values[row]) * (left >> 1);
    codes[row] = code;
    centres[code] += (values[row] - centres[code]) / ++counts[code];
  }
  return { codes, size: centres.length, centres };
}

/** The greatest value of each bin. All are values of the data, so no bin is empty. */
export function binTops(values: ArrayLike<number>): Float64Array {
  const stride = Math.ceil(values.length / MOST_SORTED);
  const sample: number[] = [];
  let [least, greatest, known] = [Infinity, -Infinity, 0];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (!Number.isFinite(value)) continue;
    if (known++ % stride === 0) sample.push(value);
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  if (known === 0) return new Float64Array(0);
  sample.push(least, greatest);
  const sorted = Float64Array.from(sample).sort();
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

/** One of each group of ascending values that differ only by rounding. */
function lastOfRuns(sorted: Float64Array): Float64Array {
  const lasts = new Float64Array(sorted.length);
  let count = 0;
  for (let index = 0; index < sorted.length; index++) {
    const isLast =
      index + 1 === sorted.length || sorted[index + 1] - sorted[index] > ROUNDING * Math.abs(sorted[index]);
    if (isLast) lasts[count++] = sorted[index];
  }
  return lasts.subarray(0, count);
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
  return { codes, size };
}

/** The column at these rows only. A negative row gives a blank. */
export function columnAt(column: CodedColumn, rows: Int32Array): CodedColumn {
  const from = column.codes;
  const codes = new Uint16Array(rows.length);
  for (let index = 0; index < rows.length; index++) codes[index] = rows[index] < 0 ? 0 : from[rows[index]];
  return { codes, size: column.size, centres: column.centres };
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

/** A number is held within one span of its central range, which leaves out this share of the rows at each end. */
const TAIL = 0.02;

/**
 * For each code, a number's own value or a category's effect, in deviations from the mean. `mass` is the weight at each
 * code. A blank number scores 0, and a wild one no more than a merely extreme one.
 */
export function standardScores({ centres }: CodedColumn, mass: Float64Array, effect?: Float64Array): Float64Array {
  const first = centres ? 1 : 0;
  let [total, mean, variance] = [0, 0, 0];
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
