import { distributions } from '../../model/distributions.js';
import type { Variable } from '../../model/strata.js';
import type { Test } from './independence.js';

/** A group needs this many rows for its mean and spread to be measured. */
const LEAST_ROWS = 10;

/** Standard scores within each group, for the given rows. Other rows, blanks, and small or constant groups, get 0. */
export function standardised(
  values: Float64Array,
  rows: Int32Array,
  { category: group, size: groups }: Variable,
): Float64Array {
  const { count, mean, squares } = momentsByGroup(values, rows, group, groups);
  const scale = squares.map((sum, own) => {
    const spread = Math.sqrt(sum / count[own]);
    return count[own] >= LEAST_ROWS && spread > 1e-12 * Math.abs(mean[own]) ? 1 / spread : 0;
  });
  const scores = new Float64Array(values.length);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (!Number.isNaN(values[row])) scores[row] = (values[row] - mean[group[row]]) * scale[group[row]];
  }
  return scores;
}

/** The squares are about the mean. Sums are taken about each group's first value, so that rounding cannot swamp them. */
function momentsByGroup(
  values: Float64Array,
  rows: Int32Array,
  group: Int32Array,
  groups: number,
): Record<'count' | 'mean' | 'squares', Float64Array> {
  const [count, first, mean, squares] = Array.from({ length: 4 }, () => new Float64Array(groups));
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    if (Number.isNaN(value)) continue;
    const own = group[rows[i]];
    if (count[own]++ === 0) first[own] = value;
    mean[own] += value - first[own];
    squares[own] += (value - first[own]) * (value - first[own]);
  }
  for (let own = 0; own < groups; own++) {
    squares[own] -= (mean[own] * mean[own]) / count[own];
    mean[own] = first[own] + mean[own] / count[own];
  }
  return { count, mean, squares };
}

/** Whether two lists of standard scores are correlated, if anything is testable. */
export function correlationTest(
  first: Float64Array,
  second: Float64Array,
  direction: 'positive' | 'either',
): Test | undefined {
  let sum = 0;
  let variance = 0;
  let size = 0;
  for (let row = 0; row < first.length; row++) {
    const product = first[row] * second[row];
    sum += product;
    variance += product * product;
    size += +(product !== 0);
  }
  if (variance === 0) return undefined;
  const deviate = (direction === 'positive' ? sum : Math.abs(sum)) / Math.sqrt(variance);
  const tail = distributions.normal.cdf(-deviate, 0, 1);
  return { pValue: direction === 'positive' ? tail : 2 * tail, deviate, freedom: 1, size };
}
