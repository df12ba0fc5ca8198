// Scores say nothing of an outcome that the log happens to lack, so the interval imagines one more row with the worst.
import { max, sum } from 'd3-array';

import { extremeWeights } from '../../model/extreme-weights.js';
import { perObject } from '../../model/memo.js';
import type { Range, Side } from '../../model/objective.js';
import { type Tilting, tiltIn } from './laws.js';
import type { Nominal } from './nominal.js';
import { weighedArmsOf } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import type { Phase } from './phases.js';
import type { Weights } from './weights.js';

/**
 * How far that row would move a bound. Among n rows it has the weight 1/(n + 1), and up to b times that for the rows
 * that it stands in for.
 */
export function imaginedMove(nominal: Nominal, side: Side, tilting: Tilting): number {
  const weight = extremeWeights(nominal.log.episodes)[side];
  const moves = exposuresOf(nominal).map(({ phase, stake, rows, propensity }) => {
    const own = weight / (rows + weight);
    const others = Math.min(1, tiltIn(phase, tilting).b * own);
    return Math.abs(stake[side]) * (propensity * own + (1 - propensity) * others);
  });
  return max(moves) ?? 0;
}

/** Some rows of a phase that it may join. */
interface Exposure {
  readonly phase: Phase;
  /** The policy's chance of meeting them, times how far their mean lies from each extreme outcome. */
  readonly stake: Range;
  /** As how many they count, by Kish's (Σw)²/Σw². */
  readonly rows: number;
  /** Their share of the rows that they stand in for. */
  readonly propensity: number;
}

/** The rows that took each arm, and all of those together with their weights, which a small propensity makes few. */
const exposuresOf = perObject(({ log, phases, weights, crossFitted }: Nominal): Exposure[] =>
  phases.flatMap((phase, index) => {
    const { mean, extremes } = crossFitted[index];
    let [carried, carriedSquares, shares] = [0, 0, 0];
    const arms = weighedArmsOf(phase).map(({ offered }) => {
      const { mass, total, all, taken, squares, ...own } = totalsOver(offered, log, phase, weights[index], mean);
      carried += own.carried;
      carriedSquares += own.carriedSquares;
      shares += (mass * taken) / all;
      const stake = { lower: total - mass * extremes.lower, upper: total - mass * extremes.upper };
      return { phase, stake, rows: taken ** 2 / squares, propensity: taken / all };
    });
    const stake = { lower: sum(arms, (arm) => arm.stake.lower), upper: sum(arms, (arm) => arm.stake.upper) };
    const propensity = Math.max(0, Math.min(1, (shares * log.totalWeight) / carried));
    return carried > 0 ? [...arms, { phase, stake, rows: carried ** 2 / carriedSquares, propensity }] : arms;
  }),
);

type Totals = Record<'mass' | 'total' | 'all' | 'taken' | 'squares' | 'carried' | 'carriedSquares', number>;

function totalsOver(
  offers: Int32Array,
  { weight, totalWeight }: OrderedLog,
  { rows, rowOf, policyProbability, isTaken }: Phase,
  { weightBefore, weightAfter }: Weights,
  mean: Float64Array,
): Totals {
  const totals = { mass: 0, total: 0, all: 0, taken: 0, squares: 0, carried: 0, carriedSquares: 0 };
  for (let i = 0; i < offers.length; i++) {
    const offer = offers[i];
    const sampling = weight[rows[rowOf[offer]]];
    const share = (sampling * weightBefore[rowOf[offer]] * policyProbability[offer]) / totalWeight;
    totals.mass += share;
    totals.total += share * mean[offer];
    totals.all += sampling;
    totals.taken += sampling * isTaken[offer];
    totals.squares += sampling * sampling * isTaken[offer];
    totals.carried += sampling * weightAfter[offer];
    totals.carriedSquares += (sampling * weightAfter[offer]) ** 2;
  }
  return totals;
}
