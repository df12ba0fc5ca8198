import { quantile } from '../../inference/interval.js';

/** The middle `share` of values in ascending order. */
export function percentileInterval(sorted: Float64Array, share = 0.95): [number, number] {
  return [quantile(sorted, (1 - share) / 2), quantile(sorted, (1 + share) / 2)];
}
