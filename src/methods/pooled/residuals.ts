// What a model leaves unexplained, of the outcome and of the action.
import { type Design, offerValue, policyValue } from './design.js';
import { backward, type LinearModel, meanThetas, regressed } from './fitted-q.js';
import type { TransitionPool } from './pool.js';

/** A residual below this share of its target's size is rounding. */
export const EXACT = 1e-4;
const MOST_ACTIONS_TESTED = 4;
/** The value whose residuals are tested is that of this many steps, so that the horizon does not change the model. */
const TESTED_HORIZON = 50;
/** Residuals with a greater kurtosis, as a rare event's have, tell so much the less. */
export const HEAVY_TAILS = 10;

/** A policy's model on the tested rows. */
export interface Trial {
  readonly design: Design;
  readonly model: LinearModel;
}

function residualsOf(design: Design, target: (row: number) => number, coefficients: Float64Array): Float64Array {
  const { row, offer } = design.examples;
  const residuals = new Float64Array(row.length);
  let [left, whole] = [0, 0];
  for (let i = 0; i < residuals.length; i++) {
    const own = target(row[i]);
    left += (residuals[i] = own - offerValue(design, offer[i], coefficients)) ** 2;
    whole += own * own;
  }
  return left > EXACT ** 2 * whole ? residuals : residuals.fill(0);
}

export function regressionResiduals({ design, model }: Trial, target: (row: number) => number): Float64Array {
  return residualsOf(design, target, regressed(design, model, target));
}

/** r + V(h′) − Q(h, a), averaged over the steps. */
export function bellmanResiduals(pool: TransitionPool, { design, model }: Trial): Float64Array {
  const course = { steps: Math.min(pool.steps, TESTED_HORIZON), discount: 1, withoutData: () => 0 };
  const { now, next } = meanThetas(design, backward(model, design, course), new Float64Array(course.steps).fill(1));
  return residualsOf(design, (row) => pool.episodes.reward[row] + policyValue(design, pool.next[row], next), now);
}

export function actionResiduals({ episodes: { action, actionCount } }: TransitionPool, trial: Trial): Float64Array[] {
  return Array.from({ length: Math.min(actionCount - 1, MOST_ACTIONS_TESTED) }, (_, own) =>
    regressionResiduals(trial, (row) => +(action[row] === own)),
  );
}
