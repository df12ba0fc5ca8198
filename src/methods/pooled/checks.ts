// What no added column can mend: steps that differ one by one, and a last step unlike the others.
import { mean, sum, variance } from 'd3-array';

import { designEffect, evenSample } from '../../learners/examples.js';
import { gathered } from '../../model/sort.js';
import { sumOfSquares } from '../../model/sums.js';
import { type Design, offerValue } from './design.js';
import { type LinearModel, regressed } from './fitted-q.js';
import { clustersAt, type TransitionPool } from './pool.js';
import { EXACT } from './residuals.js';
import { SIGNIFICANT, type TestResult } from './score-test.js';

/**
 * Whether residuals differ from step to step in any way at all. With T and Q each step's sum and sum of squares, T² − Q sums
 * the products of different episodes' residuals, so it has mean 0 and variance 2(Q² − Σe⁴) if steps are alike. It counts for
 * less where the residuals' variance is below `leastVariance`. A cluster's residuals at one step count as one.
 */
export function stepEffects(
  pool: TransitionPool,
  { examples }: Design,
  residual: Float64Array,
  leastVariance = 0,
): TestResult {
  const { episodes, episode, steps } = pool;
  const [count, total, squares, fourths] = Array.from({ length: 4 }, () => new Float64Array(steps));
  const byUnitAndStep = new Map<number, number>();
  examples.row.forEach((row, i) => {
    const key = (episodes.cluster?.[episode[row]] ?? episode[row]) * steps + episodes.step[row];
    byUnitAndStep.set(key, (byUnitAndStep.get(key) ?? 0) + residual[i]);
    count[episodes.step[row]]++;
  });
  byUnitAndStep.forEach((own, key) => {
    total[key % steps] += own;
    squares[key % steps] += own ** 2;
    fourths[key % steps] += own ** 4;
  });
  const allSquares = sumOfSquares(residual);
  const products = total.map((own, step) => (count[step] > 1 ? (own * own - squares[step]) / count[step] : 0));
  const spread = sum(count, (own, step) => (own > 1 ? (2 * (squares[step] ** 2 - fourths[step])) / own ** 2 : 0));
  const excess = Math.max(0, sum(products)) * Math.min(1, allSquares / (residual.length * leastVariance));
  return spread > 0
    ? { chiSquare: excess ** 2 / spread, explained: excess / allSquares }
    : { chiSquare: 0, explained: 0 };
}

/** What current practice's basis leaves of the rewards at some rows. */
export function rewardResiduals(
  { episodes: { reward } }: TransitionPool,
  design: Design,
  model: LinearModel,
): (rows: Int32Array) => Float64Array {
  const beta = regressed(design, model, (row) => reward[row]);
  return (rows) => gathered(reward, rows).map((paid, i) => paid - offerValue(design, design.offerStart[rows[i]], beta));
}

/** The share of the steps that count as just before the last. */
const RECENT = 0.1;

/**
 * The pool leaves out the log's last step, which is where an outcome measured at the end is paid. This compares its rewards'
 * residuals with those of the steps just before it, in mean and in spread. A spread that grows slowly is no such difference.
 */
export function lastStepDiffers(pool: TransitionPool, residualsAt: (rows: Int32Array) => Float64Array): boolean {
  const { episodes, steps, complete, next } = pool;
  const { reward, step, lost } = episodes;
  const last = gathered(next, complete).filter((row) => step[row] === steps - 1 && !lost?.[row]);
  const recent = complete.filter((row) => step[row] >= steps - 1 - Math.ceil(RECENT * steps));
  const [own, usual] = [residualsAt(last), residualsAt(evenSample(recent))];
  const rounding = EXACT * Math.sqrt(mean(reward, (paid) => paid * paid)!);
  return [(miss: number): number => miss, Math.abs].some((of) => {
    const noise = Math.max(variance(own, of) ?? 0, variance(usual, of) ?? 0) * (1 / own.length + 1 / usual.length);
    const inflation = designEffect(clustersAt(pool, last), (i) => of(own[i]));
    return (mean(own, of)! - mean(usual, of)!) ** 2 > SIGNIFICANT * noise * inflation + rounding ** 2;
  });
}
