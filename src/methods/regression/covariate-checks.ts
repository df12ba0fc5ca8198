import { greatest, sum } from 'd3-array';

import { type CodedColumn, histogram, standardScores } from '../../learners/columns.js';
import { perObject } from '../../model/memo.js';
import { ROUNDING } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import { sumOf, sumOfSquares } from '../../model/sums.js';
import type { Diagnosis } from '../diagnosis.js';
import type { Fitted } from './fitted.js';
import type { Nominal } from './nominal.js';
import { NO_DATA } from './offers.js';
import { returnsToGo } from './ordered-log.js';

/** A covariate gives away what it explains this much of, alone. */
const GIVEAWAY = 0.95;
/** The balance of a rarer level is mostly chance. */
const LEAST_LEVEL_SHARE = 0.02;

/** The rows that took the policy's action against all at which it has data: as they are, and with the estimator's weights. */
export function balanceOf({ log, features }: Fitted, { phases, weights }: Nominal): Diagnosis['balance'] {
  const [all, following, offered, weighted] = [0, 1, 2, 3].map(() => new Float64Array(log.weight.length));
  phases.forEach(({ isAction, rows, rowOf, arm, policyProbability, moverProbability, isTaken }, index) => {
    const { weightBefore, weightAfter } = weights[index];
    for (let offer = 0; isAction && offer < arm.length; offer++) {
      if (arm[offer] === NO_DATA) continue;
      const row = rows[rowOf[offer]];
      const weight = log.weight[row] * policyProbability[offer];
      all[row] += weight;
      following[row] += log.weight[row] * Math.max(policyProbability[offer], moverProbability[offer]) * isTaken[offer];
      offered[row] += weight * weightBefore[rowOf[offer]];
      weighted[row] += log.weight[row] * weightAfter[offer];
    }
  });
  if (!following.some((weight) => weight > 0)) return [];
  return features
    .filter(({ isCurrent }) => isCurrent)
    .map((column) => {
      const [usual, own, target, after] = [all, following, offered, weighted].map((mass) =>
        sharesOf(histogram(column, mass)),
      );
      return {
        covariate: column.name!,
        before: difference(column, own, usual, usual),
        after: difference(column, after, target, usual),
      };
    });
}

/** The difference in a number's mean, or in a level's or the blank's share, whichever is most `usual` deviations. */
function difference(column: CodedColumn, own: Float64Array, target: Float64Array, usual: Float64Array): number {
  const differences = Array.from(column.centres ? usual.subarray(0, 1) : usual, (share, code) =>
    Math.min(share, 1 - share) < LEAST_LEVEL_SHARE ? 0 : (own[code] - target[code]) / Math.sqrt(share * (1 - share)),
  );
  if (column.centres) differences.push(sum(standardScores(column, usual), (z, code) => z * (own[code] - target[code])));
  return greatest(differences, (one) => Math.abs(one)) ?? 0;
}

function sharesOf(mass: Float64Array): Float64Array {
  const total = sum(mass);
  return mass.map((part) => part / total);
}

/** The outcome is the row's reward, or the sum of its own and all later ones. */
export const giveawaysOf = perObject(({ log, features }: Fitted): Diagnosis['giveaways'] => {
  const { action, reward, next, weight, episodes } = log;
  const known = weight.map((_, row) => +(next[row] !== LOST));
  const outcomes = (log.stepStart.length > 2 ? [reward, returnsToGo(log)] : [reward]).map((own) => centred(own, known));
  const covariates = features.filter(
    ({ isCurrent, name }) => isCurrent && episodes.covariates?.some((own) => own.name === name),
  );
  return covariates.flatMap((column) => {
    const counts = histogram(column, known);
    const shares = {
      action: shareOfClasses(column, action, episodes.actionCount),
      outcome: Math.max(...outcomes.map((outcome) => shareOfVariance(column, outcome, counts))),
    };
    return (['action', 'outcome'] as const)
      .filter((of) => shares[of] >= GIVEAWAY)
      .map((of) => ({ covariate: column.name!, of }));
  });
});

interface Centred {
  readonly values: Float64Array;
  readonly squares: number;
}

/** `known` is 1 for the rows that count. The others get 0. */
function centred(all: Float64Array, known: Float64Array): Centred {
  const mean = sumOf(all) / sumOf(known);
  const values = all.map((value, row) => known[row] * (value - mean));
  const squares = sumOfSquares(values);
  // A constant differs from its mean by rounding.
  return { values, squares: squares > all.length * (ROUNDING * mean) ** 2 ? squares : 0 };
}

/** R² of the means by code, adjusted for their number. */
function shareOfVariance(column: CodedColumn, { values, squares }: Centred, counts: Float64Array): number {
  const between = sum(histogram(column, values), (total, code) => (total * total) / counts[code]);
  return adjusted(squares - between, squares, sum(counts), counts);
}

/** The same, summed over the classes' indicators. */
function shareOfClasses({ codes, size }: CodedColumn, label: Int32Array, classes: number): number {
  const [joint, byCode, byClass] = [new Int32Array(size * classes), new Float64Array(size), new Float64Array(classes)];
  for (let row = 0; row < codes.length; row++) joint[codes[row] * classes + label[row]]++;
  joint.forEach((count, at) => {
    byCode[Math.floor(at / classes)] += count;
    byClass[at % classes] += count;
  });
  const within = joint.reduce(
    (all, count, at) => (count > 0 ? all + count * (1 - count / byCode[Math.floor(at / classes)]) : all),
    0,
  );
  const overall = sum(byClass, (count) => count * (1 - count / codes.length));
  return adjusted(within, overall, codes.length, byCode);
}

function adjusted(within: number, overall: number, rows: number, counts: Float64Array): number {
  const freedom = rows - counts.filter((count) => count > 0).length;
  return freedom >= rows / 2 && overall > 0 ? 1 - within / freedom / (overall / (rows - 1)) : 0;
}
