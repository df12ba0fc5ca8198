// The forward pass with no hidden factor: weights that carry one fold's episodes from the log to the policy.
import { sum } from 'd3-array';

import type { OrderedLog } from './ordered-log.js';
import type { Outcomes } from './outcomes.js';
import { NO_DATA } from './offers.js';
import type { Phase } from './phases.js';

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
  /** How many of the fold's offers were taken. */
  readonly takenOffers: number;
  /** The phase's total weight, and how much of it was spread. */
  readonly totals: { readonly wanted: number; readonly spread: number };
}

/** For each row of a phase, as its own fold has them, per unit of sampling weight. */
export interface RowWeights {
  readonly reaching: Float64Array;
  readonly leaving: Float64Array;
  /** `leaving` times the mean return that the regression expects of the row. */
  readonly expected: Float64Array;
}

const MOST_STRETCH = 2;
const LEAST_CAP = 10;
/** A rare arm's weights are all large, so the cap is at least this many times their mean. */
const CAP_OVER_MEAN = 3;

/** (1 − π)/π for an offer that was taken. */
export function oddsAgainst({ chance, logged, rowOf, arm, armCount }: Phase, offer: number): number {
  return 1 / (logged && arm[offer] < armCount - 1 ? logged[rowOf[offer]] : chance[offer]) - 1;
}

/** Also fills in the fold's own rows of `byRow`. */
export function weighFold(
  log: OrderedLog,
  phases: readonly Phase[],
  fits: readonly Outcomes[],
  byRow: readonly RowWeights[],
): Weights[] {
  // It grows with the log, so that its bias vanishes.
  const leastCap = Math.max(LEAST_CAP, Math.sqrt(phases[0].rows.length) / 3);
  for (const row of fits[0].heldOut) byRow[0].reaching[row] = 1;
  return phases.map((phase, index) => {
    const weights = weighPhase(log, phase, fits[index], byRow[index], leastCap);
    for (const row of fits[index].heldOut) {
      if (phase.next[row] >= 0) byRow[index + 1].reaching[phase.next[row]] = byRow[index].leaving[row];
    }
    return weights;
  });
}

function weighPhase(log: OrderedLog, phase: Phase, fit: Outcomes, byRow: RowWeights, leastCap: number): Weights {
  const { reaching, leaving, expected } = byRow;
  const { rows, offerStart, share, isTaken, arm, armCount } = phase;
  const { heldOut, stratumOf, strata } = fit;
  const forOffers = (visit: (offer: number, weight: number, sampling: number, row: number) => void): void => {
    for (let place = 0; place < heldOut.length; place++) {
      const row = heldOut[place];
      for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
        if (arm[offer] !== NO_DATA) visit(offer, reaching[row] * share[offer], log.weight[rows[row]], row);
      }
    }
  };
  const [takers, wanted, spread] = [0, 1, 2].map(() => new Float64Array(strata.length));
  const [absent, offered] = [0, 1].map(() => new Float64Array(armCount));
  let takenOffers = 0;
  forOffers((offer, weight, sampling) => {
    wanted[stratumOf[offer]] += sampling * weight;
    if (isTaken[offer]) {
      takenOffers++;
      takers[stratumOf[offer]] += sampling;
      offered[arm[offer]] += sampling * weight * oddsAgainst(phase, offer);
    } else absent[arm[offer]] += sampling * weight;
  });
  const stretch = absent.map((weight, own) => (offered[own] > 0 ? Math.min(MOST_STRETCH, weight / offered[own]) : 0));
  const spreadShare = absent.map((weight, own) =>
    weight > 0 ? Math.max(0, 1 - (MOST_STRETCH * offered[own]) / weight) : 0,
  );
  const cap = wanted.map((weight, stratum) => Math.max(leastCap, (CAP_OVER_MEAN * weight) / (takers[stratum] || 1)));

  const raised = (offer: number, weight: number): number =>
    weight * (1 + stretch[arm[offer]] * oddsAgainst(phase, offer));
  forOffers((offer, weight, sampling) => {
    const stratum = stratumOf[offer];
    const over = isTaken[offer] ? Math.max(0, raised(offer, weight) - cap[stratum]) : weight * spreadShare[arm[offer]];
    spread[stratum] += sampling * over;
  });
  forOffers((offer, weight, _, row) => {
    if (!isTaken[offer]) return;
    const stratum = stratumOf[offer];
    const carried = Math.min(raised(offer, weight), cap[stratum]) + spread[stratum] / takers[stratum];
    leaving[row] += carried;
    expected[row] += carried * fit.mean[offer];
  });
  const totals = { wanted: sum(wanted), spread: sum(spread) };
  return { stretch, spreadShare, cap, takers, takenOffers, totals };
}
