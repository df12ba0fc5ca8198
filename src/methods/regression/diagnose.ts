import { sum } from 'd3-array';

import { END } from '../../model/episodes.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Question } from '../method.js';
import { logLosses } from './chances.js';
import { balanceOf, giveawaysOf } from './covariate-checks.js';
import { type Fitted, problemOf } from './fitted.js';
import { meanOver, type Nominal, valueAt } from './nominal.js';
import { NO_DATA } from './options.js';

export async function diagnose(fitted: Fitted, { policy, objective }: Question): Promise<Diagnosis> {
  const problem = problemOf(fitted, policy, objective);
  const sides = [await problem.nominal(1), await problem.nominal(-1)];
  const [nominal] = sides;
  const { log } = fitted;
  // Choices with no data give each estimator two sides, and it is shown midway between them.
  const midway = (of: (side: Nominal) => number): number => (of(sides[0]) + of(sides[1])) / 2;
  return {
    noData: Math.min(
      1,
      noDataTotal(nominal, () => 1),
    ),
    stillRunning: stillRunning(nominal),
    estimators: {
      regression: midway(({ predicted }) => meanOver(log, predicted)),
      weighted: midway(weightedValue),
      doublyRobust: midway(({ value }) => value),
    },
    overlap: overlapOf(nominal),
    balance: balanceOf(fitted, problem.stages),
    modelFit: modelFitOf(fitted, nominal),
    giveaways: giveawaysOf(fitted),
  };
}

/** A row of a stage, as its own fold sees it. Weights are shares of all the episodes. */
interface Seen {
  readonly row: number;
  readonly sampling: number;
  readonly reaching: number;
  readonly leaving: number;
  readonly fits: Nominal['folds'][number]['fits'];
}

function sumOver({ log, stages, folds }: Nominal, index: number, of: (seen: Seen) => number): number {
  let total = 0;
  for (const { fits, weights } of folds) {
    const { reaching, leaving } = weights[index];
    fits[index].heldOut.forEach((row, place) => {
      const sampling = log.weight[stages[index].rows[row]] / log.totalWeight;
      total += of({ row, sampling, reaching: sampling * reaching[place], leaving: sampling * leaving[place], fits });
    });
  }
  return total;
}

/** The total over the choices with no data of the chance of meeting each, times some function of its value. */
function noDataTotal(nominal: Nominal, of: (value: number) => number): number {
  return sum(
    nominal.stages.map(({ hasNoData, optionStart, arm, share }, index) =>
      !hasNoData
        ? 0
        : sumOver(nominal, index, ({ row, reaching, fits }) => {
            let total = 0;
            for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
              if (arm[option] === NO_DATA) total += reaching * share[option] * of(fits[index].mean[option]);
            }
            return total;
          }),
    ),
  );
}

function weightedValue(nominal: Nominal): number {
  const earned = nominal.stages.map(({ reward }, index) =>
    sumOver(nominal, index, ({ row, leaving }) => leaving * reward[row]),
  );
  return sum(earned) + noDataTotal(nominal, (value) => value);
}

function stillRunning(nominal: Nominal): number {
  const { log, stages } = nominal;
  const { rows } = stages.at(-1)!;
  return Math.min(
    1,
    sumOver(nominal, stages.length - 1, ({ row, leaving }) => (log.next[rows[row]] === END ? 0 : leaving)),
  );
}

/** Kish's effective size, (Σw)²/Σw², of the weights after each action. */
function overlapOf(nominal: Nominal): Diagnosis['overlap'] {
  return nominal.stages.flatMap(({ isAction, step, rows }, index) => {
    if (!isAction) return [];
    const [total, squares] = [1, 2].map((power) => sumOver(nominal, index, ({ leaving }) => leaving ** power));
    return { step, episodes: rows.length, effective: total > 0 ? (total * total) / squares : 0 };
  });
}

function modelFitOf({ log, behaviour }: Fitted, nominal: Nominal): Diagnosis['modelFit'] {
  const { action, loss, censoring } = behaviour;
  const losses = {
    action: [logLosses(log, action)],
    outcome: nominal.stages.map((_, index) => squaredLosses(nominal, index)),
    censoring: [loss, censoring].flatMap((choice) => (choice ? [logLosses(log, choice)] : [])),
  };
  return (['action', 'outcome', 'censoring'] as const).flatMap((model) => {
    const [left, constant] = [sum(losses[model].map((own) => own.left)), sum(losses[model].map((own) => own.constant))];
    return constant > 0 ? [{ model, explained: 1 - left / constant }] : [];
  });
}

/** Over the options taken: the squared error of μ against reward plus next value, and that of their mean. */
function squaredLosses({ log, stages, folds }: Nominal, index: number): { left: number; constant: number } {
  const { rows, optionStart, isTaken, next, reward } = stages[index];
  let [left, constant, mean, mass] = [0, 0, 0, 0];
  for (const { fits } of folds) {
    for (const row of fits[index].heldOut) {
      const weight = log.weight[rows[row]];
      const target = reward[row] + (next[row] >= 0 ? valueAt(stages[index + 1], fits[index + 1], next[row]) : 0);
      for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
        if (!isTaken[option]) continue;
        left += weight * (target - fits[index].mean[option]) ** 2;
        const change = target - mean;
        mean += (change * weight) / (mass += weight);
        constant += weight * change * (target - mean);
      }
    }
  }
  return { left, constant };
}
