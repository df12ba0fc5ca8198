import { distributions } from '../../model/distributions.js';
import type { Variable } from '../../model/strata.js';
import type { Test } from './independence.js';

/** A group needs this many rows for its mean and spread to be measured. */
const LEAST_ROWS = 10;

/** Standard scores within each group, for the given rows. Other rows, and small or constant groups, get 0. */
export function standardised(
  values: Float64Array,
  rows: Int32Array,
  { category: group, size: groups }: Variable,
): Float64Array {
  const [count, mean, squares] = Array.from({ length: 3 }, () => new Float64Array(groups));
  for (let i = 0; i < rows.length; i++) {
    const own = group[rows[i]];
    const value = values[rows[i]];
    const deviation = value - mean[own];
    mean[own] += deviation / ++count[own];
    squares[own] += deviation * (value - mean[own]);
  }
  const scale = squares.map((sum, own) => {
    const spread = Math.sqrt(sum / count[own]);
    return count[own] >= LEAST_ROWS && spread > 1e-12 * Math.abs(mean[own]) ? 1 / spread : 0;
  });
  const scores = new Float64Array(values.length);
  for (let i = 0; i < rows.length; i++)
    scores[rows[i]] = (values[rows[i]] - mean[group[rows[i]]]) * scale[group[rows[i]]];
  return scores;
}

/** Whether two lists of standard scores are correlated, if anything is testable. */
export function correlationTest(
  first: Float64Array,
  second: Float64Array,
  direction: 'positive' | 'either',
): Test | undefined {
  let [sum, variance, size] = [0, 0, 0];
  for (let row = 0; row < first.length; row++) {
    const product = first[row] * second[row];
    sum += product;
    variance += product * product;
    if (product !== 0) size++;
  }
  if (variance === 0) return undefined;
  const deviate = (direction === 'positive' ? sum : Math.abs(sum)) / Math.sqrt(variance);
  const tail = distributions.normal.cdf(-deviate, 0, 1);
  return { pValue: direction === 'positive' ? tail : 2 * tail, deviate, freedom: 1, size };
}
