// Scores say nothing of an outcome that the log happens to lack, so the interval imagines one more row with the worst.
import { max, sum } from 'd3-array';

import { extremeWeights } from '../../model/extreme-weights.js';
import { perObject } from '../../model/memo.js';
import type { Range, Side } from '../../model/objective.js';
import { type Tilting, tiltIn } from './laws.js';
import type { Nominal } from './nominal.js';
import { weighedArmsOf } from './offers.js';
import type { Phase } from './phases.js';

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
    const { rows, rowOf, policyProbability, isTaken } = phase;
    const { weightBefore, weightAfter } = weights[index];
    const { mean, extremes } = crossFitted[index];
    let [carried, carriedSquares, shares] = [0, 0, 0];
    const arms = weighedArmsOf(phase).map(({ offered }) => {
      let [mass, total, all, taken, squares] = [0, 0, 0, 0, 0];
      for (const offer of offered) {
        const sampling = log.weight[rows[rowOf[offer]]];
        const share = (sampling * weightBefore[rowOf[offer]] * policyProbability[offer]) / log.totalWeight;
        mass += share;
        total += share * mean[offer];
        all += sampling;
        taken += sampling * isTaken[offer];
        squares += sampling * sampling * isTaken[offer];
        carried += sampling * weightAfter[offer];
        carriedSquares += (sampling * weightAfter[offer]) ** 2;
      }
      shares += (mass * taken) / all;
      const stake = { lower: total - mass * extremes.lower, upper: total - mass * extremes.upper };
      return { phase, stake, rows: taken ** 2 / squares, propensity: taken / all };
    });
    const stake = { lower: sum(arms, (arm) => arm.stake.lower), upper: sum(arms, (arm) => arm.stake.upper) };
    const propensity = Math.max(0, Math.min(1, (shares * log.totalWeight) / carried));
    return carried > 0 ? [...arms, { phase, stake, rows: carried ** 2 / carriedSquares, propensity }] : arms;
  }),
);
