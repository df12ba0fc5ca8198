// A hidden factor tilts the whole law of the remaining return, and not only its mean. Offers that are alike in mean,
// scale and propensity form a stratum, and share one law once each is centred and scaled.
import { mean as average } from 'd3-array';

import { evenSample } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import { END } from '../../model/episodes.js';
import type { Range } from '../../model/objective.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import type { HoldOut } from './cross-fitting.js';
import { lossSampleOf } from './loss-sample.js';
import { NO_DATA } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { type Outcomes, PhaseLearner } from './outcomes.js';
import { type Phase, policyValues, targetsOf } from './phases.js';
import { stratify } from './stratify.js';

export interface Stratified extends Outcomes {
  /** The phase's rows that are in the fold, and in the sample that measures the loss. */
  readonly heldOut: Int32Array;
  /** For each offer: μ and the size of the return's deviation from it, or 0 and 1 if the return takes few values. */
  readonly centre: Float64Array;
  readonly scale: Float64Array;
  /** The size of that deviation at a usual row. */
  readonly usualScale: number;
  /** For each offer with data. Those of a stratum share an arm, and the law of (return − centre) / scale. */
  readonly stratumOf: Int32Array;
  readonly strata: readonly Stratum[];
}

export interface Stratum {
  /** Its law is learnt from some taken offers outside the fold. These are their sampling weights. */
  readonly weight: Float64Array;
  /** For each of them: its row in the next phase or `END`, 1 over its scale, and its reward less its centre. */
  readonly next: Int32Array;
  readonly shrink: Float64Array;
  readonly shift: Float64Array;
  /** The range of that law. */
  readonly range: Range;
  /** The part of its offers' μ that the law holds, and their centres do not. */
  readonly level: number;
}

/** Laws are learnt for each Γ anew, from at most this many rows of a stratum. */
export const MOST_PER_LAW = 250;
/** No scale is less than this share of the mean one. */
const LEAST_SCALE = 0.3;
/** Once centred, laws differ this many times less with the mean. */
const CENTRED_SLACK = 4;

export function stratified(
  log: OrderedLog,
  phases: readonly Phase[],
  holdOut: HoldOut,
  outcomes: readonly Outcomes[],
): Stratified[] {
  const { placeOfRow } = lossSampleOf(log);
  const fits: Stratified[] = [];
  for (let index = phases.length - 1; index >= 0; index--) {
    const [phase, after] = [phases[index], fits.at(index + 1)];
    const learner = new PhaseLearner(
      log,
      phase,
      holdOut,
      targetsOf(phase, after && policyValues(phases[index + 1], after.mean)),
    );
    const heldOut = indicesWhere(
      phase.rows.length,
      (row) => holdOut.isHeldOut[phase.rows[row]] === 1 && placeOfRow[phase.rows[row]] >= 0,
    );
    const { mean, extremes } = outcomes[index];
    // An object that starts with a spread gets a shape of its own, which slows every pass that reads it.
    fits[index] = { mean, extremes, heldOut, ...strataOf(log, phase, learner, mean, after?.usualScale ?? 0) };
  }
  return fits;
}

function strataOf(
  log: OrderedLog,
  phase: Phase,
  learner: PhaseLearner,
  mean: Float64Array,
  laterScale: number,
): Omit<Stratified, keyof Outcomes | 'heldOut'> {
  const { arm, possible, returns } = phase;
  const deviation = new Float64Array(arm.length);
  const scale = new Float64Array(arm.length).fill(1);
  const stratumOf = new Int32Array(arm.length).fill(NO_DATA);
  const centre = returns ? new Float64Array(arm.length) : mean;
  const strata: Stratum[] = [];
  let [squares, count] = [0, 0];
  for (const { offered, training } of learner.arms) {
    const sizes = learner.residuals(training, mean).map(Math.abs);
    const usual = Math.max(average(sizes)!, 1e-4 * (possible.upper - possible.lower));
    // The mean of a return of two values says all about its deviation.
    if (returns?.length !== 2) {
      const predict = fitMean(learner.examplesOf(training), sizes, true);
      learner.add(deviation, offered, predict, { lower: LEAST_SCALE * usual, upper: Infinity });
    }
    // The later phases' deviations count too. Scaled by one phase's alone, laws would swell at every step.
    for (let i = 0; !returns && i < offered.length; i++) {
      scale[offered[i]] = Math.sqrt(deviation[offered[i]] ** 2 + laterScale ** 2);
    }
    squares += usual ** 2 * training.length;
    count += training.length;
    const axes = [
      { values: mean, unit: returns ? usual : CENTRED_SLACK * usual },
      { values: phase.propensity, unit: 1 },
      { values: deviation, unit: usual },
    ];
    for (const group of stratify(axes, training, offered)) {
      for (let i = 0; i < group.all.length; i++) stratumOf[group.all[i]] = strata.length;
      const own = evenSample(group.training, MOST_PER_LAW);
      const range = returns ? possible : rangeOf(phase, group.all, mean, scale);
      const level = returns ? average(gathered(mean, own))! : 0;
      const rows = gathered(phase.rowOf, own);
      strata.push({
        weight: gathered(log.weight, gathered(phase.rows, rows)),
        next: gathered(phase.next, rows),
        shrink: gathered(scale, own).map((size) => 1 / size),
        shift: gathered(phase.reward, rows).map((reward, i) => reward - centre[own[i]]),
        range,
        level,
      });
    }
  }
  const usualScale = Math.sqrt(squares / (count || 1) + laterScale ** 2);
  return { centre, scale, usualScale, stratumOf, strata };
}

/** A law's nodes must span every return that its rows can have, held out or not: clipping one is not safe. */
function rangeOf(
  { rowOf, isTaken, next, reward, possible }: Phase,
  offers: Int32Array,
  mean: Float64Array,
  scale: Float64Array,
): Range {
  let [lower, upper] = [Infinity, -Infinity];
  for (let i = 0; i < offers.length; i++) {
    const offer = offers[i];
    if (!isTaken[offer]) continue;
    const row = rowOf[offer];
    lower = Math.min(lower, ((next[row] === END ? reward[row] : possible.lower) - mean[offer]) / scale[offer]);
    upper = Math.max(upper, ((next[row] === END ? reward[row] : possible.upper) - mean[offer]) / scale[offer]);
  }
  return { lower, upper };
}
