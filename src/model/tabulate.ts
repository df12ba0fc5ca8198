import { type Cells, groupRows } from './cells.js';
import { copiesOf, type Episodes, episodeCount, loggedSteps, type Transitions } from './episodes.js';
import { modelOfCells } from './model-of-cells.js';
import { shareable } from './shareable.js';
import { gathered } from './sort.js';
import type { Model, Time } from './table.js';

/** A log with its rows grouped, ready to be tabulated under any counts of its episodes. */
export interface IndexedLog {
  readonly episodes: Episodes;
  readonly time: Time;
  readonly cells: Cells;
  readonly cellOfRow: Int32Array;
  /** The episode of each row, in order of cell: cell `c` has those from `visitStart[c]` up to `visitStart[c + 1]`. */
  readonly visitor: Int32Array;
  readonly visitStart: Int32Array;
  readonly firstState: Int32Array;
}

export function indexLog(episodes: Episodes, time: Time): IndexedLog {
  const { episodeStart, step, state } = episodes;
  const { cells, cellOfRow } =
    time === 'pooled' ? groupRows(episodes) : groupRows(episodes, step, loggedSteps(episodes));
  // Filled from the back, so that each cell's end becomes its start.
  const visitStart = shareable(Int32Array, cells.next.length + 1);
  for (let row = 0; row < cellOfRow.length; row++) visitStart[cellOfRow[row]]++;
  for (let cell = 1; cell < visitStart.length; cell++) visitStart[cell] += visitStart[cell - 1];
  const visitor = shareable(Int32Array, cellOfRow.length);
  for (let episode = episodeCount(episodes) - 1, row = cellOfRow.length - 1; episode >= 0; episode--) {
    for (const first = episodeStart[episode]; row >= first; row--) visitor[--visitStart[cellOfRow[row]]] = episode;
  }
  return {
    episodes,
    time,
    cells,
    cellOfRow,
    visitor,
    visitStart,
    firstState: gathered(state, episodeStart.subarray(0, -1)),
  };
}

/** The model of a log in which episode `e` occurs `counts[e]` times; by default as often as it was logged. */
export function tabulate(log: IndexedLog, counts: Int32Array = copiesOf(log.episodes)): Model {
  return modelOfCells(log.cells, cellWeights(log, counts), startWeights(log, counts), log.time);
}

/** Reading the counts in order of cell is several times faster than adding each row to its cell. */
function cellWeights({ visitor, visitStart }: IndexedLog, counts: Int32Array): Float64Array {
  const weight = new Float64Array(visitStart.length - 1);
  for (let cell = 0, visit = 0; cell < weight.length; cell++) {
    let total = 0;
    for (const end = visitStart[cell + 1]; visit < end; visit++) total += counts[visitor[visit]];
    weight[cell] = total;
  }
  return weight;
}

function startWeights({ cells, firstState }: IndexedLog, counts: Int32Array): Float64Array {
  const start = new Float64Array(cells.stateCount);
  for (let episode = 0; episode < firstState.length; episode++) start[firstState[episode]] += counts[episode];
  return start;
}

/** The pooled model of rows that carry their own weights: counts, or π̂(a|x)·P̂(i|x,a). */
export function tabulateWeighted(rows: Transitions, rowWeight: Float64Array, startWeight: Float64Array): Model {
  const { cells, cellOfRow } = groupRows(rows);
  const weight = new Float64Array(cells.next.length);
  for (let row = 0; row < rowWeight.length; row++) weight[cellOfRow[row]] += rowWeight[row];
  return modelOfCells(cells, weight, startWeight, 'pooled');
}
