import { categoryColumn, type CodedColumn } from '../../learners/columns.js';
import { type BenchmarkColumn, END } from '../../model/episodes.js';
import type { Objective } from '../../model/objective.js';
import { oddsRatio } from '../../model/odds.js';
import { LOST } from '../../model/patterns.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import type { ImpliedConfounding, Strength } from '../diagnosis.js';
import { type Propensities, type RowClasses, fitPropensities } from './propensities.js';
import type { Fitted } from './fitted.js';
import type { OrderedLog } from './ordered-log.js';

/** The remaining return is compared at its quartiles. */
const RETURN_CLASSES = 4;
/** The likelihood ratio at which chance no longer explains a shift. */
const EVIDENCE = Math.log(100);

/**
 * The Γ and Δ that columns would have if hidden, with their history: how far they move the odds of an action given all
 * else that was recorded, and the odds of a low remaining return given the action too.
 */
export async function strengthIfHidden(
  { log, partitions, features, behaviour }: Fitted,
  { covariates, level, name }: BenchmarkColumn,
  objective: Objective,
): Promise<ImpliedConfounding> {
  const history = features.filter(({ isOutcomeOnly }) => !isOutcomeOnly);
  const without = history.filter((column) => !covariates?.includes(column.name!));
  const full = covariates ? history : [...history, categoryColumn(gathered(level, log.source))];
  const task = `Benchmarking ${name}`;
  const fit = (columns: readonly CodedColumn[], classes: RowClasses): Promise<Propensities> =>
    fitPropensities(log, partitions, columns, classes, task);
  // With logged propensities the stored model is not the full one.
  const actions = async (columns: readonly CodedColumn[]): Promise<Propensities> =>
    columns.length === history.length && !log.episodes.propensity ? behaviour.action : fit(columns, behaviour.action);
  const [returns, action] = [returnClasses(log, objective), categoryColumn(log.action)];
  return {
    gamma: strength(await actions(full), await actions(without), false),
    delta: strength(await fit([action, ...full], returns), await fit([action, ...without], returns), true),
  };
}

/** Each row's logged return up to the horizon, ranked among its step's. A row whose return is cut short has no class. */
function returnClasses({ stepStart, next, reward }: OrderedLog, { horizon, discount }: Objective): RowClasses {
  const steps = Math.min(horizon, stepStart.length - 1);
  const rest = new Float64Array(next.length);
  const label = new Int32Array(next.length).fill(-1);
  for (let step = steps - 1; step >= 0; step--) {
    const [from, to] = [stepStart[step], stepStart[step + 1]];
    for (let row = from; row < to; row++) {
      const isDone = next[row] === END || (step === steps - 1 && next[row] !== LOST);
      rest[row] = reward[row] + (isDone ? 0 : next[row] >= 0 ? discount * rest[next[row]] : NaN);
    }
    const sorted = rest
      .subarray(from, to)
      .filter((value) => !Number.isNaN(value))
      .sort();
    const quantiles = Array.from(
      { length: RETURN_CLASSES - 1 },
      (_, k) => sorted[Math.floor(((k + 1) * sorted.length) / RETURN_CLASSES)],
    );
    // A quantile at the greatest value would part nothing, so the value below it takes its place.
    const highestCut = sorted.findLast((value) => value < sorted.at(-1)!) ?? Infinity;
    const cuts = [...new Set(quantiles.map((value) => Math.min(value, highestCut)))];
    for (let row = from; row < to; row++) {
      if (!Number.isNaN(rest[row])) label[row] = cuts.filter((cut) => rest[row] > cut).length;
    }
  }
  return { label, count: RETURN_CLASSES };
}

/** Over the rows, the largest odds ratio between two models, for any class or, if `isOrdered`, any run of the lowest. */
function strength(full: Propensities, reduced: Propensities, isOrdered: boolean): Strength {
  const { label, count } = full;
  const rows = indicesWhere(label.length, (row) => label[row] >= 0);
  const ratios = new Float64Array(label.length);
  for (const row of rows) {
    const [own, usual] = [full, reduced].map(({ propensity }) => propensity.subarray(row * count, (row + 1) * count));
    const total = (propensities: Float32Array, from: number, to: number): number =>
      propensities.subarray(from, to).reduce((sum, part) => sum + part, 0);
    const share = (propensities: Float32Array, k: number): number =>
      total(propensities, isOrdered ? 0 : k, k + 1) / total(propensities, 0, count);
    ratios[row] = 1;
    for (let k = 0; k < count; k++) {
      const given = share(usual, k);
      // Of many actions, most are all but impossible at a row, and their odds are mere extrapolation.
      if (given > 0 && given < 1 && (isOrdered || count === 2 || k === label[row])) {
        ratios[row] = Math.max(ratios[row], oddsRatio(share(own, k), given));
      }
    }
  }
  rows.sort((a, b) => (ratios[a] === ratios[b] ? 0 : ratios[a] - ratios[b]));
  const quantile = (q: number): number => (rows.length > 0 ? ratios[rows[Math.ceil(q * rows.length) - 1]] : 1);
  // From the largest shift down, until the held-out rows bear the shifts out.
  let evidence = 0;
  const borneOut = rows.findLast((row) => {
    const at = row * count + label[row];
    return (evidence += Math.log(full.propensity[at] / reduced.propensity[at])) > EVIDENCE;
  });
  const q90 = quantile(0.9);
  const yardstick = Math.max(q90, borneOut === undefined ? 1 : ratios[borneOut]);
  return { yardstick, median: quantile(0.5), q90, q99: quantile(0.99), max: quantile(1) };
}
