// Where a rule may cut a number: at the roundest value between each two of its percentiles.
import { pairs, range } from 'd3-array';

import { DAY } from '../../input/values/dates.js';
import { evenSample } from '../../learners/examples.js';

export interface RoundCut {
  readonly value: number;
  /** The logarithm of the largest unit that it is a multiple of. */
  readonly roundness: number;
}

const MOST_CUTS = 100;
const MOST_SORTED = 20_000;
const DIGITS = 15;

/** Ascending. NaN is a blank, and a date counts days. */
export function roundCuts(values: Float64Array, isDate = false): RoundCut[] {
  const sorted = evenSample(values, MOST_SORTED).filter(Number.isFinite).sort();
  const distinct = [...new Set(sorted)];
  const percentiles = range(MOST_CUTS + 1).map((at) => sorted[Math.round((at * (sorted.length - 1)) / MOST_CUTS)]);
  const edges = distinct.length <= MOST_CUTS + 1 ? distinct : new Set(percentiles);
  return pairs(edges, (low, high) => (isDate && roundestDate(low, high)) || roundest(low, high));
}

/** Above `low`, and at most `high`. */
function roundest(low: number, high: number): RoundCut {
  if (low < 0 && high >= 0) return { value: 0, roundness: Number.MAX_VALUE };
  const top = Math.ceil(Math.log10(Math.max(-low, high)));
  for (const unit of range(top, top - DIGITS, -1).flatMap((power) => [5 * 10 ** power, 10 ** power])) {
    const value = Number((Math.floor(high / unit + 1e-9) * unit).toPrecision(DIGITS));
    if (value > low && value <= high) return { value, roundness: Math.log10(unit) };
  }
  return { value: high, roundness: top - DIGITS };
}

/** The start of a year, a month or a day, if there is one. */
function roundestDate(low: number, high: number): RoundCut | undefined {
  const date = new Date(high * DAY);
  const year = date.getUTCFullYear();
  const starts = [Date.UTC(year, 0) / DAY, Date.UTC(year, date.getUTCMonth()) / DAY, Math.floor(high)];
  const at = starts.findIndex((start) => start > low);
  return at < 0 ? undefined : { value: starts[at], roundness: starts.length - at };
}
