// The value with no hidden factor. Backward from the last phase, a ridge regression corrects the cross-fitted μ, and the
// balancing weights correct what that leaves:
//
//     β = M·Pᵀ·(r + V′ − μ)        Q = μ + B·β        V = Σ π_e·Q        e = r + V′ − Q
//     term = V₀ + Σ w·e            score = V₀ + Σ w·e / √(1 − leverage)
import { askedAbout, meanOver, type OrderedLog } from './ordered-log.js';
import { logRowsOf, type Phase, policyValues, targetsOf } from './phases.js';
import type { Weights } from './weights.js';

export interface DoublyRobust {
  readonly value: number;
  /** For each episode, with the value as their mean. Their residuals are restored to the size that β took from them. */
  readonly terms: Float64Array;
  /** The standard error that the imbalance adds, if each term of B has an effect as large as a residual. */
  readonly unexplained: number;
}

/** `means` has μ for each phase's offers. */
export function doublyRobust(
  log: OrderedLog,
  phases: readonly Phase[],
  means: readonly Float64Array[],
  weights: readonly Weights[],
): DoublyRobust {
  const [terms, restoring] = [0, 1].map(() => new Float64Array(log.episodeWeight.length));
  let unbalanced = 0;
  let values: Float64Array | undefined;
  for (let index = phases.length - 1; index >= 0; index--) {
    const phase = phases[index];
    const { rows, rowOf, isTaken } = phase;
    const { weightAfter, balanced } = weights[index];
    const [target, corrected] = [targetsOf(phase, values), means[index].slice()];
    const residualAt = (offer: number): number => target[rowOf[offer]] - corrected[offer];

    for (const { offered, taken, ridge, leverage, imbalance } of balanced) {
      const residuals = new Float64Array(taken.length);
      for (let i = 0; i < taken.length; i++) residuals[i] = residualAt(taken[i]);
      const correction = ridge.basis.times(ridge.fit(residuals), logRowsOf(phase, offered));
      for (let i = 0; i < offered.length; i++) corrected[offered[i]] += correction[i];
      let squares = 0;
      for (let i = 0; i < taken.length; i++) {
        const residual = residualAt(taken[i]);
        const restored = leverage ? residual / Math.sqrt(Math.max(1e-9, 1 - leverage[i])) : residual;
        if (leverage) restoring[log.episode[ridge.rows[i]]] += weightAfter[taken[i]] * (restored - residual);
        squares += restored * restored;
      }
      unbalanced += (imbalance * squares) / taken.length;
    }
    for (let offer = 0; offer < rowOf.length; offer++) {
      if (isTaken[offer]) terms[log.episode[rows[rowOf[offer]]]] += weightAfter[offer] * residualAt(offer);
    }
    values = policyValues(phase, corrected);
  }
  phases[0].rows.forEach((row, place) => (terms[log.episode[row]] += values![place]));
  const [value, shift] = [meanOver(log, terms), meanOver(log, restoring)];
  const isAsked = askedAbout(log);
  for (let episode = 0; episode < terms.length; episode++)
    terms[episode] += restoring[episode] - isAsked[episode] * shift;
  return { value, terms, unexplained: Math.sqrt(unbalanced) / log.totalWeight };
}
