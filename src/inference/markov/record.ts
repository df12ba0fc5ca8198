// Whether the whole record still predicts anything, given the state. It looks at the summaries that a regression would
// adjust for: lags, first values, and running means, maxima and minima.
import { commonestLevels, lagged, summariesOf } from '../../methods/history.js';
import { byRow, classesOf } from '../../model/classes.js';
import { distributions } from '../../model/distributions.js';
import { END, loggedSteps } from '../../model/episodes.js';
import { indices } from '../../model/sort.js';
import type { Variable } from '../../model/strata.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { MarkovTest } from '../evaluation.js';
import { standardised } from './correlation.js';
import type { Test } from './independence.js';
import { thinned } from './thinned.js';

/** So many rows find a correlation of 0.03, and a weaker link biases a value by about its square. */
const MOST_ROWS = 20_000;
/** A category is followed through this many of its commonest levels. */
const MOST_LEVELS = 3;

/** The strongest correlation between a summary and what happens, with its p-value times the number tried. */
export function recordTest(whole: IndexedLog): readonly [NonNullable<MarkovTest['strongest']>, Test | undefined] {
  const log = thinned(whole, MOST_ROWS);
  const { state, stateCount, action, reward, next, step, lost, stateParts } = log.episodes;
  const classes = classesOf(log);
  const [situations, pairs] = [byRow(log, classes.situation), byRow(log, classes.pair)];
  const rows = indices(step.length);
  const scoresOf = (values: Float64Array, given: Variable): Float64Array => standardised(values, rows, given);
  const ofStates = (states: Int32Array): Float64Array[] =>
    (stateParts ?? [{ values: indices(stateCount), levels: [] }]).flatMap(({ values, levels }) => {
      const own = new Float64Array(states).map((at) => (at < 0 ? NaN : values[at]));
      return levels ? indicators(own) : [own];
    });

  const actions = indicators(new Float64Array(action));
  const known = reward.map((earned, row) => (lost?.[row] ? NaN : earned));
  const endings = known.map((earned, row) => (Number.isNaN(earned) ? NaN : +(next[row] === END)));
  const targets = [
    ...actions.map((values) => ['action', scoresOf(values, situations)] as const),
    ...[known, endings].map((values) => ['reward', scoresOf(values, pairs)] as const),
    ...ofStates(next).map((values) => ['next state', scoresOf(values, pairs)] as const),
  ];

  const previous = step.map((own, row) => (own > 0 ? row - 1 : -1));
  let [strongest, deviate, tried] = [targets[0][0], 0, 0];
  for (const values of [...ofStates(state), ...[...actions, known].map((own) => lagged(1)(own, previous))]) {
    for (const { of } of summariesOf({ values, isCategory: false }, loggedSteps(log.episodes))) {
      const past = scoresOf(of(values, previous), situations);
      for (const [name, present] of targets) {
        const own = correlationDeviate(past, present);
        if (own > 0) tried++;
        if (own > deviate) [strongest, deviate] = [name, own];
      }
    }
  }
  const pValue = Math.min(1, 2 * tried * distributions.normal.cdf(-deviate, 0, 1));
  // What the luckiest of so many would reach comes off the deviate, by which tests are ranked.
  const excess = deviate - Math.sqrt(2 * Math.log(tried));
  return [strongest, tried > 0 ? { pValue, deviate: excess, freedom: 1, size: step.length } : undefined];
}

function indicators(levels: Float64Array): Float64Array[] {
  return commonestLevels(levels)
    .slice(0, MOST_LEVELS)
    .map((level) => levels.map((own) => (Number.isNaN(own) ? NaN : +(own === level))));
}

/** Two rare events that never meet understate their products' variance, so it is at least that of independent scores. */
function correlationDeviate(past: Float64Array, present: Float64Array): number {
  let sum = 0;
  let squares = 0;
  let independent = 0;
  for (let row = 0; row < past.length; row++) {
    const product = past[row] * present[row];
    sum += product;
    squares += product * product;
    independent += +(present[row] !== 0) * past[row] * past[row];
  }
  return Math.abs(sum) / Math.sqrt(Math.max(squares, independent)) || 0;
}
