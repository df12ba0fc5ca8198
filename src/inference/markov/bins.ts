import { byRow, classesOf } from '../../model/classes.js';
import { CENSORED, type Episodes } from '../../model/episodes.js';
import { indicesWhere, type Variable } from '../../model/strata.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { correlationTest, standardised } from './correlation.js';
import { independenceTest, jointPValue } from './independence.js';
import { thinned } from './thinned.js';

/** The chance that a column is credited with predicting the action, or the outcome, when it does not. */
const LEVEL = 0.01;

/**
 * Whether the exact values behind some binned column predict both the action, given the state, and the outcome, given
 * the state and action. They then confound the tables.
 */
export function binsStillPredict(whole: IndexedLog): boolean {
  if (!whole.episodes.covariates?.some(({ origin }) => origin === 'binned')) return false;
  const log = thinned(whole);
  const { covariates, action, reward, next } = log.episodes;
  const { situation, pair, outcome } = classesOf(log);
  const [situations, pairs] = [byRow(log, situation), byRow(log, pair)];
  return covariates!.some(({ origin, values }) => {
    if (origin !== 'binned') return false;
    const rows = indicesWhere(values.length, (row) => Number.isFinite(values[row]));
    if (!predicts(values, rows, situations, pairs, [new Float64Array(action)])) return false;
    const followed = rows.filter((row) => next[row] !== CENSORED);
    return predicts(values, followed, pairs, byRow(log, outcome), [reward, remainingReturns(log.episodes)]);
  });
}

/** A trend in one of the `measures` over all groups shows soonest. Pearson's test finds any other shape of `effect`. */
function predicts(
  values: Float64Array,
  rows: Int32Array,
  given: Variable,
  effect: Variable,
  measures: readonly Float64Array[],
): boolean {
  const scores = standardised(values, rows, given);
  const third = new Int32Array(scores.length).map((_, row) => Number(scores[row] > -0.5) + Number(scores[row] > 0.5));
  const trends = measures.map((measure) => correlationTest(scores, standardised(measure, rows, given), 'either'));
  return jointPValue([...trends, independenceTest(rows, given, { category: third, size: 3 }, effect)]) < LEVEL;
}

function remainingReturns({ reward, step }: Episodes): Float64Array {
  const remaining = reward.slice();
  for (let row = reward.length - 1; row > 0; row--) if (step[row] > 0) remaining[row - 1] += remaining[row];
  return remaining;
}
