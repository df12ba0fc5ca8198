// Rao's score test: would one more function of a column explain a regression's residuals?
import type { Cholesky } from '../../learners/cholesky.js';
import type { CodedColumn } from '../../learners/columns.js';
import { designEffect } from '../../learners/examples.js';
import { perObject } from '../../model/memo.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { addOffer, type Design, offerValue } from './design.js';
import { addScaled } from './fitted-q.js';

export interface TestResult {
  /** The greatest χ², with one degree of freedom, over the functions that were tried. */
  readonly chiSquare: number;
  /** That of the column's straight line alone. */
  readonly ofLine?: number;
  /** The share of the residuals' variance that the function would remove in its arm. */
  readonly explained: number;
}

/** A column's results, by arm and then by target. */
export type ScoreTest = (column: CodedColumn) => TestResult[][];

/** Chance passes this χ² in one test of 16,000, and a round of selection makes about a thousand. */
export const SIGNIFICANT = 16;

/** A trend is one candidate that is always suspect, and a short horizon turns on it, so it needs less evidence than the rest. */
export const SIGNIFICANT_TREND = 9;

/** Besides its line, a column is tried as cosines of its rank, with up to this many half waves. */
const MOST_WAVES = 6;
/** A function that the basis holds but for this share of its variance is in it already. */
const COLLINEAR = 1e-4;

const contrastsOf = perObject(({ centres }: CodedColumn): Float64Array[] => {
  const bins = centres!.length - 1;
  const waves = Array.from({ length: bins > 2 ? Math.min(MOST_WAVES, bins - 1) : 0 }, (_, at) =>
    centres!.map((_, code) => Math.cos((Math.PI * (at + 1) * (code - 0.5)) / bins)),
  );
  return [centres!, ...waves];
});

/**
 * With e the residuals and f̃ what the basis leaves of a function f, χ² = (Σ w·f̃·e)² / Var(Σ w·f̃·e). The variance is the
 * greater of the usual and the robust estimates, as the robust one collapses where a rare event never happened.
 * `place` is each example's place among a column's codes, and `residuals` has a value for each example and target. The
 * first target's variance is taken to be at least `leastVariance`. With each example's `cluster`, a χ² that could be
 * significant is divided by the design effect of its terms.
 */
export function scoreTest(
  design: Design,
  gram: Cholesky,
  residuals: readonly Float64Array[],
  place: Int32Array,
  leastVariance = 0,
  cluster?: Int32Array,
): ScoreTest {
  const { size, arms, arm, examples } = design;
  const { offer, weight } = examples;
  const weighted = residuals.map((residual) => residual.map((own, i) => weight[i] * own));
  const explainedAlready = weighted.map((parts) => {
    const sums = new Float64Array(size);
    for (let i = 0; i < offer.length; i++) addOffer(design, offer[i], parts[i], sums);
    return gram.solveLower(sums);
  });
  const armOf = gathered(arm, offer);
  const clustered =
    cluster &&
    arms.map((_, own) => {
      const members = indicesWhere(offer.length, (i) => armOf[i] === own);
      return { members, cluster: gathered(cluster, members) };
    });
  const bin = new Int32Array(offer.length);

  return perObject((column) => {
    const { codes, size: bins } = column;
    const basisByCode = new Float64Array(bins * size);
    addBasisByCode(design, codes, place, basisByCode);
    writeBins(armOf, codes, place, bins, bin);
    const byArmAndCode = weighted.map((parts) => {
      const [totals, squares] = [new Float64Array(arms.length * bins), new Float64Array(arms.length * bins)];
      addByBin(parts, bin, totals, squares);
      return { totals, squares };
    });
    const projected = (f: Float64Array): Float64Array => {
      const sums = new Float64Array(size);
      for (let code = 0; code < bins; code++) addScaled(sums, f[code], basisByCode, code * size);
      return sums;
    };
    const inflation = (f: Float64Array, own: number, target: number): number => {
      if (!clustered) return 1;
      const beta = gram.solve(projected(f));
      return designEffect(clustered[own].cluster, (member) => {
        const i = clustered[own].members[member];
        return weighted[target][i] * (f[codes[place[i]]] - offerValue(design, offer[i], beta));
      });
    };

    const best = arms.map(() => residuals.map(() => ({ chiSquare: 0, explained: 0, ofLine: 0 })));
    for (const f of contrastsOf(column)) {
      const projection = gram.solveLower(projected(f));
      arms.forEach(({ first, end }, own) => {
        const overCodes = (term: (code: number) => number): number => sumOver(0, bins, term);
        const massAt = (code: number): number => basisByCode[code * size + first];
        const mass = overCodes(massAt);
        const mean = overCodes((code) => massAt(code) * f[code]) / mass;
        const spread = overCodes((code) => massAt(code) * (f[code] - mean) ** 2);
        const left = spread - sumOver(first + 1, end, (j) => projection[j] ** 2);
        if (!(left > COLLINEAR * spread) || spread <= COLLINEAR ** 4 * mass * mean * mean) return;
        byArmAndCode.forEach(({ totals, squares }, target) => {
          const score =
            overCodes((code) => f[code] * totals[own * bins + code]) -
            sumOver(first, end, (j) => projection[j] * explainedAlready[target][j]);
          const usual = overCodes((code) => squares[own * bins + code]) / mass;
          const robust = overCodes((code) => (f[code] - mean) ** 2 * squares[own * bins + code]) / spread;
          const byRows =
            usual > 0 ? (score * score) / (left * Math.max(usual, robust, target === 0 ? leastVariance : 0)) : 0;
          const toBeat = best[own][target].chiSquare;
          const chiSquare = byRows > Math.max(toBeat, SIGNIFICANT_TREND) ? byRows / inflation(f, own, target) : byRows;
          const ofLine = f === column.centres ? chiSquare : best[own][target].ofLine;
          if (chiSquare > toBeat) best[own][target] = { chiSquare, explained: byRows / mass, ofLine };
        });
      });
    }
    return best;
  });
}

function addBasisByCode(design: Design, codes: Uint16Array, place: Int32Array, sums: Float64Array): void {
  const { size, examples } = design;
  const { offer, weight } = examples;
  for (let i = 0; i < offer.length; i++) addOffer(design, offer[i], weight[i], sums, codes[place[i]] * size);
}

function writeBins(arm: Int32Array, codes: Uint16Array, place: Int32Array, codeCount: number, bin: Int32Array): void {
  for (let i = 0; i < bin.length; i++) bin[i] = arm[i] * codeCount + codes[place[i]];
}

/** Nothing follows the loop, or its compiled code would be thrown away on leaving it. */
function addByBin(parts: Float64Array, bin: Int32Array, totals: Float64Array, squares: Float64Array): void {
  for (let i = 0; i < parts.length; i++) {
    totals[bin[i]] += parts[i];
    squares[bin[i]] += parts[i] * parts[i];
  }
}

function sumOver(from: number, to: number, term: (index: number) => number): number {
  let total = 0;
  for (let index = from; index < to; index++) total += term(index);
  return total;
}
