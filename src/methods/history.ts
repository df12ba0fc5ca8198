// Summaries of an episode's record so far, for the regressions to choose from.

/** A value for each row, or NaN for a blank. Categories are indices from 0. */
export interface Recorded {
  readonly values: Float64Array;
  readonly isCategory: boolean;
}

/** One summary of a series. It is a function, so that it can be tried on a few episodes before it is made for all. */
export interface Summary {
  readonly isCategory: boolean;
  /** `previous` is each row's predecessor in its episode, which must come before it, or −1. */
  readonly of: (values: Float64Array, previous: Int32Array) => Float64Array;
}

const MOST_LAGS = 6;
/** Only the commonest levels get a running count. */
const MOST_COUNTED = 8;

/** Earlier values, the first, and either the last change and the running mean, greatest and least, or running counts. */
export function summariesOf(series: Recorded, steps: number): Summary[] {
  const { isCategory } = series;
  const lags = Array.from({ length: Math.min(MOST_LAGS, steps - 1) }, (_, at) => ({ isCategory, of: lagged(at + 1) }));
  const numbers = isCategory
    ? runningCounts(series.values)
    : [change, runningMean, runningExtreme(1), runningExtreme(-1)];
  return [...lags, { isCategory, of: firstKnown }, ...numbers.map((of) => ({ isCategory: false, of }))];
}

export function lagged(lag: number): Summary['of'] {
  return (values, previous) => {
    const earlier = new Float64Array(values.length);
    for (let row = 0; row < earlier.length; row++) {
      let from = row;
      for (let back = 0; back < lag && from >= 0; back++) from = previous[from];
      earlier[row] = from < 0 ? NaN : values[from];
    }
    return earlier;
  };
}

/** The commonest levels of a category. Of two, one says all. */
export function commonestLevels(levels: Float64Array | Int32Array): number[] {
  const counts: number[] = [];
  for (let row = 0; row < levels.length; row++)
    if (levels[row] >= 0) counts[levels[row]] = (counts[levels[row]] ?? 0) + 1;
  const commonest = Object.keys(counts)
    .map(Number)
    .sort((a, b) => counts[b] - counts[a]);
  return commonest.length === 2 ? commonest.slice(1) : commonest.slice(0, MOST_COUNTED);
}

/** How many rows so far had each of the commonest levels. */
export function runningCounts(levels: Float64Array): Summary['of'][] {
  return commonestLevels(levels).map((level) => (values, previous) => {
    const counts = new Float64Array(values.length);
    for (let row = 0; row < counts.length; row++) {
      counts[row] = (previous[row] < 0 ? 0 : counts[previous[row]]) + +(values[row] === level);
    }
    return counts;
  });
}

// Each of these is of an episode's known values, up to and including the row's own.

function firstKnown(values: Float64Array, previous: Int32Array): Float64Array {
  const first = values.slice();
  for (let row = 0; row < first.length; row++) {
    if (previous[row] >= 0 && !Number.isNaN(first[previous[row]])) first[row] = first[previous[row]];
  }
  return first;
}

/** The greatest or, with a sign of −1, the least. */
function runningExtreme(sign: number): Summary['of'] {
  return (values, previous) => {
    const extreme = values.slice();
    for (let row = 0; row < extreme.length; row++) {
      if (previous[row] < 0) continue;
      const soFar = extreme[previous[row]];
      if (sign * soFar > sign * values[row] || Number.isNaN(values[row])) extreme[row] = soFar;
    }
    return extreme;
  };
}

function runningMean(values: Float64Array, previous: Int32Array): Float64Array {
  const sums = new Float64Array(values.length);
  const counts = new Int32Array(values.length);
  for (let row = 0; row < sums.length; row++) {
    const before = previous[row];
    const isKnown = !Number.isNaN(values[row]);
    sums[row] = (before < 0 ? 0 : sums[before]) + (isKnown ? values[row] : 0);
    counts[row] = (before < 0 ? 0 : counts[before]) + +isKnown;
  }
  for (let row = 0; row < sums.length; row++) sums[row] /= counts[row];
  return sums;
}

/** A slowly moving measurement hides its last change from a fit of its value and its lag. */
function change(values: Float64Array, previous: Int32Array): Float64Array {
  const changes = new Float64Array(values.length);
  for (let row = 0; row < changes.length; row++) {
    changes[row] = previous[row] < 0 ? NaN : values[row] - values[previous[row]];
  }
  return changes;
}
