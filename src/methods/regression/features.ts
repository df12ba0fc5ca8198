import { categoryColumn, type CodedColumn, columnAt, numericColumn, varies } from '../../learners/columns.js';
import type { Feature } from '../../model/episodes.js';
import { gathered } from '../../model/sort.js';
import type { OrderedLog } from './ordered-log.js';

export interface HistoryColumn extends CodedColumn {
  /** The recorded column that it comes from, if one. */
  readonly name?: string;
  /** Whether it is that column itself, and not part of its history. */
  readonly isCurrent?: boolean;
}

/** The commonest actions get a running count, as do the levels of a part of the state with no more than this. */
const MOST_COUNTED = 8;
/** A state of several parts is also a category of its own, if it has this many rows a level. */
const ROWS_PER_STATE = 30;

/**
 * What is known at each decision: the step, the state and the covariates, their first and previous values, the
 * previous action and reward, and running sums of rewards, actions and discrete parts of the state.
 */
export function historyOf(log: OrderedLog): HistoryColumn[] {
  const { episodes, source, previous } = log;
  const state = gathered(episodes.state, source);
  const wholeState = categoryColumn(state);
  const { stateParts, covariates = [] } = episodes;
  const parts: HistoryColumn[] = stateParts
    ? stateParts.map((part) => recorded(part, state))
    : [{ ...wholeState, name: 'state', isCurrent: true }];
  const current = [...parts, ...covariates.map((covariate) => recorded(covariate, source))];
  const isCrossed = parts.length > 1 && wholeState.size * ROWS_PER_STATE <= state.length;
  const now = isCrossed ? [...current, wholeState] : current;
  if (log.stepStart.length <= 2) return now.filter(varies);

  const first = new Int32Array(previous.length);
  for (let row = 0; row < first.length; row++) first[row] = previous[row] < 0 ? row : first[previous[row]];
  const changing = current.filter(({ codes }) =>
    previous.some((before, row) => before >= 0 && codes[before] !== codes[row]),
  );
  const action = categoryColumn(log.action);
  const step = gathered(episodes.step, source);
  const discrete = parts.filter((part) => changing.includes(part) && part.size <= MOST_COUNTED + 1);
  return [
    ...now,
    columnAt(action, previous),
    numericColumn(step),
    categoryColumn(step),
    ...[previous, first].flatMap((rows) =>
      changing.map((column) => ({ ...columnAt(column, rows), name: column.name })),
    ),
    columnAt(numericColumn(log.reward), previous),
    runningSum(log, (row) => log.reward[row]),
    ...runningCounts(log, action),
    ...discrete.flatMap((part) => runningCounts(log, part).map((column) => ({ ...column, name: part.name }))),
  ].filter(varies);
}

function recorded({ name, values, levels }: Feature, at: Int32Array): HistoryColumn {
  return { ...(levels ? categoryColumn : numericColumn)(gathered(values, at)), name, isCurrent: true };
}

/** The total over the episode's earlier rows. */
function runningSum({ previous }: OrderedLog, valueOf: (row: number) => number): CodedColumn {
  const sums = new Float64Array(previous.length);
  for (let row = 0; row < sums.length; row++) {
    if (previous[row] >= 0) sums[row] = sums[previous[row]] + valueOf(previous[row]);
  }
  return numericColumn(sums);
}

function runningCounts(log: OrderedLog, { codes, size }: CodedColumn): CodedColumn[] {
  const counts = new Int32Array(size);
  for (const code of codes) counts[code]++;
  const commonest = [...counts.keys()].filter((code) => counts[code] > 0).sort((a, b) => counts[b] - counts[a]);
  // Of two levels, one count says all.
  const counted = commonest.length === 2 ? commonest.slice(1) : commonest.slice(0, MOST_COUNTED);
  return counted.map((code) => runningSum(log, (row) => +(codes[row] === code)));
}
