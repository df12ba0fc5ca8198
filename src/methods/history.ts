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
    : [change, runningMean, running(Math.max), running(Math.min)];
  return [...lags, { isCategory, of: running((first) => first) }, ...numbers.map((of) => ({ isCategory: false, of }))];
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
  for (let row = 0; row < levels.length; row++) if (levels[row] >= 0) counts[levels[row]] = (counts[levels[row]] ?? 0) + 1;
  const commonest = Object.keys(counts)
    .map(Number)
    .sort((a, b) => counts[b] - counts[a]);
  return commonest.length === 2 ? commonest.slice(1) : commonest.slice(0, MOST_COUNTED);
}

/** How many rows so far had each of the commonest levels. */
export function runningCounts(levels: Float64Array): Summary['of'][] {
  return commonestLevels(levels).map(
    (level) => (values, previous) =>
      runningSum(
        values.map((own) => +(own === level)),
        previous,
      ),
  );
}

/** Folds an episode's known values, up to and including each row's own. */
function running(combine: (soFar: number, value: number) => number): Summary['of'] {
  return (values, previous) => {
    const folded = new Float64Array(values.length);
    for (let row = 0; row < folded.length; row++) {
      const soFar = previous[row] < 0 ? NaN : folded[previous[row]];
      const value = values[row];
      folded[row] = Number.isNaN(soFar) ? value : Number.isNaN(value) ? soFar : combine(soFar, value);
    }
    return folded;
  };
}

const runningSum = running((sum, value) => sum + value);

function runningMean(values: Float64Array, previous: Int32Array): Float64Array {
  const counts = runningSum(
    values.map((value) => +!Number.isNaN(value)),
    previous,
  );
  return runningSum(values, previous).map((sum, row) => sum / counts[row]);
}

/** A slowly moving measurement hides its last change from a fit of its value and its lag. */
function change(values: Float64Array, previous: Int32Array): Float64Array {
  return lagged(1)(values, previous).map((before, row) => values[row] - before);
}
