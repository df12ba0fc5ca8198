import { sum } from 'd3-array';

import { type Side, signOf } from '../../model/objective.js';
import { type Design, offerValue } from './design.js';
import type { PooledFit } from './fitted.js';
import type { PooledValue } from './value.js';

/** For each arm, its examples' total weight W, and Kish's W²/Σw². */
export function armWeights(
  { arms, arm, examples }: Design,
  { weight }: PooledValue,
): { total: number; effectiveRows: number }[] {
  const [totals, squares] = [new Float64Array(arms.length), new Float64Array(arms.length)];
  examples.offer.forEach((offer, i) => {
    totals[arm[offer]] += weight[i];
    squares[arm[offer]] += weight[i] ** 2;
  });
  return Array.from(totals, (total, own) => ({ total, effectiveRows: total > 0 ? total ** 2 / squares[own] : 0 }));
}

const known = new WeakMap<PooledValue, Record<Side, number>>();

/**
 * How far one more row with the worst outcome would move the value. In an arm that counts as n rows it weighs W/(n + 1), and
 * has the worst of the policy's residuals, the log's worst ending and its worst reward, as far as any reward was a surprise.
 * An ending or event that no row of the log shows is as rare as one row among them all.
 */
export function imaginedRowMove(
  { pool, rewardResidual }: PooledFit,
  design: Design,
  fitted: PooledValue,
): Record<Side, number> {
  if (known.has(fitted)) return known.get(fitted)!;
  const { weight, residual, meanTheta } = fitted;
  const { offer, row } = design.examples;
  const arms = armWeights(design, fitted).map((arm) => ({ ...arm, reward: 0, value: 0 }));
  const residuals = { lower: 0, upper: 0 };
  for (let i = 0; i < offer.length; i++) {
    const arm = arms[design.arm[offer[i]]];
    arm.reward += weight[i] * pool.episodes.reward[row[i]];
    arm.value += weight[i] * offerValue(design, offer[i], meanTheta.pinned);
    if (weight[i] <= 0) continue;
    residuals.lower = Math.min(residuals.lower, residual[i]);
    residuals.upper = Math.max(residuals.upper, residual[i]);
  }
  const { goingOn, ending } = pool.rewards;
  const moveOf = (side: Side): number => {
    const sign = signOf(side);
    const moves = arms.map(({ total, effectiveRows, reward, value }) => {
      const falls = [
        -sign * total * residuals[side],
        goingOn ? Math.min(sign * (reward - total * goingOn[side]), -sign * total * rewardResidual[side]) : 0,
        ending ? sign * (value - total * ending[side]) : 0,
      ];
      return Math.max(...falls) / (effectiveRows + 1);
    });
    const unseen = pool.possible({ horizon: 1, discount: 1 })[side];
    return Math.max(
      0,
      (sign * sum(arms, ({ total, value }) => value - total * unseen)) / (pool.complete.length + 1),
      ...moves,
    );
  };
  return known.set(fitted, { lower: moveOf('lower'), upper: moveOf('upper') }).get(fitted)!;
}
