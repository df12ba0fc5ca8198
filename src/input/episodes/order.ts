import { indices, sortByKey } from '../../model/sort.js';
import type { Ids } from '../columns/ids.js';
import type { LogColumns } from '../columns/log-columns.js';
import { anyMarked, ARRIVED, LEFT_OUT, OUTCOME_LOST, TERMINAL, TRUNCATED } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import type { Panel } from './panel.js';

/** Brings each episode's rows together, in the order of their steps. */
export function orderRows(panel: Panel, log: LogColumns, times: Times | undefined): void {
  const otherReadings = times?.otherReadings.map((values) => panel.track({ values })) ?? [];
  if (log.episode) groupById(panel, log.episode, times?.values);
  else panel.start = splitFlatLog(panel, log, times?.values);
  const sorted = times && sortedByTime(panel.start, times.values);
  if (sorted) panel.select(sorted);
  if (otherReadings.some(({ values }) => sortedByTime(panel.start, values))) throw times!.ambiguity;
}

function groupById(panel: Panel, column: Ids, times: Float64Array | undefined): void {
  const { count } = column;
  const ids = column.finish(panel.marks.length).values;
  const start = new Int32Array(count + 2);
  let together = true;
  for (let row = 0; row < ids.length; row++) {
    // A filtered row with no id or step, such as a total, goes to a last group that is no episode.
    if (ids[row] < 0 || (times && Number.isNaN(times[row]))) ids[row] = count;
    if (row > 0 && ids[row] < ids[row - 1]) together = false;
    start[ids[row] + 1]++;
  }
  for (let id = 0; id < count; id++) start[id + 1] += start[id];
  panel.start = start.subarray(0, count + 1);
  // The ids have done their work, so their memory serves for the steps.
  panel.step = ids;
  if (!together) panel.select(sortByKey(indices(ids.length), ids, count + 1).sorted);
}

/** With no episode column, flags end episodes. Failing those, a break in the chain of next states does. */
function splitFlatLog(
  { marks, reward, states, exact, lines }: Panel,
  log: LogColumns,
  times?: Float64Array,
): Int32Array {
  const { steps, stops, hasNext } = log;
  // A flag for those whose outcome is unknown does not make one episode of all the rows between them.
  const dropsOut = (mark: number, row: number): unknown =>
    mark & TRUNCATED && (mark & OUTCOME_LOST || (!(mark & LEFT_OUT) && Number.isNaN(reward[row])));
  const flagged = log.terminal !== undefined || (log.truncated !== undefined && !marks.some(dropsOut));
  const arrivals = anyMarked(marks, ARRIVED);
  const single = (!flagged && !hasNext && !arrivals) || (stops !== undefined && !steps);
  const breaksChain = (row: number): boolean =>
    !((marks[row] | marks[row + 1]) & LEFT_OUT) &&
    ((states.next !== undefined && states.next[row] !== states.values[row + 1]) ||
      exact.some(({ values, next }) => next && !Object.is(next[row], values[row + 1])));
  const unmarkedEpisodes = (sign: string, row: number): Error =>
    lines.error(
      `${steps!.field.description} ${sign} here, as if for another episode, but there is no episode column and no flag ends the last one. ` +
        'Name the column of ids with --episode, or give --step "" to ignore the steps.',
      row,
    );
  // One-row episodes may share one step or each have their own. Anything between is a panel that lacks its ids.
  const repeat = single && times ? times.indexOf(times[0], 1) : -1;
  if (repeat > 0 && times!.some((time) => Math.abs(time - times![0]) > 0)) throw unmarkedEpisodes('repeats', repeat);
  const start = new Int32Array(marks.length + 1);
  let count = 0;
  for (let row = 0; row < marks.length; row++) {
    const last = row + 1 === marks.length;
    const isFlagged = marks[row] & (TERMINAL | TRUNCATED | ARRIVED) && !(marks[row + 1] & ARRIVED);
    const ends = last || single || isFlagged || (!flagged && hasNext && breaksChain(row));
    if (ends) start[++count] = row + 1;
    if (times && !ends && times[row + 1] < times[row]) throw unmarkedEpisodes('goes back', row + 1);
  }
  return start.subarray(0, count + 1);
}

/** The rows with each episode's in order of time, or nothing if they are so already. */
function sortedByTime(start: Int32Array, times: Float64Array): Int32Array | undefined {
  let rows: Int32Array | undefined;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let row = start[episode] + 1;
    while (row < end && !(times[row - 1] > times[row])) row++;
    if (row >= end) continue;
    rows ??= indices(times.length);
    rows.subarray(start[episode], end).sort((a, b) => times[a] - times[b] || a - b);
  }
  return rows;
}
