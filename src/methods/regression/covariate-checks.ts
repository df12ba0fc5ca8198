import { type CodedColumn, histogram } from '../../learners/columns.js';
import { perObject } from '../../model/memo.js';
import { LOST } from '../../model/patterns.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Fitted } from './fitted.js';
import { NO_DATA } from './offers.js';
import type { Phase } from './phases.js';
import { oddsAgainst } from './weights.js';

/** A covariate gives away what it explains this much of, alone. */
const GIVEAWAY = 0.95;
/** The balance of a rarer level is mostly chance. */
const LEAST_LEVEL_SHARE = 0.02;

/** The rows that took the policy's action against all the rows at which it has data, with one step's weights. */
export function balanceOf({ log, history }: Fitted, phases: readonly Phase[]): Diagnosis['balance'] {
  const [all, following, weighted] = [0, 1, 2].map(() => new Float64Array(log.weight.length));
  for (const phase of phases.filter(({ isAction }) => isAction)) {
    const { rows, rowOf, arm, share, isTaken } = phase;
    for (let offer = 0; offer < arm.length; offer++) {
      if (arm[offer] === NO_DATA) continue;
      const row = rows[rowOf[offer]];
      const weight = log.weight[row] * share[offer];
      all[row] += weight;
      if (!isTaken[offer]) continue;
      following[row] += weight;
      weighted[row] += weight * (1 + oddsAgainst(phase, offer));
    }
  }
  if (!following.some((weight) => weight > 0)) return [];
  return history
    .filter(({ isCurrent }) => isCurrent)
    .map((column) => {
      const [target, before, after] = [all, following, weighted].map((weights) => histogram(column, weights));
      return {
        covariate: column.name!,
        before: difference(column, before, target),
        after: difference(column, after, target),
      };
    });
}

/** The standardised difference in a number's mean, or in a level's or the blank's share: whichever is largest. */
function difference({ centres }: CodedColumn, mass: Float64Array, target: Float64Array): number {
  const [own, usual] = [mass, target].map(sharesOf);
  const differences = Array.from(centres ? usual.subarray(0, 1) : usual, (share, code) =>
    Math.min(share, 1 - share) < LEAST_LEVEL_SHARE ? 0 : (own[code] - share) / Math.sqrt(share * (1 - share)),
  );
  if (centres) {
    const meanOf = (shares: Float64Array, of = (value: number) => value): number =>
      sharesOf(shares.subarray(1)).reduce((sum, share, bin) => sum + share * of(centres[bin + 1]), 0);
    const mean = meanOf(usual);
    const deviation = Math.sqrt(meanOf(usual, (value) => (value - mean) ** 2));
    if (deviation > 0) differences.push((meanOf(own) - mean) / deviation);
  }
  return differences.reduce((largest, one) => (Math.abs(one) > Math.abs(largest) ? one : largest), 0);
}

function sharesOf(mass: Float64Array): Float64Array {
  const total = mass.reduce((sum, part) => sum + part, 0);
  return mass.map((part) => part / total);
}

/** The outcome is the row's reward, or the sum of its own and all later ones. */
export const giveawaysOf = perObject(({ log, history }: Fitted): Diagnosis['giveaways'] => {
  const { action, reward, next, weight, episodes } = log;
  const known = weight.map((_, row) => +(next[row] !== LOST));
  const rest = reward.slice();
  for (let row = rest.length - 1; row >= 0; row--) if (next[row] >= 0) rest[row] += rest[next[row]];
  const covariates = history.filter(
    ({ isCurrent, name }) => isCurrent && episodes.covariates?.some((own) => own.name === name),
  );
  return covariates.flatMap((column) => {
    const shares = {
      action: shareOfClasses(column, action, episodes.actionCount),
      outcome: Math.max(...[reward, rest].map((values) => shareOfVariance(column, values, known))),
    };
    return (['action', 'outcome'] as const)
      .filter((of) => shares[of] >= GIVEAWAY)
      .map((of) => ({ covariate: column.name!, of }));
  });
});

/** R² of the means by code, adjusted for their number. `known` is 1 for the rows that count, and others' values are 0. */
function shareOfVariance(column: CodedColumn, values: Float64Array, known: Float64Array): number {
  const [counts, totals] = [known, values].map((own) => histogram(column, own));
  const { codes } = column;
  const rows = counts.reduce((sum, count) => sum + count, 0);
  const mean = totals.reduce((sum, total) => sum + total, 0) / rows;
  let [within, overall] = [0, 0];
  for (let row = 0; row < codes.length; row++) {
    if (known[row] === 0) continue;
    within += (values[row] - totals[codes[row]] / counts[codes[row]]) ** 2;
    overall += (values[row] - mean) ** 2;
  }
  return adjusted(within, overall, rows, counts);
}

/** The same, summed over the classes' indicators. */
function shareOfClasses({ codes, size }: CodedColumn, label: Int32Array, classes: number): number {
  const [joint, byCode, byClass] = [new Int32Array(size * classes), new Float64Array(size), new Float64Array(classes)];
  for (let row = 0; row < codes.length; row++) {
    joint[codes[row] * classes + label[row]]++;
    byCode[codes[row]]++;
    byClass[label[row]]++;
  }
  const within = joint.reduce(
    (sum, count, at) => (count > 0 ? sum + count * (1 - count / byCode[Math.floor(at / classes)]) : sum),
    0,
  );
  const overall = byClass.reduce((sum, count) => sum + count * (1 - count / codes.length), 0);
  return adjusted(within, overall, codes.length, byCode);
}

function adjusted(within: number, overall: number, rows: number, counts: Float64Array): number {
  const freedom = rows - counts.filter((count) => count > 0).length;
  return freedom >= rows / 2 && overall > 0 ? 1 - within / freedom / (overall / (rows - 1)) : 0;
}
