// What a pooled model may know at a decision: the recorded columns, and summaries of the past and of the time.
import { quickselect, rollups, sort } from 'd3-array';

import { categoryColumn, type CodedColumn, varies } from '../../learners/columns.js';
import { evenSample } from '../../learners/examples.js';
import { gathered, indices } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { lagged, summariesOf } from '../history.js';
import { TESTED_ROWS, type TransitionPool } from './pool.js';

/** A number that is known at each decision. */
export interface Regressor {
  /** The recorded column that it comes from, or "action", "reward" or "step". */
  readonly name: string;
  readonly kind: 'recorded' | 'history' | 'time';
  /** With no blanks. They are made on each call, since a long log's whole history would not fit in memory. */
  values(): Float64Array;
  /** For time, its value at a step. */
  readonly atStep?: (step: number) => number;
}

export interface Features {
  readonly categories: readonly CodedColumn[];
  /** The recorded numbers, and an indicator of each one's blanks. Every model has these and the categories. */
  readonly numbers: readonly Regressor[];
  /** Indicators of the categories' commonest levels, to be multiplied with other columns. */
  readonly levels: readonly Regressor[];
  /** The step itself, which is one of the candidates. Past the log it stays at the last. */
  readonly trend: Regressor;
  /** History and time, which a model takes in only if they predict. */
  readonly candidates: readonly Regressor[];
}

const MOST_LEVELS = 6;

export function regressorsOf({ episodes, episode, steps }: TransitionPool): Features {
  const { state, stateParts, covariates = [], step, action, reward } = episodes;
  const recorded = [
    ...(stateParts?.map((part) => ({ ...part, values: gathered(part.values, state) })) ?? [
      { name: 'state', values: Float64Array.from(state), levels: [] },
    ]),
    ...covariates,
  ];
  const regressor = (name: string, values: Float64Array): Regressor => ({
    name,
    kind: 'recorded',
    values: () => values,
  });
  const [categorical, numeric] = [recorded.filter((own) => own.levels), recorded.filter((own) => !own.levels)];
  const numbers = numeric
    .flatMap(({ name, values }) => [regressor(name, filled(values)), regressor(name, indicatorOf(values, NaN))])
    .filter((own) => isVarying(own.values()));
  const levels = categorical.flatMap(({ name, values }) => indicatorsOf(values).map((own) => regressor(name, own)));

  const previous = indices(step.length);
  for (let row = 0; row < step.length; row++) previous[row] = episode[row - 1] === episode[row] ? row - 1 : -1;
  const changes = (values: Float64Array): boolean =>
    previous.some((before, row) => before >= 0 && values[before] !== values[row]);
  // A row's own action and reward come after its decision.
  const outcomes = [
    ...indicatorsOf(Float64Array.from(action)).map((own) => regressor('action', lagged(1)(own, previous))),
    regressor('reward', lagged(1)(reward, previous)),
  ];
  const history = [...numbers, ...levels, ...outcomes].flatMap((source) => {
    const [name, values] = [source.name, source.values()];
    const isOutcome = outcomes.includes(source);
    const summaries = changes(values) ? summariesOf({ values, isCategory: false }, steps) : [];
    return [...(isOutcome ? [{ of: () => values }] : []), ...summaries].map((summary): Regressor => ({
      name,
      kind: 'history',
      values: () => filled(summary.of(values, previous)),
    }));
  });
  const times = [(own: number): number => Math.min(own, steps - 1), (own: number): number => +(own === 0)].map(
    (atStep): Regressor => ({ name: 'step', kind: 'time', atStep, values: () => Float64Array.from(step, atStep) }),
  );
  return {
    categories: categorical.map(({ values }) => categoryColumn(values)).filter(varies),
    numbers,
    levels,
    trend: times[0],
    candidates: [...history, ...times],
  };
}

function isVarying(values: Float64Array): boolean {
  return values.some((value) => value !== values[0]);
}

function indicatorOf(values: Float64Array | Int32Array, level: number): Float64Array {
  const indicator = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) indicator[row] = +Object.is(values[row], level);
  return indicator;
}

/** For the commonest levels, but for the very commonest, which the others imply. */
function indicatorsOf(values: Float64Array): Float64Array[] {
  const counts = rollups(
    values,
    (same) => same.length,
    (level) => level,
  );
  return sort(counts, ([, count]) => -count)
    .slice(1, MOST_LEVELS)
    .map(([level]) => indicatorOf(values, level));
}

/** Blanks become the median, which unlike the mean is a value that an indicator has. */
function filled(values: Float64Array): Float64Array {
  if (!values.includes(NaN)) return values;
  const sample = evenSample(values, TESTED_ROWS);
  const known = gathered(
    sample,
    indicesWhere(sample.length, (at) => Number.isFinite(sample[at])),
  );
  const median = quickselect(known, known.length >> 1)[known.length >> 1] ?? 0;
  const result = values.slice();
  for (let row = 0; row < result.length; row++) if (Number.isNaN(result[row])) result[row] = median;
  return result;
}
