// The plain sequential regression, backward from the last phase. One fold's whole pass sees only the other folds: a
// prediction made with a row's own outcome in any way, or pointedly without it, gives that outcome away.
import { mean as average } from 'd3-array';

import { examplesAt, type Examples, MOST_EXAMPLES, type Predictor, evenSample } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import { END } from '../../model/episodes.js';
import type { Range, Sign } from '../../model/objective.js';
import { gathered, indices, sortByKey } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import type { OrderedLog } from './ordered-log.js';
import { NO_DATA } from './offers.js';
import { type Phase, worstOutcome } from './phases.js';
import { stratify } from './strata.js';

/** One fold's view of a phase. Values are in the rewards' own sign. */
export interface Outcomes {
  /** The phase's rows that are in the fold. */
  readonly heldOut: Int32Array;
  /** For each offer, μ: the mean return from here on. */
  readonly mean: Float64Array;
  /** For each offer: μ and the size of the return's spread about it, or 0 and 1 if the return takes few values. */
  readonly centre: Float64Array;
  readonly scale: Float64Array;
  /** The size of that spread at a usual row. */
  readonly usualScale: number;
  /** The worst and the best outcome, one of which is the value of having no data. */
  readonly extremes: Range;
  /** For each offer with data. Those of a stratum share an arm, and the law of (return − centre) / scale. */
  readonly stratumOf: Int32Array;
  readonly strata: readonly Stratum[];
}

export interface Stratum {
  /** The taken offers, outside the fold, that its law is learnt from, and their sampling weights. */
  readonly training: Int32Array;
  readonly weight: Float64Array;
  /** The range of that law. */
  readonly range: Range;
  /** The part of its offers' μ that the law holds, and their centres do not. */
  readonly level: number;
}

/** Laws are learnt for each Γ anew, from at most this many rows of a stratum. */
const MOST_PER_LAW = 500;
/** An arm with fewer rows than this leans on the others. */
const ENOUGH_ALONE = 2000;
/** No scale is less than this share of the mean one. */
const LEAST_SCALE = 0.3;
/** Once centred, laws differ this many times less with the mean. */
const CENTRED_SLACK = 4;

/** `sign` says only which outcome is the worst. */
export function fitOutcomes(log: OrderedLog, phases: readonly Phase[], fold: number, sign: Sign): Outcomes[] {
  const fits: Outcomes[] = [];
  const values: Float64Array[] = [];
  const [lowest, highest] = [new Float64Array(phases.length), new Float64Array(phases.length)];
  for (let index = phases.length - 1; index >= 0; index--) {
    const phase = phases[index];
    const target = targetsOf(phase, values[index + 1]);
    lowest[index] = worstOutcome(phases, index, 1, (at, row) => values[at][row], lowest);
    highest[index] = worstOutcome(phases, index, -1, (at, row) => -values[at][row], highest);
    // Fitted values fall short of the extremes, so a return of two values takes those themselves.
    const extremes = phase.returns?.length === 2 ? phase.possible : { lower: lowest[index], upper: -highest[index] };
    const fit = fitPhase(log, phase, fold, target, extremes, sign, fits[index + 1]?.usualScale ?? 0);
    values[index] = policyValues(phase, fit.mean);
    fits[index] = fit;
  }
  return fits;
}

/** V = Σ π_e · μ at each row: the policy's mean return from there on. */
export function policyValues({ rows, rowOf, share }: Phase, mean: Float64Array): Float64Array {
  const values = new Float64Array(rows.length);
  for (let offer = 0; offer < rowOf.length; offer++) values[rowOf[offer]] += share[offer] * mean[offer];
  return values;
}

/** r + V′ at each row, from the next phase's values. */
export function targetsOf({ reward, next }: Phase, later: Float64Array | undefined): Float64Array {
  return reward.map((earned, row) => (next[row] >= 0 ? earned + later![next[row]] : earned));
}

/** The offers that have one arm, and those of them to learn from. */
interface Arm {
  readonly all: Int32Array;
  readonly training: Int32Array;
}

