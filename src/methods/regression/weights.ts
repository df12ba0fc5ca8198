// The forward pass with no hidden factor: weights that carry one fold's episodes from the log to the policy.
import type { OrderedLog } from './ordered-log.js';
import type { Outcomes } from './outcomes.js';
import { NO_DATA, type Stage } from './stages.js';

/**
 * In each stratum, the rows that took the arm stand in for those that did not: one with weight w and odds (1 − π)/π
 * stands in for w · odds · `stretch`, which makes the totals agree. What they cannot carry, and whatever passes the cap,
 * is spread evenly over them. Without this, errors in π would compound over the steps.
 */
export interface Weights {
  /** For each stratum. */
  readonly stretch: Float64Array;
  /** The share of the other rows' weight that is spread. */
  readonly spreadShare: Float64Array;
  readonly cap: Float64Array;
  /** The total sampling weight of the fold's rows that took the arm. */
  readonly takers: Float64Array;
  /** How many of the fold's options were taken. */
  readonly takenOptions: number;
  /** For each held-out row, its weight on reaching the stage and on leaving it, per unit of sampling weight. */
  readonly reaching: Float64Array;
  readonly leaving: Float64Array;
  /** `leaving` times the mean return that the regression expects of the row. */
  readonly expected: Float64Array;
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
    const reaching = new Float64Array(heldOut.length).map((_, place) => arriving[heldOut[place]]);
    const weights = weighStage(log, stage, fits[index], reaching, leastCap);
    arriving = new Float64Array(stages[index + 1]?.rows.length ?? 0);
    heldOut.forEach((row, place) => {
      if (stage.next[row] >= 0) arriving[stage.next[row]] = weights.leaving[place];
    });
    return weights;
  });
}

function weighStage(log: OrderedLog, stage: Stage, fit: Outcomes, reaching: Float64Array, leastCap: number): Weights {
  const { rows, optionStart, share, isTaken } = stage;
  const { heldOut, stratumOf, strata } = fit;
  const forOptions = (
    visit: (option: number, stratum: number, weight: number, sampling: number, place: number) => void,
  ): void =>
    heldOut.forEach((row, place) => {
      for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
        if (stratumOf[option] === NO_DATA) continue;
        visit(option, stratumOf[option], reaching[place] * share[option], log.weight[rows[row]], place);
      }
    });
  const [takers, wanted, absent, offered, spread] = Array.from({ length: 5 }, () => new Float64Array(strata.length));
  let takenOptions = 0;
  forOptions((option, stratum, weight, sampling) => {
    wanted[stratum] += sampling * weight;
    if (isTaken[option]) {
      takenOptions++;
      takers[stratum] += sampling;
      offered[stratum] += sampling * weight * oddsAgainst(stage, option);
    } else absent[stratum] += sampling * weight;
  });
  const stretch = absent.map((weight, stratum) =>
    offered[stratum] > 0 ? Math.min(MOST_STRETCH, weight / offered[stratum]) : 0,
  );
  const spreadShare = absent.map((weight, stratum) =>
    weight > MOST_STRETCH * offered[stratum] ? 1 - (MOST_STRETCH * offered[stratum]) / weight : 0,
  );
  const cap = wanted.map((weight, stratum) => Math.max(leastCap, (CAP_OVER_MEAN * weight) / (takers[stratum] || 1)));

  const raised = (option: number, stratum: number, weight: number): number =>
    weight * (1 + stretch[stratum] * oddsAgainst(stage, option));
  forOptions((option, stratum, weight, sampling) => {
    const over = isTaken[option]
      ? Math.max(0, raised(option, stratum, weight) - cap[stratum])
      : weight * spreadShare[stratum];
    spread[stratum] += sampling * over;
  });
  const [leaving, expected] = [new Float64Array(heldOut.length), new Float64Array(heldOut.length)];
  forOptions((option, stratum, weight, _sampling, place) => {
    if (!isTaken[option]) return;
    const carried = Math.min(raised(option, stratum, weight), cap[stratum]) + spread[stratum] / takers[stratum];
    leaving[place] += carried;
    expected[place] += carried * fit.mean[option];
  });
  return { stretch, spreadShare, cap, takers, takenOptions, reaching, leaving, expected };
}
