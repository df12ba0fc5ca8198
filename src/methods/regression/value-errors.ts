// A fresh factor tilts the spread of the next step's true values V, and the laws hold only the fitted ones. A tilt chosen
// by those is not the worst, so any error in them narrows the bound, and no weight corrects that. Each fitted value
// therefore counts as V ± ε, where ε is the size of its error. If V has the deviation s and both are normal, the loss is
// then in proportion to (s² + t²)/2t in place of s, where t² is ε² plus the fit's variance. That is never less.
import { deviation, mean } from 'd3-array';

import { examplesAt, evenSample } from '../../learners/examples.js';
import { missedVariance } from '../../learners/least-squares.js';
import { perObject } from '../../model/memo.js';
import { gathered, indices } from '../../model/sort.js';
import type { Nominal } from './nominal.js';
import { policyValues, targetsOf } from './outcomes.js';

/** For each action phase but the first, ε. It has two parts: how far the folds' fits disagree, and what they miss. */
export const valueErrors = perObject((nominal: Nominal): Float64Array => {
  const errors = new Float64Array(nominal.phases.length);
  let residuals: Float64Array = new Float64Array(0);
  for (let index = errors.length - 1; index > 0; index--) {
    residuals = residualsOf(nominal, index, residuals);
    if (!nominal.phases[index].isAction) continue;
    errors[index] = Math.hypot(disagreement(nominal, index), missed(nominal, index, residuals));
  }
  return errors;
});

/** The deviation of a usual row's value from one fold's fit to another's. */
function disagreement({ phases, folds }: Nominal, index: number): number {
  const phase = phases[index];
  const byFold = folds.map(({ fits }) => policyValues(phase, fits[index].mean));
  return mean(evenSample(indices(phase.rows.length)), (row) => deviation(byFold, (values) => values[row])) ?? 0;
}

/** Each fold is taken alone: one's luck is fitted by the others, so pooled residuals would hide that error. */
function missed({ log, phases, folds }: Nominal, index: number, residuals: Float64Array): number {
  const { rows, columns } = phases[index];
  const variance = mean(folds, ({ fits }) => {
    const followed = evenSample(fits[index].heldOut.filter((row) => !Number.isNaN(residuals[row])));
    return missedVariance(examplesAt({ ...log, columns }, gathered(rows, followed)), gathered(residuals, followed));
  });
  return Math.sqrt(Math.max(0, variance ?? 0));
}

/** Each row's held-out r + V′ − μ, plus the later ones while its episode follows the policy. NaN if it left it here. */
function residualsOf({ phases, crossFits }: Nominal, index: number, later: Float64Array): Float64Array {
  const { offerStart, isTaken, share, next } = phases[index];
  return targetsOf(phases[index], crossFits[index + 1]?.value).map((target, row) => {
    let [expected, followed] = [0, 0];
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      expected += isTaken[offer] * share[offer] * crossFits[index].mean[offer];
      followed += isTaken[offer] * share[offer];
    }
    return target - expected / followed + (later[next[row]] || 0);
  });
}