function armsOf(log: OrderedLog, { rows, rowOf, arm, armCount, isTaken }: Phase, fold: number): Arm[] {
  const { sorted, keyStart } = sortByKey(indices(arm.length), arm, armCount + 1, NO_DATA);
  return Array.from({ length: armCount }, (_, own) => sorted.subarray(keyStart[own + 1], keyStart[own + 2]))
    .filter((all) => all.length > 0)
    .map((all) => {
      const taken = gathered(
        all,
        indicesWhere(all.length, (i) => isTaken[all[i]] === 1),
      );
      const outside = gathered(
        taken,
        indicesWhere(taken.length, (i) => log.fold[rows[rowOf[taken[i]]]] !== fold),
      );
      // An arm that only this fold took has nothing else to be learnt from.
      return { all, training: (outside.length > 0 ? outside : taken).subarray(0, MOST_EXAMPLES) };
    });
}

function fitPhase(
  log: OrderedLog,
  phase: Phase,
  fold: number,
  target: Float64Array,
  extremes: Range,
  sign: Sign,
  laterScale: number,
): Outcomes {
  const { rows, rowOf, arm, possible, columns, returns } = phase;
  const arms = armsOf(log, phase, fold);
  const logRows = (offers: Int32Array): Int32Array => gathered(rows, gathered(rowOf, offers));
  const examplesOf = (offers: Int32Array): Examples => examplesAt({ ...log, columns }, logRows(offers));
  const mean = new Float64Array(arm.length).fill(sign > 0 ? extremes.lower : extremes.upper);
  const missAt = (offers: Int32Array): Float64Array => {
    const miss = new Float64Array(offers.length);
    for (let i = 0; i < miss.length; i++) miss[i] = target[rowOf[offers[i]]] - mean[offers[i]];
    return miss;
  };
  const add = (to: Float64Array, offers: Int32Array, predict: Predictor, { lower, upper }: Range): void => {
    const values = predict(logRows(offers));
    for (let i = 0; i < offers.length; i++) to[offers[i]] = Math.max(lower, Math.min(upper, to[offers[i]] + values[i]));
  };

  // Each arm's own level comes out first, or columns that predict the action would be credited with its effect.
  for (const { all, training } of arms) {
    const level = average(gathered(target, gathered(rowOf, training)))!;
    for (let i = 0; i < all.length; i++) mean[all[i]] = level;
  }
  if (arms.length > 1 && arms.some(({ training }) => training.length < ENOUGH_ALONE)) {
    const pooled = evenSample(Int32Array.from(arms.flatMap(({ training }) => [...training])));
    const shared = fitMean(examplesOf(pooled), missAt(pooled), true);
    for (const { all } of arms) add(mean, all, shared, possible);
  }
  const centre = returns ? new Float64Array(arm.length) : mean;
  const spread = new Float64Array(arm.length);
  const scale = new Float64Array(arm.length).fill(1);
  let [squares, count] = [0, 0];
  const stratumOf = new Int32Array(arm.length).fill(NO_DATA);
  const strata: Stratum[] = [];
  for (const { all, training } of arms) {
    const examples = examplesOf(training);
    add(mean, all, fitMean(examples, missAt(training)), possible);
    const sizes = missAt(training).map(Math.abs);
    const usual = Math.max(average(sizes)!, 1e-4 * (possible.upper - possible.lower));
    // A return of two values has no spread but what its mean gives.
    if (returns?.length !== 2)
      add(spread, all, fitMean(examples, sizes, true), { lower: LEAST_SCALE * usual, upper: Infinity });
    // The later phases' spread counts too. Scaled by one phase's alone, laws would swell at every step.
    for (let i = 0; !returns && i < all.length; i++) scale[all[i]] = Math.sqrt(spread[all[i]] ** 2 + laterScale ** 2);
    squares += usual ** 2 * training.length;
    count += training.length;
    const axes = [
      { values: mean, unit: returns ? usual : CENTRED_SLACK * usual },
      { values: phase.chance, unit: 1 },
      { values: spread, unit: usual },
    ];
    for (const group of stratify(axes, training, all)) {
      for (let i = 0; i < group.all.length; i++) stratumOf[group.all[i]] = strata.length;
      const own = evenSample(group.training, MOST_PER_LAW);
      const range = returns ? possible : rangeOf(phase, group.all, mean, scale);
      const level = returns ? average(gathered(mean, own))! : 0;
      strata.push({ training: own, weight: gathered(log.weight, logRows(own)), range, level });
    }
  }
  const heldOut = indicesWhere(rows.length, (row) => log.fold[rows[row]] === fold);
  const usualScale = Math.sqrt(squares / (count || 1) + laterScale ** 2);
  return { heldOut, mean, centre, scale, usualScale, extremes, stratumOf, strata };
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
