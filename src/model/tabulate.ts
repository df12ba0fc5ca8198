import { type Patterns, groupRows } from './patterns.js';
import { copiesOf, type Episodes, episodeCount, loggedSteps, type Transitions } from './episodes.js';
import { modelOfPatterns } from './model-of-patterns.js';
import { shareable } from './shareable.js';
import { gathered } from './sort.js';
import type { Model, Time } from './table.js';

/** A log with its rows grouped, ready to be tabulated under any counts of its episodes. */
export interface IndexedLog {
  readonly episodes: Episodes;
  readonly time: Time;
  readonly patterns: Patterns;
  readonly patternOfRow: Int32Array;
  /** The episode of each row, in order of pattern: pattern `c` has those from `visitStart[c]` up to `visitStart[c + 1]`. */
  readonly visitor: Int32Array;
  readonly visitStart: Int32Array;
  readonly firstState: Int32Array;
}

export function indexLog(episodes: Episodes, time: Time): IndexedLog {
  const { episodeStart, step, state } = episodes;
  const { patterns, patternOfRow } =
    time === 'pooled' ? groupRows(episodes) : groupRows(episodes, step, loggedSteps(episodes));
  // Filled from the back, so that each pattern's end becomes its start.
  const visitStart = shareable(Int32Array, patterns.next.length + 1);
  for (let row = 0; row < patternOfRow.length; row++) visitStart[patternOfRow[row]]++;
  for (let pattern = 1; pattern < visitStart.length; pattern++) visitStart[pattern] += visitStart[pattern - 1];
  const visitor = shareable(Int32Array, patternOfRow.length);
  for (let episode = episodeCount(episodes) - 1, row = patternOfRow.length - 1; episode >= 0; episode--) {
    for (const first = episodeStart[episode]; row >= first; row--) visitor[--visitStart[patternOfRow[row]]] = episode;
  }
  return {
    episodes,
    time,
    patterns,
    patternOfRow,
    visitor,
    visitStart,
    firstState: gathered(state, episodeStart.subarray(0, -1)),
  };
}

/** The model of a log in which episode `e` occurs `counts[e]` times; by default as often as it was logged. */
export function tabulate(log: IndexedLog, counts: Int32Array = copiesOf(log.episodes)): Model {
  return modelOfPatterns(log.patterns, patternWeights(log, counts), startWeights(log, counts), log.time);
}

/** Reading the counts in order of pattern is several times faster than adding each row to its pattern. */
function patternWeights({ visitor, visitStart }: IndexedLog, counts: Int32Array): Float64Array {
  const weight = new Float64Array(visitStart.length - 1);
  for (let pattern = 0, visit = 0; pattern < weight.length; pattern++) {
    let total = 0;
    for (const end = visitStart[pattern + 1]; visit < end; visit++) total += counts[visitor[visit]];
    weight[pattern] = total;
  }
  return weight;
}

function startWeights({ patterns, firstState }: IndexedLog, counts: Int32Array): Float64Array {
  const start = new Float64Array(patterns.stateCount);
  for (let episode = 0; episode < firstState.length; episode++) start[firstState[episode]] += counts[episode];
  return start;
}

/** The pooled model of rows that carry their own weights: counts, or π̂(a|x)·P̂(i|x,a). */
export function tabulateWeighted(rows: Transitions, rowWeight: Float64Array, startWeight: Float64Array): Model {
  const { patterns, patternOfRow } = groupRows(rows);
  const weight = new Float64Array(patterns.next.length);
  for (let row = 0; row < rowWeight.length; row++) weight[patternOfRow[row]] += rowWeight[row];
  return modelOfPatterns(patterns, weight, startWeight, 'pooled');
}
