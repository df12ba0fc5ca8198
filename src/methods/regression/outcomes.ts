// The plain sequential regression, backward from the last stage. One fold's whole pass sees only the other folds: a
// prediction made with a row's own outcome in any way, or pointedly without it, gives that outcome away.
import { examplesAt, type Examples } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import { END } from '../../model/episodes.js';
import type { Range, Sign } from '../../model/objective.js';
import { gathered, indices, sortByKey } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { MOST_EXAMPLES, thinned } from './chances.js';
import { type OrderedLog, valuesAt } from './ordered-log.js';
import { NO_DATA, type Stage, worstOutcome } from './stages.js';
import { stratify } from './strata.js';

/** One fold's view of a stage. Values are in the rewards' own sign. */
export interface Outcomes {
  /** The stage's rows that are in the fold. */
  readonly heldOut: Int32Array;
  /** For each option, μ: the mean return from here on. */
  readonly mean: Float64Array;
  /** For each option, the size of that return's spread. Absent if the return takes few values. */
  readonly scale?: Float64Array;
  /** The worst and the best outcome, one of which is the value of having no data. */
  readonly extremes: Range;
  /** For each option with data. Those of a stratum share an arm, and the law of (return − mean) / scale or of the return. */
  readonly stratumOf: Int32Array;
  readonly strata: readonly Stratum[];
}

export interface Stratum {
  readonly arm: number;
  /** The taken options, outside the fold, that its law is learnt from. */
  readonly training: Int32Array;
  /** The range of that law. */
  readonly least: number;
  readonly greatest: number;
}

/** Laws are learnt for each Γ anew, from at most this many rows of a stratum. */
const MOST_PER_LAW = 500;
/** An arm with fewer rows than this leans on the others. */
const ENOUGH_ALONE = 2000;
/** No scale is less than this share of the mean one. */
const LEAST_SCALE = 0.3;

/** `sign` says only which outcome is the worst. */
export function fitOutcomes(log: OrderedLog, stages: readonly Stage[], fold: number, sign: Sign): Outcomes[] {
  const fits: Outcomes[] = [];
  const values: Float64Array[] = [];
  const [lowest, highest] = [new Float64Array(stages.length), new Float64Array(stages.length)];
  for (let index = stages.length - 1; index >= 0; index--) {
    const stage = stages[index];
    const { rows, reward, next, rowOf, share } = stage;
    const target = reward.map((paid, row) => (next[row] >= 0 ? paid + values[index + 1][next[row]] : paid));
    lowest[index] = worstOutcome(stages, index, 1, (at, row) => values[at][row], lowest);
    highest[index] = worstOutcome(stages, index, -1, (at, row) => -values[at][row], highest);
    const extremes = { lower: lowest[index], upper: -highest[index] };
    const fit = { ...fitStage(log, stage, fold, target, sign > 0 ? extremes.lower : extremes.upper), extremes };
    values[index] = new Float64Array(rows.length);
    for (let option = 0; option < rowOf.length; option++)
      values[index][rowOf[option]] += share[option] * fit.mean[option];
    fits[index] = fit;
  }
  return fits;
}

function fitStage(
  log: OrderedLog,
  stage: Stage,
  fold: number,
  target: Float64Array,
  worst: number,
): Omit<Outcomes, 'extremes'> {
  const { rows, rowOf, arm, isTaken, possible, columns } = stage;
  const heldOut = indicesWhere(rows.length, (row) => log.fold[rows[row]] === fold);
  const { sorted, keyStart } = sortByKey(indices(arm.length), arm, stage.armCount + 1, NO_DATA);
  const arms = Array.from({ length: stage.armCount }, (_, own) => sorted.subarray(keyStart[own + 1], keyStart[own + 2]))
    .filter((all) => all.length > 0)
    .map((all) => {
      const taken = all.filter((option) => isTaken[option] === 1);
      const outside = taken.filter((option) => log.fold[rows[rowOf[option]]] !== fold);
      // An arm that only this fold took has nothing else to be learnt from.
      return { all, training: (outside.length > 0 ? outside : taken).subarray(0, MOST_EXAMPLES) };
    });
  const logRows = (options: Int32Array): Int32Array => gathered(rows, gathered(rowOf, options));
  const examplesOf = (options: Int32Array): Examples => examplesAt({ ...log, columns }, logRows(options));
  const mean = new Float64Array(arm.length);
  const missAt = (options: Int32Array): Float64Array =>
    valuesAt(target, gathered(rowOf, options)).map((value, index) => value - mean[options[index]]);

  if (arms.length > 1 && arms.some(({ training }) => training.length < ENOUGH_ALONE)) {
    const pooled = thinned(Int32Array.from(arms.flatMap(({ training }) => [...training])));
    // Each arm's own level is taken out, or columns that predict the action would be credited with its effect.
    for (const { all, training } of arms) {
      const level = missAt(training).reduce((sum, miss) => sum + miss, 0) / training.length;
      for (const option of all) mean[option] = level;
    }
    const shared = fitMean(examplesOf(pooled), missAt(pooled), true)(rows);
    for (let option = 0; option < mean.length; option++) mean[option] += shared[rowOf[option]];
  }
  const scale = stage.returns ? undefined : new Float64Array(arm.length);
  const stratumOf = new Int32Array(arm.length).fill(NO_DATA);
  const strata: Stratum[] = [];
  for (const { all, training } of arms) {
    const examples = examplesOf(training);
    fitMean(
      examples,
      missAt(training),
    )(logRows(all)).forEach((own, index) => {
      mean[all[index]] = Math.max(possible.lower, Math.min(possible.upper, mean[all[index]] + own));
    });
    const sizes = missAt(training).map(Math.abs);
    const usual = Math.max(
      sizes.reduce((sum, size) => sum + size, 0) / sizes.length,
      1e-4 * (possible.upper - possible.lower),
    );
    const axes = [
      { values: mean, unit: usual },
      { values: stage.chance, unit: 1 },
    ];
    if (scale) {
      fitMean(
        examples,
        sizes,
        true,
      )(logRows(all)).forEach((own, index) => (scale[all[index]] = Math.max(own, LEAST_SCALE * usual)));
      // Once centred and scaled, laws differ much less with the mean.
      axes[0].unit *= 4;
      axes.push({ values: scale, unit: usual });
    }
    for (const group of stratify(axes, training, all)) {
      for (const option of group.all) stratumOf[option] = strata.length;
      const range = rangeOf(stage, group.all, mean, scale);
      strata.push({ arm: arm[all[0]], training: thinned(group.training, MOST_PER_LAW), ...range });
    }
  }
  for (const option of sorted.subarray(0, keyStart[1])) mean[option] = worst;
  return { heldOut, mean, scale, stratumOf, strata };
}

/** A law's nodes must span every return that its rows can have, held out or not: clipping one is not safe. */
function rangeOf(
  { rowOf, isTaken, next, reward, possible }: Stage,
  options: Int32Array,
  mean: Float64Array,
  scale?: Float64Array,
): Pick<Stratum, 'least' | 'greatest'> {
  if (!scale) return { least: possible.lower, greatest: possible.upper };
  let [least, greatest] = [Infinity, -Infinity];
  for (const option of options) {
    if (!isTaken[option]) continue;
    const row = rowOf[option];
    least = Math.min(least, ((next[row] === END ? reward[row] : possible.lower) - mean[option]) / scale[option]);
    greatest = Math.max(greatest, ((next[row] === END ? reward[row] : possible.upper) - mean[option]) / scale[option]);
  }
  return { least, greatest };
}
