// Smoothers of one column. Each penalises its terms by as much as the evidence for them is weak, so none needs tuning.
import { perObject } from '../model/memo.js';
import { Cholesky } from './cholesky.js';
import type { CodedColumn } from './columns.js';

/**
 * From the weighted total of the response at each code, the fitted value at each code less the overall mean, or nothing
 * if that is flat. A term with f degrees of freedom must explain more than noise · (f + caution·√f).
 */
export type Smoother = (totals: Float64Array, noise: number, caution: number) => Float64Array | undefined;

/** `mass` is the total weight at each code. */
export function smootherOf({ centres }: CodedColumn, mass: Float64Array): Smoother {
  return centres ? splineSmoother(basisOf(centres), mass) : levelSmoother(mass);
}

/** Knots as shares of the way along. Each group halves the gaps that those before it leave. */
const KNOTS = [1 / 2, 1 / 4, 3 / 4, 1 / 8, 3 / 8, 5 / 8, 7 / 8];
/** Where each group of terms starts: after the constant come the blank, the line, and 1, 2 and 4 knots. */
const GROUPS = [1, 2, 3, 4, 6, 10];
/** Most columns have no curve, so terms from here on need twice the caution. */
const FIRST_CURVE = 3;
/** The spline is straight beyond this share of the bins at each end. */
const EDGE = 0.02;
/** It is level beyond this many times the span of its knots, so that one wild value cannot flatten the rest. */
const FURTHEST = 5;
/** Keeps the factorisation defined where the rows leave a term undetermined. */
const RIDGE = 1e-7;

/** A natural cubic spline's terms, from coarse to fine, at each code. */
const basisOf = perObject((centres: Float64Array): Float64Array[] => {
  const bins = centres.length - 1;
  const at = (share: number): number => {
    const position = 1 + share * (bins - 1);
    const below = Math.min(Math.floor(position), bins - 1);
    return centres[below] + (position - below) * (centres[below + 1] - centres[below]);
  };
  const [first, last] = [at(EDGE), at(1 - EDGE)];
  const scaled = (value: number): number => Math.max(-FURTHEST, Math.min(FURTHEST, (value - first) / (last - first)));
  const cubic = (x: number, knot: number): number => {
    // Engines round `**` differently, and the browser must give the command's numbers.
    const past = Math.max(0, x - knot);
    return x <= 1 ? (past * past * past) / (1 - knot || 1) : (1 - knot) * (1 - knot) + 3 * (x - 1) * past;
  };
  // Knots at quantiles alone leave the tails straight, where weights are greatest. Even ones alone miss a skewed bulk.
  const curves = KNOTS.map((share) => (share + scaled(at(EDGE + share * (1 - 2 * EDGE)))) / 2).map(
    (knot) => (x: number) => cubic(x, 0) - cubic(x, knot),
  );
  const terms = [(x: number): number => x, ...curves].slice(0, Math.max(0, bins - 1));
  return [
    centres.map(() => 1),
    centres.map((_, code) => +(code === 0)),
    ...terms.map((term) => centres.map((value, code) => (code === 0 ? 0 : term(scaled(value))))),
  ];
});

/** With BᵀWB = LLᵀ, the coordinates z = L⁻¹Bᵀ·totals are independent, and each group of them is shrunk by itself. */
function splineSmoother(basis: readonly Float64Array[], mass: Float64Array): Smoother {
  const terms = basis.length;
  const gram = new Float64Array(terms * terms);
  for (let i = 0; i < terms; i++) {
    for (let j = 0; j <= i; j++) {
      const [left, right] = [basis[i], basis[j]];
      let sum = 0;
      for (let code = 0; code < mass.length; code++) sum += mass[code] * left[code] * right[code];
      gram[i * terms + j] = sum;
    }
    if (i > 0) gram[i * terms + i] += RIDGE * (gram[i * terms + i] + gram[0]);
  }
  const cholesky = new Cholesky(gram, terms);
  const lowest = mass.findIndex((weight, code) => code > 0 && weight > 0);
  const highest = mass.findLastIndex((weight) => weight > 0);
  const z = new Float64Array(terms);

  return (totals, noise, caution) => {
    for (let i = 0; i < terms; i++) {
      const term = basis[i];
      let sum = 0;
      for (let code = 0; code < totals.length; code++) sum += term[code] * totals[code];
      z[i] = sum;
    }
    cholesky.solveLower(z)[0] = 0;
    let used = 0;
    for (let group = 0; GROUPS[group] < terms; group++) {
      const [from, to] = [GROUPS[group], Math.min(GROUPS[group + 1], terms)];
      let explained = 0;
      for (let i = from; i < to; i++) explained += z[i] * z[i];
      const chance = byChance(to - from, noise, from < FIRST_CURVE ? caution : 2 * caution);
      const kept = explained > chance ? 1 - (chance / explained) ** 2 : 0;
      for (let i = from; i < to; i++) z[i] *= kept;
      if (kept > 0) used = to;
    }
    if (used === 0) return undefined;
    const fitted = new Float64Array(totals.length);
    cholesky.solveUpper(z);
    for (let i = 0; i < used; i++) {
      const term = basis[i];
      for (let code = 0; code < fitted.length; code++) fitted[code] += z[i] * term[code];
    }
    // Beyond the rows that it saw, the curve stays level.
    if (mass[0] === 0) fitted[0] = 0;
    return fitted.fill(fitted[lowest], 1, lowest).fill(fitted[highest], highest + 1);
  };
}

/** A random effect for each level, whose variance is estimated by moments. */
function levelSmoother(mass: Float64Array): Smoother {
  let [levels, total, squares] = [0, 0, 0];
  for (const weight of mass) {
    levels += +(weight > 0);
    total += weight;
    squares += weight * weight;
  }
  return (totals, noise, caution) => {
    const mean = totals.reduce((sum, part) => sum + part, 0) / total;
    let explained = 0;
    for (let code = 0; code < mass.length; code++) {
      if (mass[code] > 0) explained += (totals[code] - mean * mass[code]) ** 2 / mass[code];
    }
    const variance = (explained - byChance(levels - 1, noise, caution)) / (total - squares / total);
    if (levels < 2 || !(variance > 0)) return undefined;
    return mass.map((weight, code) => (weight > 0 ? (totals[code] - mean * weight) / (weight + noise / variance) : 0));
  };
}

function byChance(freedom: number, noise: number, caution: number): number {
  return noise * (freedom + caution * Math.sqrt(freedom));
}
