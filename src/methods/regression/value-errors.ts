// A fresh factor tilts the variation in the next step's true values V, and the laws hold only the fitted ones. A tilt chosen
// by those is not the worst, so any error in them narrows the bound, and no weight corrects that. Each fitted value
// therefore counts as V ± ε, where ε is the size of its error. If V has the deviation s and both are normal, the loss is
// then in proportion to (s² + t²)/2t in place of s, where t² is ε² plus the fit's variance. That is never less.
import { deviation, mean, sum, variance } from 'd3-array';

import { evenSample } from '../../learners/examples.js';
import { missedVariance } from '../../learners/least-squares.js';
import { perObject } from '../../model/memo.js';
import { gathered, indices } from '../../model/sort.js';
import { examplesFor } from './cross-fitting.js';
import type { Nominal } from './nominal.js';
import { policyValues, targetsOf } from './phases.js';

/** For each action phase but the first, ε: how far the folds' fits disagree or, if it is more, what they all miss. */
export const valueErrors = perObject((nominal: Nominal): Float64Array => {
  const { phases, folds } = nominal;
  // The laws hold the first partition's fits, so it is their errors that count.
  const means = phases.map(({ arm }) => new Float64Array(arm.length));
  for (const fold of folds) fold.addMeans(means);
  const steps = [];
  let residuals: Float64Array = new Float64Array(0);
  for (let index = phases.length - 1; index > 0; index--) {
    residuals = residualsOf(nominal, means, index, residuals);
    if (phases[index].isAction)
      steps.push({ index, noise: variance(residuals) ?? 0, missed: missed(nominal, index, residuals) });
  }
  // One step's figure is mostly chance, so the steps share it in proportion to their noise.
  const missedShare = Math.max(0, sum(steps, (step) => step.missed) / sum(steps, (step) => step.noise) || 0);
  const errors = new Float64Array(phases.length);
  for (const { index, noise } of steps)
    errors[index] = Math.max(disagreement(nominal, index), Math.sqrt(missedShare * noise));
  return errors;
});

/** The deviation of a usual row's value from one fold's fit to another's. */
function disagreement({ phases, folds }: Nominal, index: number): number {
  const phase = phases[index];
  const byFold = folds.map(({ outcomes }) => policyValues(phase, outcomes[index].mean));
  return mean(evenSample(indices(phase.rows.length)), (row) => deviation(byFold, (values) => values[row])) ?? 0;
}

/** The variance that they miss. Each fold is taken alone: one's luck is fitted by the others, so pooled residuals would hide that error. */
function missed({ log, phases, folds }: Nominal, index: number, residuals: Float64Array): number {
  const { rows, columns } = phases[index];
  const byFold = folds.map(({ holdOut, strata }) => {
    const followed = evenSample(strata[index].heldOut.filter((row) => !Number.isNaN(residuals[row])));
    return missedVariance(examplesFor(log, holdOut, columns, gathered(rows, followed)), gathered(residuals, followed));
  });
  return mean(byFold) ?? 0;
}

/** Each row's held-out r + V′ − μ, plus the later ones while its episode follows the policy. NaN if it left it here. */
function residualsOf({ phases }: Nominal, means: Float64Array[], index: number, later: Float64Array): Float64Array {
  const { offerStart, isTaken, policyProbability, moverProbability, next } = phases[index];
  const after = phases.at(index + 1);
  return targetsOf(phases[index], after && policyValues(after, means[index + 1])).map((target, row) => {
    let [expected, followed] = [0, 0];
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const share = isTaken[offer] * Math.max(policyProbability[offer], moverProbability[offer]);
      expected += share * means[index][offer];
      followed += share;
    }
    return target - expected / followed + (later[next[row]] || 0);
  });
}
