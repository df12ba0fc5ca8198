// What the regressions may read at each decision. The record so far has many summaries, and only those that predict the
// action or the outcome are kept: the double selection of Belloni, Chernozhukov and Hansen (2014).
import { bisectLeft, deviation, mean } from 'd3-array';

import { categoryColumn, type CodedColumn, numericColumn, varies } from '../../learners/columns.js';
import { examplesAt, MOST_EXAMPLES } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import { explainsAnyOf } from '../../learners/selection.js';
import { CENSORED, END, type Feature } from '../../model/episodes.js';
import { ROUNDING } from '../../model/objective.js';
import { LOST } from '../../model/patterns.js';
import { gathered } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { commonestLevels, lagged, runningCounts, summariesOf } from '../history.js';
import { coded, type HistoryColumn, type NamedSeries } from './columns.js';
import { levelEffectsOf } from './level-effects.js';
import { loggedLogOdds } from './logged-propensities.js';
import { type OrderedLog, returnsToGo } from './ordered-log.js';

export function featuresOf(log: OrderedLog): HistoryColumn[] {
  const { episodes, source, previous } = log;
  const state = gathered(episodes.state, source);
  const { stateParts, covariates = [] } = episodes;
  const seriesOf = ({ name, values, levels }: Feature, at: Int32Array): NamedSeries => ({
    name,
    values: gathered(values, at),
    isCategory: levels !== undefined,
  });
  const recorded = [
    ...(stateParts?.map((part) => seriesOf(part, state)) ?? [
      { name: 'state', values: new Float64Array(state), isCategory: true },
    ]),
    ...covariates.map((covariate) => seriesOf(covariate, source)),
  ];
  const logOdds = loggedLogOdds(log);
  const now = [...recorded.map((series) => coded({ ...series, isCurrent: true })), ...logOdds.map(coded)].filter(
    varies,
  );
  if (log.stepStart.length <= 2) return [...now, ...levelEffectsOf(log, recorded, now)];

  const action = { values: lagged(1)(new Float64Array(log.action), previous), isCategory: true };
  const step = gathered(episodes.step, source);
  const kept = [
    ...now,
    ...[
      coded(action),
      numericColumn(step),
      categoryColumn(step),
      ...runningCounts(action.values).map((count) => numericColumn(count(action.values, previous))),
    ].filter(varies),
  ];
  const reward = { values: lagged(1)(log.reward, previous), isCategory: false };
  const past = predictivePast(log, kept, [...recorded, ...logOdds, action], [reward]);
  return [...kept, ...past, ...levelEffectsOf(log, recorded, [...now, categoryColumn(step)])];
}

/** The summaries of all these series, and the `optional` ones themselves, that add to what `kept` predicts. */
function predictivePast(
  log: OrderedLog,
  kept: readonly HistoryColumn[],
  summarised: readonly NamedSeries[],
  optional: readonly NamedSeries[],
): HistoryColumn[] {
  const { rows, previous } = firstEpisodes(log);
  const itself = (values: Float64Array): Float64Array => values;
  const candidates = [...summarised, ...optional].flatMap((series) => {
    const sampled = { ...series, values: gathered(series.values, rows) };
    const { values, isCategory } = sampled;
    if (previous.every((before, row) => before < 0 || Object.is(values[before], values[row]))) return [];
    const summaries = summariesOf(sampled, log.stepStart.length - 1);
    if (optional.includes(series)) summaries.unshift({ isCategory, of: itself });
    return summaries.map((summary) => ({ ...summary, series, values }));
  });
  if (candidates.length === 0) return [];
  const { weight, cluster } = log;
  const isCheck = new Uint8Array(weight.length);
  const residuals = toPredict(log).flatMap(({ valueAt, columns }) => {
    const places = indicesWhere(rows.length, (place) => !Number.isNaN(valueAt(rows[place])));
    const known = gathered(rows, places);
    const target = standardisedByStep(log, known, new Float64Array(known).map(valueAt));
    if (target.every((value) => value === 0)) return [];
    const examples = examplesAt({ columns: columns(kept), weight, isCheck, cluster }, known);
    const misses = fitMean(examples, target, true)(known).map((fitted, place) => target[place] - fitted);
    const residual = new Float64Array(rows.length);
    standardisedByStep(log, known, misses).forEach((miss, at) => (residual[places[at]] = weight[known[at]] * miss));
    return [residual];
  });
  const isPredictive = explainsAnyOf(residuals, candidates.length);
  return candidates
    .filter(({ of, values, isCategory }) => isPredictive(coded({ values: of(values, previous), isCategory })))
    .map(({ of, series, isCategory }) => coded({ ...series, values: of(series.values, log.previous), isCategory }));
}

/** Every lag is blank at the first steps, so it would seem to predict whatever differs between steps. */
function standardisedByStep({ stepStart }: OrderedLog, rows: Int32Array, values: Float64Array): Float64Array {
  for (let step = 1, from = 0; from < rows.length; step++) {
    const to = bisectLeft(rows, stepStart[step]);
    const own = values.subarray(from, to);
    const [centre, size] = [mean(own)!, deviation(own)!];
    own.forEach((value, place) => (own[place] = size > ROUNDING ? (value - centre) / size : 0));
    from = to;
  }
  return values;
}

/** The rows of a random sample of whole episodes, and the place among them of each one's predecessor. */
function firstEpisodes({
  episode,
  episodeWeight,
  previous,
  stepStart,
}: OrderedLog): Record<'rows' | 'previous', Int32Array> {
  const isSampled = new Uint8Array(episodeWeight.length);
  const count = Math.ceil(stepStart[1] * Math.min(1, MOST_EXAMPLES / episode.length));
  for (let row = 0; row < count; row++) isSampled[episode[row]] = 1;
  const rows = indicesWhere(episode.length, (row) => isSampled[episode[row]] === 1);
  const placeOf = new Int32Array(episode.length);
  rows.forEach((row, place) => (placeOf[row] = place));
  return { rows, previous: rows.map((row) => (previous[row] < 0 ? -1 : placeOf[previous[row]])) };
}

interface Target {
  /** NaN where it is unknown. */
  readonly valueAt: (row: number) => number;
  readonly columns: (kept: readonly HistoryColumn[]) => readonly CodedColumn[];
}

/** Each common action; and the reward, the rest of the logged return, ending, and dropping out, given the action. */
function toPredict(log: OrderedLog): Target[] {
  const { action, reward, next, episodes } = log;
  const rest = returnsToGo(log);
  const outcomes: Target['valueAt'][] = [
    (row) => (next[row] === LOST ? NaN : reward[row]),
    (row) => rest[row],
    (row) => +(next[row] === END),
    (row) => +(next[row] === CENSORED || next[row] === LOST),
  ];
  const taken = categoryColumn(action);
  return [
    // The past cannot confound an action whose propensity was logged, but it may still help to predict the outcome.
    ...(episodes.propensity ? [] : commonestLevels(action)).map((level) => ({
      valueAt: (row: number) => +(action[row] === level),
      columns: (kept: readonly HistoryColumn[]) => kept,
    })),
    ...outcomes.map((valueAt) => ({ valueAt, columns: (kept: readonly HistoryColumn[]) => [taken, ...kept] })),
  ];
}
