// The cells do not know the step. If noise grows with it, those that the log meets late would seem noisy in themselves, and a
// hidden factor that holds episodes in the others would seem to escape the noise.
import { sum } from 'd3-array';

import { designEffect } from '../../learners/examples.js';
import { kurtosisOf, sumOfSquares } from '../../model/sums.js';
import { clustersAt, type TransitionPool } from './pool.js';
import { HEAVY_TAILS } from './residuals.js';
import { SIGNIFICANT } from './score-test.js';

/** The variance is taken to be constant in each of this many stretches of steps. */
const STRETCHES = 6;
const FITTING_ROUNDS = 10;

/** For each example of a table of cells. */
export interface Residuals {
  readonly row: Int32Array;
  readonly weight: Float64Array;
  readonly pair: Int32Array;
  readonly residual: Float64Array;
}

/**
 * The residuals at the mean noise of all steps, if the step predicts their squares within pairs. The variance is fitted as a
 * pair's times a stretch's. A rare event's residuals stay as they are, since it is their frequency that changes.
 */
export function evenedResiduals(pool: TransitionPool, examples: Residuals, pairCount: number): Float64Array {
  const { row, weight, pair, residual } = examples;
  if (!(kurtosisOf(residual) < HEAVY_TAILS)) return residual;
  const stretch = row.map((own) => (STRETCHES * pool.episodes.step[own]) / (pool.steps - 1));
  const squares = residual.map((own) => own * own);
  const byPair = (of: (i: number) => number): Float64Array => weightedMeans(pair, pairCount, weight, of);
  const byStretch = (of: (i: number) => number): Float64Array => weightedMeans(stretch, STRETCHES, weight, of);

  const [usualSquare, usualStretch] = [byPair((i) => squares[i]), byPair((i) => stretch[i])];
  const parts = squares.map(
    (own, i) => weight[i] * (own - usualSquare[pair[i]]) * (stretch[i] - usualStretch[pair[i]]),
  );
  const variance = sumOfSquares(parts) * designEffect(clustersAt(pool, row), (i) => parts[i]);
  if (!(sum(parts) ** 2 > SIGNIFICANT * variance)) return residual;

  const seen = byStretch((i) => squares[i]);
  let factor: Float64Array = new Float64Array(STRETCHES).fill(1);
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    const ofPair = byPair((i) => squares[i] / factor[stretch[i]]);
    factor = byStretch((i) => ofPair[pair[i]]).map((expected, own) => seen[own] / expected || 1);
  }
  const usual = sum(weight, (own, i) => own * factor[stretch[i]]) / sum(weight);
  return residual.map((own, i) => own * Math.sqrt(usual / factor[stretch[i]]));
}

export function weightedMeans(
  group: Int32Array,
  groups: number,
  weight: Float64Array,
  of: (i: number) => number,
): Float64Array {
  const [totals, mass] = [new Float64Array(groups), new Float64Array(groups)];
  for (let i = 0; i < group.length; i++) {
    totals[group[i]] += weight[i] * of(i);
    mass[group[i]] += weight[i];
  }
  return totals.map((total, own) => total / mass[own]);
}
