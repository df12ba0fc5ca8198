// The forward pass with no hidden factor: weights that carry one fold's episodes from the log to the policy.
import { sum } from 'd3-array';

import { type OrderedLog, valuesAt } from './ordered-log.js';
import type { Outcomes } from './outcomes.js';
import { NO_DATA } from './options.js';
import type { Stage } from './stages.js';

/**
 * The rows that took an arm stand in for those that did not: one with weight w and odds (1 − π)/π stands in for
 * w · odds · `stretch`, which makes the totals agree, so that errors in π do not compound over the steps. What they
 * cannot carry, and whatever passes the cap, is spread evenly over the rows of its stratum that took the arm.
 */
export interface Weights {
  /** For each arm. */
  readonly stretch: Float64Array;
  /** For each arm, the share of the other rows' weight that is spread. */
  readonly spreadShare: Float64Array;
  /** For each stratum. */
  readonly cap: Float64Array;
  /** For each stratum, the total sampling weight of the fold's rows that took the arm. */
  readonly takers: Float64Array;
  /** How many of the fold's options were taken. */
  readonly takenOptions: number;
  /** For each held-out row, its weight on reaching the stage and on leaving it, per unit of sampling weight. */
  readonly reaching: Float64Array;
  readonly leaving: Float64Array;
  /** `leaving` times the mean return that the regression expects of the row. */
  readonly expected: Float64Array;
  /** The stage's total weight, and how much of it was spread. */
  readonly totals: { readonly wanted: number; readonly spread: number };
}

const MOST_STRETCH = 2;
const LEAST_CAP = 10;
/** A rare arm's weights are all large, so the cap is at least this many times their mean. */
const CAP_OVER_MEAN = 3;

/** (1 − π)/π for an option that was taken. */
export function oddsAgainst({ chance, logged, rowOf, arm, armCount }: Stage, option: number): number {
  return 1 / (logged && arm[option] < armCount - 1 ? logged[rowOf[option]] : chance[option]) - 1;
}

export function weightsOf(log: OrderedLog, stages: readonly Stage[], fits: readonly Outcomes[]): Weights[] {
  // It grows with the log, so that its bias vanishes.
  const leastCap = Math.max(LEAST_CAP, Math.sqrt(stages[0].rows.length) / 3);
  let arriving = new Float64Array(stages[0].rows.length).fill(1);
  return stages.map((stage, index) => {
    const { heldOut } = fits[index];
    const weights = weighStage(log, stage, fits[index], valuesAt(arriving, heldOut), leastCap);
    arriving = new Float64Array(stages[index + 1]?.rows.length ?? 0);
    heldOut.forEach((row, place) => {
      if (stage.next[row] >= 0) arriving[stage.next[row]] = weights.leaving[place];
    });
    return weights;
  });
}

function weighStage(log: OrderedLog, stage: Stage, fit: Outcomes, reaching: Float64Array, leastCap: number): Weights {
  const { rows, optionStart, share, isTaken, arm, armCount } = stage;
  const { heldOut, stratumOf, strata } = fit;
  const forOptions = (visit: (option: number, weight: number, sampling: number, place: number) => void): void => {
    for (let place = 0; place < heldOut.length; place++) {
      const row = heldOut[place];
      for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
        if (arm[option] !== NO_DATA) visit(option, reaching[place] * share[option], log.weight[rows[row]], place);
      }
    }
  };
  const [takers, wanted, spread] = [0, 1, 2].map(() => new Float64Array(strata.length));
  const [absent, offered] = [0, 1].map(() => new Float64Array(armCount));
  let takenOptions = 0;
  forOptions((option, weight, sampling) => {
    wanted[stratumOf[option]] += sampling * weight;
    if (isTaken[option]) {
      takenOptions++;
      takers[stratumOf[option]] += sampling;
      offered[arm[option]] += sampling * weight * oddsAgainst(stage, option);
    } else absent[arm[option]] += sampling * weight;
  });
  const stretch = absent.map((weight, own) => (offered[own] > 0 ? Math.min(MOST_STRETCH, weight / offered[own]) : 0));
  const spreadShare = absent.map((weight, own) =>
    weight > 0 ? Math.max(0, 1 - (MOST_STRETCH * offered[own]) / weight) : 0,
  );
  const cap = wanted.map((weight, stratum) => Math.max(leastCap, (CAP_OVER_MEAN * weight) / (takers[stratum] || 1)));

  const raised = (option: number, weight: number): number =>
    weight * (1 + stretch[arm[option]] * oddsAgainst(stage, option));
  forOptions((option, weight, sampling) => {
    const stratum = stratumOf[option];
    const over = isTaken[option]
      ? Math.max(0, raised(option, weight) - cap[stratum])
      : weight * spreadShare[arm[option]];
    spread[stratum] += sampling * over;
  });
  const [leaving, expected] = [0, 1].map(() => new Float64Array(heldOut.length));
  forOptions((option, weight, _, place) => {
    if (!isTaken[option]) return;
    const stratum = stratumOf[option];
    const carried = Math.min(raised(option, weight), cap[stratum]) + spread[stratum] / takers[stratum];
    leaving[place] += carried;
    expected[place] += carried * fit.mean[option];
  });
  const totals = { wanted: sum(wanted), spread: sum(spread) };
  return { stretch, spreadShare, cap, takers, takenOptions, reaching, leaving, expected, totals };
}
