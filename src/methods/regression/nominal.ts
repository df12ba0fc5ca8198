import { sum } from 'd3-array';

import type { Sign } from '../../model/objective.js';
import type { OrderedLog } from './ordered-log.js';
import { fitOutcomes, type Outcomes } from './outcomes.js';
import { reportProgress } from './progress.js';
import { NO_DATA } from './options.js';
import type { Stage } from './stages.js';
import { type Weights, weightsOf } from './weights.js';

/** One fold's regressions and weights, for each stage. */
export interface Fold {
  readonly fits: readonly Outcomes[];
  readonly weights: readonly Weights[];
}

/** A policy's value with no hidden factor, and all that a hidden factor's bounds are built on. */
export interface Nominal {
  readonly log: OrderedLog;
  readonly stages: readonly Stage[];
  readonly folds: readonly Fold[];
  /** For each episode, the regression's value at its start. */
  readonly predicted: Float64Array;
  /** For each episode, the doubly robust term whose mean is the value: V₀ + Σ w·(r + V′ − μ). */
  readonly terms: Float64Array;
  readonly value: number;
  /** The mean over the actions of the share of the weight that was spread. */
  readonly spreadShare: number;
}

/** `sign` says only which outcome stands in for no data. */
export async function fitNominal(log: OrderedLog, stages: readonly Stage[], sign: Sign): Promise<Nominal> {
  const [predicted, terms] = [0, 1].map(() => new Float64Array(log.episodeWeight.length));
  const folds: Fold[] = [];
  for (let fold = 0; fold < log.foldCount; fold++) {
    await reportProgress('Fitting the outcome', fold, log.foldCount);
    const fits = fitOutcomes(log, stages, fold, sign);
    const weights = weightsOf(log, stages, fits);
    folds.push({ fits, weights });
    stages.forEach((stage, index) => {
      const { reaching, leaving, expected } = weights[index];
      fits[index].heldOut.forEach((row, place) => {
        const episode = log.episode[stage.rows[row]];
        const value = valueAt(stage, fits[index], row);
        if (index === 0) predicted[episode] = value;
        terms[episode] += reaching[place] * value + leaving[place] * stage.reward[row] - expected[place];
      });
    });
  }
  await reportProgress('Fitting the outcome', log.foldCount, log.foldCount);
  const totals = folds.flatMap(({ weights }) =>
    weights.filter((_, index) => stages[index].isAction).map((own) => own.totals),
  );
  const spreadShare = sum(totals, ({ spread }) => spread) / (sum(totals, ({ wanted }) => wanted) || 1);
  return { log, stages, folds, predicted, terms, value: meanOver(log, terms), spreadShare };
}

/** V: the policy's mean return from a row on. */
export function valueAt({ optionStart, share }: Stage, { mean }: Outcomes, row: number): number {
  let value = 0;
  for (let option = optionStart[row]; option < optionStart[row + 1]; option++) value += share[option] * mean[option];
  return value;
}

/** The mean over episodes, by their weights. */
export function meanOver({ episodeWeight, totalWeight }: OrderedLog, values: Float64Array): number {
  let total = 0;
  for (let episode = 0; episode < values.length; episode++) total += episodeWeight[episode] * values[episode];
  return total / totalWeight;
}

/** The rows behind one arm of one stage. */
export interface Exposure {
  readonly stage: number;
  /** The policy's chance of taking the arm, times how far its mean lies from the worst outcome. */
  readonly stake: number;
  /** As how many rows those that took it count. */
  readonly rows: number;
  /** The share of the rows offered it that took it. */
  readonly chance: number;
}

export function exposuresOf({ log, stages, folds }: Nominal, sign: Sign): Exposure[] {
  return stages.flatMap((stage, index) => {
    const { rows, optionStart, arm, share, isTaken, armCount } = stage;
    const [stake, offered, taken, squares] = Array.from({ length: 4 }, () => new Float64Array(armCount));
    for (const fold of folds) {
      const { heldOut, mean, extremes } = fold.fits[index];
      const worst = sign > 0 ? extremes.lower : extremes.upper;
      heldOut.forEach((row, place) => {
        const sampling = log.weight[rows[row]];
        const weight = (sampling * fold.weights[index].reaching[place]) / log.totalWeight;
        for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
          if (arm[option] === NO_DATA) continue;
          stake[arm[option]] += weight * share[option] * (mean[option] - worst);
          offered[arm[option]] += sampling;
          taken[arm[option]] += sampling * isTaken[option];
          squares[arm[option]] += sampling * sampling * isTaken[option];
        }
      });
    }
    return Array.from(taken, (total, own) => ({
      stage: index,
      stake: Math.abs(stake[own]),
      rows: (total * total) / squares[own],
      chance: total / offered[own],
    })).filter(({ rows: count }) => count > 0);
  });
}
