// A fresh factor tilts the spread of the next step's true values V, and the laws hold only the fitted ones. A tilt chosen
// by those is not the worst, so any error in them narrows the bound, and no weight corrects that. Each fitted value
// therefore counts as V ± ε, where ε is the size of its error. If V has the deviation s and both are normal, the loss is
// then in proportion to (s² + t²)/2t in place of s, where t² is ε² plus the fit's variance. That is never less.
import { deviation, mean } from 'd3-array';

import { examplesAt, thinned } from '../../learners/examples.js';
import { missedVariance } from '../../learners/least-squares.js';
import { perObject } from '../../model/memo.js';
import { gathered, indices } from '../../model/sort.js';
import { type Nominal, valueAt } from './nominal.js';
import { valuesAt } from './ordered-log.js';

/** For each action stage but the first, ε. It has two parts: how far the folds' fits disagree, and what they miss. */
export const valueErrors = perObject((nominal: Nominal): Float64Array => {
  const errors = new Float64Array(nominal.stages.length);
  let residuals: Float64Array = new Float64Array(0);
  for (let index = errors.length - 1; index > 0; index--) {
    residuals = residualsOf(nominal, index, residuals);
    if (!nominal.stages[index].isAction) continue;
    errors[index] = Math.hypot(disagreement(nominal, index), missed(nominal, index, residuals));
  }
  return errors;
});

/** The deviation of a usual row's value from one fold's fit to another's. */
function disagreement({ stages, folds }: Nominal, index: number): number {
  const stage = stages[index];
  const rows = thinned(indices(stage.rows.length));
  return mean(rows, (row) => deviation(folds, ({ fits }) => valueAt(stage, fits[index], row))) ?? 0;
}

/** Each fold is taken alone: one's luck is fitted by the others, so pooled residuals would hide that error. */
function missed({ log, stages, folds }: Nominal, index: number, residuals: Float64Array): number {
  const { rows, columns } = stages[index];
  const variance = mean(folds, ({ fits }) => {
    const followed = thinned(fits[index].heldOut.filter((row) => !Number.isNaN(residuals[row])));
    return missedVariance(examplesAt({ ...log, columns }, gathered(rows, followed)), valuesAt(residuals, followed));
  });
  return Math.sqrt(Math.max(0, variance ?? 0));
}

/** Each row's held-out r + V′ − μ, plus the later ones while its episode follows the policy. NaN if it left it here. */
function residualsOf({ stages, folds }: Nominal, index: number, later: Float64Array): Float64Array {
  const { rows, optionStart, isTaken, share, reward, next } = stages[index];
  const residuals = new Float64Array(rows.length);
  for (const { fits } of folds) {
    for (const row of fits[index].heldOut) {
      let [expected, followed] = [0, 0];
      for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
        expected += isTaken[option] * share[option] * fits[index].mean[option];
        followed += isTaken[option] * share[option];
      }
      const to = next[row];
      const rest = to >= 0 ? valueAt(stages[index + 1], fits[index + 1], to) + (later[to] || 0) : 0;
      residuals[row] = reward[row] + rest - expected / followed;
    }
  }
  return residuals;
}
