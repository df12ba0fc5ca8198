import type { Feature } from '../../model/episodes.js';
import type { Model } from '../../model/table.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Question } from '../method.js';
import { fromEveryState, selectionAt } from './selection.js';

/**
 * How the rows that follow the policy differ from all rows in each part of the state. Weighting removes all of that,
 * except where the policy has no data or logged propensities miss the state's own shares.
 */
export function balance(
  model: Model,
  { policy, objective }: Pick<Question, 'policy' | 'objective'>,
  parts?: readonly Feature[],
): Diagnosis['balance'] {
  // Pooled rows have no one rule to follow if the policy changes with the step.
  if (!parts || (model.time === 'pooled' && policy.rules.length > 1)) return undefined;
  const [all, following, weighted] = Array.from({ length: 3 }, () => new Float64Array(model.stateCount));
  model.tables.slice(0, objective.horizon).forEach(({ stateStart, weight, propensity }, step) => {
    for (let state = 0, pair = 0; pair < weight.length; state++) {
      for (; pair < stateStart[state + 1]; pair++) all[state] += weight[pair];
    }
    const { chosen, logged } = selectionAt(fromEveryState(model), policy, objective, step);
    for (const rows of [chosen, logged]) {
      rows.pair.forEach((pair, row) => {
        const inverse = rows.weight[row] / propensity[pair];
        const isPlain = rows.table.weight === weight;
        following[rows.state[row]] += weight[pair] * (rows === chosen ? rows.weight[row] : inverse);
        weighted[rows.state[row]] += isPlain ? weight[pair] * inverse : rows.table.weight[pair] * rows.weight[row];
      });
    }
  });
  if (!following.some((weight) => weight > 0)) return undefined;
  return parts.map((part) => ({
    covariate: part.name,
    before: difference(part, following, all),
    after: difference(part, weighted, all),
  }));
}

/** The standardised mean difference between two weightings of the states; for categories, that of the worst level. */
function difference({ values, levels }: Feature, some: Float64Array, all: Float64Array): number {
  const known = [...values.keys()].filter((state) => !Number.isNaN(values[state]));
  const meanOf = (weight: Float64Array, value: (state: number) => number): number =>
    known.reduce((sum, state) => sum + weight[state] * value(state), 0) /
    known.reduce((sum, state) => sum + weight[state], 0);
  if (!levels) {
    const mean = meanOf(all, (state) => values[state]);
    const spread = Math.sqrt(meanOf(all, (state) => (values[state] - mean) ** 2));
    return (spread > 1e-12 * Math.abs(mean) && meanOf(some, (state) => values[state] - mean) / spread) || 0;
  }
  const [own, usual] = [some, all].map((weight) => {
    const totals = new Float64Array(levels.length);
    for (const state of known) totals[values[state]] += weight[state];
    const total = totals.reduce((sum, part) => sum + part, 0);
    return totals.map((part) => part / total);
  });
  const differences = usual.map((share, level) => (own[level] - share) / Math.sqrt(share * (1 - share)) || 0);
  return differences.reduce((worst, next) => (Math.abs(next) > Math.abs(worst) ? next : worst), 0);
}
