import { sum } from 'd3-array';

import { END } from '../../model/episodes.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Question } from '../method.js';
import { logLosses } from './chances.js';
import { balanceOf, giveawaysOf } from './covariate-checks.js';
import { type Fitted, nominalsOf } from './fitted.js';
import { meanOver, type Nominal } from './nominal.js';
import { NO_DATA } from './offers.js';
import { targetsOf } from './outcomes.js';

export async function diagnoseRegression(fitted: Fitted, { policy, objective }: Question): Promise<Diagnosis> {
  const { lower: nominal, upper } = await nominalsOf(fitted, policy, objective);
  const { log } = fitted;
  // Choices with no data give each estimator two sides, and it is shown midway between them.
  const midway = (of: (side: Nominal) => number): number => (of(nominal) + of(upper)) / 2;
  const noData = noDataTotal(nominal, () => 1);
  return {
    noData: Math.min(1, noData),
    stillRunning: stillRunning(nominal),
    estimators: {
      regression: midway(({ predicted }) => meanOver(log, predicted)),
      weighted: midway(weightedValue),
      doublyRobust: midway(({ value }) => value),
    },
    overlap: overlapOf(nominal),
    balance: balanceOf(fitted, nominal.phases),
    modelFit: modelFitOf(fitted, nominal),
    giveaways: giveawaysOf(fitted),
  };
}

/** The weight with which each row leaves a phase, as a share of all the episodes. */
function leavingShares({ log, phases, crossFits }: Nominal, index: number): Float64Array {
  const { rows } = phases[index];
  return crossFits[index].leaving.map((leaving, row) => (log.weight[rows[row]] * leaving) / log.totalWeight);
}

/** The total over the choices with no data of the chance of meeting each, times some function of its value. */
function noDataTotal({ log, phases, crossFits }: Nominal, of: (value: number) => number): number {
  let total = 0;
  phases.forEach(({ rows, rowOf, arm, share }, index) => {
    const { reaching, mean } = crossFits[index];
    rowOf.forEach((row, offer) => {
      if (arm[offer] === NO_DATA) total += log.weight[rows[row]] * reaching[row] * share[offer] * of(mean[offer]);
    });
  });
  return total / log.totalWeight;
}

/** Σ w·r, with the doubly robust estimator's own weights. */
function weightedValue(nominal: Nominal): number {
  const earned = nominal.phases.map(({ reward }, index) =>
    sum(leavingShares(nominal, index), (weight, row) => weight * reward[row]),
  );
  return sum(earned) + noDataTotal(nominal, (value) => value);
}

function stillRunning(nominal: Nominal): number {
  const { log, phases } = nominal;
  const last = phases.length - 1;
  const { rows } = phases[last];
  const running = sum(leavingShares(nominal, last), (weight, row) => (log.next[rows[row]] === END ? 0 : weight));
  return Math.min(1, running);
}

/** Kish's effective size, (Σw)²/Σw², of the weights after each action. */
function overlapOf(nominal: Nominal): Diagnosis['overlap'] {
  return nominal.phases.flatMap(({ isAction, step, rows }, index) => {
    if (!isAction) return [];
    const weights = leavingShares(nominal, index);
    const [total, squares] = [sum(weights), sum(weights, (weight) => weight * weight)];
    return { step, episodes: rows.length, effective: total > 0 ? (total * total) / squares : 0 };
  });
}

function modelFitOf({ log, behaviour }: Fitted, nominal: Nominal): Diagnosis['modelFit'] {
  const { action, loss, censoring } = behaviour;
  const losses = {
    action: [logLosses(log, action)],
    outcome: nominal.phases.map((_, index) => squaredLosses(nominal, index)),
    censoring: [loss, censoring].flatMap((choice) => (choice ? [logLosses(log, choice)] : [])),
  };
  return (['action', 'outcome', 'censoring'] as const).flatMap((model) => {
    const [left, constant] = [sum(losses[model].map((own) => own.left)), sum(losses[model].map((own) => own.constant))];
    return constant > 0 ? [{ model, explained: 1 - left / constant }] : [];
  });
}

/** Over the offers taken: the squared error of μ against reward plus next value, and that of their mean. */
function squaredLosses({ log, phases, crossFits }: Nominal, index: number): { left: number; constant: number } {
  const { rows, rowOf, isTaken } = phases[index];
  const targets = targetsOf(phases[index], crossFits[index + 1]?.value);
  let [left, constant, mean, mass] = [0, 0, 0, 0];
  rowOf.forEach((row, offer) => {
    if (!isTaken[offer]) return;
    const weight = log.weight[rows[row]];
    left += weight * (targets[row] - crossFits[index].mean[offer]) ** 2;
    const change = targets[row] - mean;
    mean += (change * weight) / (mass += weight);
    constant += weight * change * (targets[row] - mean);
  });
  return { left, constant };
}
