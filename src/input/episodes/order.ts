import { gathered, indices, sortByKey } from '../../model/sort.js';
import type { LogColumns } from '../columns/log-columns.js';
import { ARRIVED, LEFT_OUT, LOST, TERMINAL, TRUNCATED } from '../columns/marks.js';
import type { Times } from '../columns/steps.js';
import type { Shaped } from '../columns/variable.js';
import type { Order } from './panel.js';

export function orderRows(log: LogColumns, states: readonly Shaped[], times: Times | undefined): Order {
  const { rows, start } = log.episode
    ? groupById(log.episode.codes.view(), log.episode.count, times?.values)
    : { rows: undefined, start: splitFlatLog(log, states, times?.values) };
  if (!times) return { rows, start };
  const sorted = sortEpisodes(rows, start, times.values);
  for (const reading of times.otherReadings) {
    const other = sortEpisodes(sorted?.slice(), start, reading);
    if (other?.some((row, at) => row !== (sorted?.[at] ?? at))) throw log.steps!.ambiguity();
  }
  return { rows: sorted, start, times: sorted ? gathered(times.values, sorted) : times.values };
}

function groupById(ids: Int32Array, count: number, times: Float64Array | undefined): Pick<Order, 'rows' | 'start'> {
  let together = true;
  for (let row = 0; row < ids.length; row++) {
    // A filtered row with no id or step, such as a total, goes to a last group that is no episode.
    if (ids[row] < 0 || (times && Number.isNaN(times[row]))) ids[row] = count;
    if (row > 0 && ids[row] < ids[row - 1]) together = false;
  }
  if (!together) {
    const { sorted, keyStart } = sortByKey(indices(ids.length), ids, count + 1);
    return { rows: sorted, start: keyStart.subarray(0, count + 1) };
  }
  const start = new Int32Array(count + 2);
  for (let row = 0; row < ids.length; row++) start[ids[row] + 1]++;
  for (let id = 0; id < count; id++) start[id + 1] += start[id];
  return { rows: undefined, start: start.subarray(0, count + 1) };
}

/** With no episode column, flags end episodes. Failing those, a break in the chain of next states does. */
function splitFlatLog(
  { decisions, steps, stops, options }: LogColumns,
  states: readonly Shaped[],
  times?: Float64Array,
): Int32Array {
  const { lines, hasNext } = decisions;
  const marks = decisions.marks.view();
  // A flag for those whose outcome is unknown does not make one episode of all the rows between them.
  const dropsOut = (mark: number, row: number): unknown =>
    mark & TRUNCATED && (mark & LOST || (!(mark & LEFT_OUT) && Number.isNaN(decisions.rewards.data[row])));
  const flagged = decisions.terminal !== undefined || (decisions.truncated !== undefined && !marks.some(dropsOut));
  const arrivals = options.terminalStates !== undefined && marks.some((mark) => mark & ARRIVED);
  const single = (!flagged && !hasNext && !arrivals) || (stops !== undefined && !steps);
  const breaksChain = (row: number): boolean =>
    !((marks[row] | marks[row + 1]) & LEFT_OUT) &&
    states.some(({ part, values, nextValues }) =>
      part ? part.nextCodes![row] !== part.codes[row + 1] : !Object.is(nextValues![row], values![row + 1]),
    );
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

function sortEpisodes(given: Int32Array | undefined, start: Int32Array, times: Float64Array): Int32Array | undefined {
  let rows = given;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    const end = start[episode + 1];
    let place = start[episode] + 1;
    if (rows) while (place < end && times[rows[place - 1]] <= times[rows[place]]) place++;
    else while (place < end && !(times[place - 1] > times[place])) place++;
    if (place >= end) continue;
    rows ??= indices(times.length);
    rows.subarray(start[episode], end).sort((a, b) => times[a] - times[b] || a - b);
  }
  return rows;
}
