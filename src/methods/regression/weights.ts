// Weights that carry the log to the policy. Inverse propensities are the base, and the least change is added that makes
// the rows that took an arm match all those offered it, in every term of a linear basis B. P is B at those that took it.
//
//     w = base + P·M·(Bᵀ·offered − Pᵀ·base)        M = (PᵀP + Λ)⁻¹        base = offered / π
//
// So whatever is linear in B cannot bias the estimate, however much the learners shrank it (Athey, Imbens and Wager 2018).
import { LinearBasis, Ridge } from '../../learners/ridge.js';
import { MOST_EXAMPLES } from '../../learners/examples.js';
import { gathered } from '../../model/sort.js';
import { sumOfSquares } from '../../model/sums.js';
import { MOST_ERRORS } from './logged-propensities.js';
import { type Arm, importanceOf, propensityOf, weighedArmsOf } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { logRowsOf, type Phase } from './phases.js';

/** One phase's weights, per unit of sampling weight. */
export interface Weights {
  /** For each row. */
  readonly weightBefore: Float64Array;
  /** For each offer, and 0 unless it was taken. */
  readonly weightAfter: Float64Array;
  /** The arms that some rows did not take. */
  readonly balanced: readonly BalancedArm[];
}

export interface BalancedArm extends Arm {
  readonly ridge: Ridge;
  /** For each offer taken. Absent where there are so many that none has any to speak of. */
  readonly leverage?: Float64Array;
  /** |Bᵀ·offered − Pᵀ·w|², what could not be balanced. */
  readonly imbalance: number;
}

/** Fitted propensities multiply a weight only up to this size, or it would grow without end over a long horizon. */
const MOST_COMPOUNDED = 3;

/** The factor that stands for 1/π at a taken offer whose row has the weight `before`. A logged π is used exactly. */
export function inversePropensities({ episodes }: OrderedLog, phase: Phase): (offer: number, before: number) => number {
  const rows = phase.rows.length;
  // A fitted propensity is unsure far below this (Gruber, Phillips, Lee and van der Laan 2022).
  const floor = phase.logged ? 0 : Math.min(1, 5 / (Math.sqrt(rows) * Math.log(rows)));
  const most = episodes.propensity ? Infinity : MOST_COMPOUNDED;
  return (offer, before) =>
    Math.max(1, Math.min(1, most / Math.abs(before)) / Math.max(floor, propensityOf(phase, offer)));
}

export function balancingWeights(log: OrderedLog, phases: readonly Phase[]): Weights[] {
  let weightBefore = new Float64Array(phases[0].rows.length).fill(1);
  return phases.map((phase, index) => {
    const weights = weighPhase(log, phase, weightBefore);
    weightBefore = new Float64Array(phases.at(index + 1)?.rows.length ?? 0);
    const { rowOf, next } = phase;
    for (let offer = 0; offer < rowOf.length; offer++) {
      if (next[rowOf[offer]] >= 0) weightBefore[next[rowOf[offer]]] += weights.weightAfter[offer];
    }
    return weights;
  });
}

function weighPhase(log: OrderedLog, phase: Phase, weightBefore: Float64Array): Weights {
  const { rowOf, policyProbability } = phase;
  const inverse = inversePropensities(log, phase);
  const weightAfter = new Float64Array(rowOf.length);
  let basis: LinearBasis | undefined;
  const balanced = weighedArmsOf(phase).flatMap(({ offered, taken }): BalancedArm[] => {
    const isTakenByAll = taken.length === offered.length;
    for (let i = 0; i < taken.length; i++) {
      const offer = taken[i];
      const before = weightBefore[rowOf[offer]];
      weightAfter[offer] = before * importanceOf(phase, offer, isTakenByAll ? 1 : inverse(offer, before));
    }
    if (isTakenByAll) return [];

    basis ??= new LinearBasis(phase.columns, phase.rows);
    const [offeredRows, takenRows] = [logRowsOf(phase, offered), logRowsOf(phase, taken)];
    const ridge = new Ridge(basis, takenRows, gathered(log.weight, takenRows));
    const shortfall = gathered(log.weight, offeredRows);
    for (let i = 0; i < offered.length; i++) {
      shortfall[i] *= weightBefore[rowOf[offered[i]]] * policyProbability[offered[i]] - weightAfter[offered[i]];
    }
    const totals = basis.totals(shortfall, offeredRows);
    const multipliers = ridge.solve(totals);
    basis.times(multipliers, takenRows).forEach((change, i) => (weightAfter[taken[i]] += change));
    // What is left of the shortfall is Λ times the multipliers.
    let imbalance = sumOfSquares(multipliers.subarray(1));
    // Logged weights that fall short beyond chance mean that the logger, on what was not recorded, ruled the arm out.
    if (phase.logged && totals[0] > 0) {
      imbalance += Math.max(0, totals[0] ** 2 - MOST_ERRORS ** 2 * sumOfSquares(shortfall));
    }
    return [
      { offered, taken, ridge, imbalance, leverage: taken.length <= MOST_EXAMPLES ? ridge.leverages() : undefined },
    ];
  });
  return { weightBefore, weightAfter, balanced };
}
