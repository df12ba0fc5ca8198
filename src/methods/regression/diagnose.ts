import { sum } from 'd3-array';

import { END } from '../../model/episodes.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Question } from '../method.js';
import { balanceOf, giveawaysOf } from './covariate-checks.js';
import { type Fitted, nominalsOf } from './fitted.js';
import { inverseWeighting } from './inverse-weighting.js';
import { isObserved, type Nominal } from './nominal.js';
import { NO_DATA } from './offers.js';
import { askedAbout } from './ordered-log.js';
import { type Phase, policyValues, targetsOf } from './phases.js';
import { logLosses } from './propensities.js';

export async function diagnoseRegression(fitted: Fitted, { policy, objective }: Question): Promise<Diagnosis> {
  const { lower: nominal, upper } = await nominalsOf(fitted, policy, objective);
  const inverse = inverseWeighting(nominal);
  // Choices with no data give each estimator two sides, and it is shown midway between them.
  const midway = (of: (side: Nominal) => number): number => (fitted.log.rewardUnit * (of(nominal) + of(upper))) / 2;
  return {
    noData: noDataShare(nominal, () => true),
    lostToFollowUp: noDataShare(nominal, ({ isAction }) => !isAction),
    stillRunning: stillRunning(nominal),
    estimators: {
      regression: midway(regressionValue),
      weighted: midway((side) => (side === nominal ? inverse : inverseWeighting(side)).value),
      doublyRobust: midway(({ value }) => value),
    },
    overlap: overlapOf(nominal, inverse.effective),
    balance: balanceOf(fitted, nominal),
    modelFit: modelFitOf(fitted, nominal),
    giveaways: giveawaysOf(fitted),
  };
}

/** Of the episodes that are asked about. Many others may stand in for them, but they count as no more than they are. */
function overlapOf({ log, phases }: Nominal, effective: readonly number[]): Diagnosis['overlap'] {
  const isAsked = askedAbout(log);
  return phases.flatMap(({ isAction, step, rows }, index) => {
    if (!isAction) return [];
    const episodes = log.group ? sum(rows, (row) => isAsked[log.episode[row]]) : rows.length;
    return { step, episodes, effective: log.group ? Math.min(episodes, effective[index]) : effective[index] };
  });
}

const asShare = ({ log }: Nominal, weight: number): number => Math.max(0, Math.min(1, weight / log.totalWeight));

/** The chance of meeting a choice with no data in some of the phases. */
function noDataShare(nominal: Nominal, counts: (phase: Phase) => boolean): number {
  const { log, phases, weights } = nominal;
  const total = sum(phases, (phase, index) => {
    const { rows, rowOf, arm, policyProbability, hasNoData } = phase;
    if (!hasNoData || !counts(phase)) return 0;
    const { weightBefore } = weights[index];
    return sum(rowOf, (row, offer) =>
      arm[offer] === NO_DATA ? log.weight[rows[row]] * weightBefore[row] * policyProbability[offer] : 0,
    );
  });
  return asShare(nominal, total);
}

function stillRunning(nominal: Nominal): number {
  const { log, phases, weights } = nominal;
  const { rows, rowOf } = phases.at(-1)!;
  const running = sum(weights.at(-1)!.weightAfter, (weight, offer) => {
    const row = rows[rowOf[offer]];
    return log.next[row] === END ? 0 : log.weight[row] * weight;
  });
  return asShare(nominal, running);
}

/** The mean of V₀, by the cross-fitted outcome models alone. */
function regressionValue({ log, phases: [first], crossFitted }: Nominal): number {
  const values = policyValues(first, crossFitted[0].mean);
  return sum(values, (value, row) => log.weight[first.rows[row]] * value) / log.totalWeight;
}

function modelFitOf({ log, behaviour }: Fitted, nominal: Nominal): Diagnosis['modelFit'] {
  const { action, loss, censoring } = behaviour;
  const losses = {
    action: [logLosses(log, action)],
    outcome: isObserved(nominal.phases) ? [] : nominal.phases.map((_, index) => squaredLosses(nominal, index)),
    censoring: [loss, censoring].flatMap((decision) => (decision ? [logLosses(log, decision)] : [])),
  };
  return (['action', 'outcome', 'censoring'] as const).flatMap((model) => {
    const [left, constant] = [sum(losses[model].map((own) => own.left)), sum(losses[model].map((own) => own.constant))];
    return constant > 0 ? [{ model, explained: 1 - left / constant }] : [];
  });
}

/** Over the offers taken: the squared error of μ against reward plus next value, and that of their mean. */
function squaredLosses({ log, phases, crossFitted }: Nominal, index: number): { left: number; constant: number } {
  const { rows, rowOf, isTaken } = phases[index];
  const after = phases.at(index + 1);
  const targets = targetsOf(phases[index], after && policyValues(after, crossFitted[index + 1].mean));
  let [left, constant, mean, mass] = [0, 0, 0, 0];
  rowOf.forEach((row, offer) => {
    if (!isTaken[offer]) return;
    const weight = log.weight[rows[row]];
    left += weight * (targets[row] - crossFitted[index].mean[offer]) ** 2;
    const change = targets[row] - mean;
    mean += (change * weight) / (mass += weight);
    constant += weight * change * (targets[row] - mean);
  });
  return { left, constant };
}
