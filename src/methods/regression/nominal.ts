import { sum } from 'd3-array';

import type { Sign } from '../../model/objective.js';
import { eachFold, type OrderedLog } from './ordered-log.js';
import { fitOutcomes, type Outcomes, policyValues } from './outcomes.js';
import type { Phase } from './phases.js';
import { type RowWeights, weighFold, type Weights } from './weights.js';

/** A policy's value with no hidden factor, and all that a hidden factor's bounds are built on. */
export interface Nominal {
  readonly log: OrderedLog;
  readonly phases: readonly Phase[];
  /** Each fold's regressions and weights, for each phase. */
  readonly folds: readonly { readonly fits: readonly Outcomes[]; readonly weights: readonly Weights[] }[];
  /** For each phase. */
  readonly crossFits: readonly CrossFit[];
  /** For each episode, the regression's value at its start. */
  readonly predicted: Float64Array;
  /** For each episode, the doubly robust term whose mean is the value: V₀ + Σ w·(r + V′ − μ). */
  readonly terms: Float64Array;
  readonly value: number;
  /** The mean over the actions of the share of the weight that was spread. */
  readonly spreadShare: number;
}

/** A phase's figures, each from the fold that holds its row out. */
interface CrossFit extends RowWeights {
  /** μ, for each offer. */
  readonly mean: Float64Array;
  /** V, for each row. */
  readonly value: Float64Array;
}

/** `sign` says only which outcome stands in for no data. */
export async function fitNominal(log: OrderedLog, phases: readonly Phase[], sign: Sign): Promise<Nominal> {
  const byRow = phases.map(({ rows }) => ({
    reaching: new Float64Array(rows.length),
    leaving: new Float64Array(rows.length),
    expected: new Float64Array(rows.length),
  }));
  const folds: Nominal['folds'][number][] = [];
  for await (const fold of eachFold(log, 'Fitting the outcome')) {
    const fits = fitOutcomes(log, phases, fold, sign);
    folds.push({ fits, weights: weighFold(log, phases, fits, byRow) });
  }
  const crossFits = phases.map((phase, index) => {
    const { rows, rowOf, share } = phase;
    const mean = share.map((_, offer) => folds[log.fold[rows[rowOf[offer]]]].fits[index].mean[offer]);
    return { ...byRow[index], mean, value: policyValues(phase, mean) };
  });

  const [predicted, terms] = [0, 1].map(() => new Float64Array(log.episodeWeight.length));
  phases.forEach(({ rows, reward }, index) => {
    const { reaching, leaving, expected, value } = crossFits[index];
    for (let row = 0; row < rows.length; row++) {
      const episode = log.episode[rows[row]];
      if (index === 0) predicted[episode] = value[row];
      terms[episode] += reaching[row] * value[row] + leaving[row] * reward[row] - expected[row];
    }
  });
  const totals = folds.flatMap(({ weights }) =>
    weights.filter((_, index) => phases[index].isAction).map((own) => own.totals),
  );
  const spreadShare = sum(totals, ({ spread }) => spread) / (sum(totals, ({ wanted }) => wanted) || 1);
  return { log, phases, folds, crossFits, predicted, terms, value: meanOver(log, terms), spreadShare };
}

/** The mean over episodes, by their weights. */
export function meanOver({ episodeWeight, totalWeight }: OrderedLog, values: Float64Array): number {
  let total = 0;
  for (let episode = 0; episode < values.length; episode++) total += episodeWeight[episode] * values[episode];
  return total / totalWeight;
}
