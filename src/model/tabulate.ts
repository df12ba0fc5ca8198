import { copiesOf, type Episodes, episodeCount, loggedSteps, type Transitions } from './episodes.js';
import { InputError } from './errors.js';
import { LIMITS } from './limits.js';
import { groupRows, type Patterns } from './patterns.js';
import { shareable } from './shareable.js';
import { gathered } from './sort.js';
import { tableOfPatterns } from './table-of-patterns.js';
import { findPair, type Model, type OutcomeTable, type Time } from './table.js';

/** A log with its rows grouped, ready to be tabulated under any counts of its episodes. */
export interface IndexedLog {
  readonly episodes: Episodes;
  readonly time: Time;
  readonly patterns: Patterns;
  readonly patternOfRow: Int32Array;
  /** The episode of each row, in order of pattern: pattern `c` has those from `visitStart[c]` up to `visitStart[c + 1]`. */
  readonly visitor: Int32Array;
  readonly visitStart: Int32Array;
  /** One over each row's logged propensity, in the order of `visitor`. */
  readonly inversePropensity?: Float64Array;
  readonly firstState: Int32Array;
}

export function indexLog(episodes: Episodes, time: Time): IndexedLog {
  const { episodeStart, step, state, propensity } = episodes;
  const { patterns, patternOfRow } =
    time === 'pooled' ? groupRows(episodes) : groupRows(episodes, step, loggedSteps(episodes));
  // Filled from the back, so that each pattern's end becomes its start.
  const visitStart = shareable(Int32Array, patterns.next.length + 1);
  for (let row = 0; row < patternOfRow.length; row++) visitStart[patternOfRow[row]]++;
  for (let pattern = 1; pattern < visitStart.length; pattern++) visitStart[pattern] += visitStart[pattern - 1];
  const visitor = shareable(Int32Array, patternOfRow.length);
  const inversePropensity = propensity && shareable(Float64Array, patternOfRow.length);
  for (let episode = episodeCount(episodes) - 1, row = patternOfRow.length - 1; episode >= 0; episode--) {
    for (const first = episodeStart[episode]; row >= first; row--) {
      const visit = --visitStart[patternOfRow[row]];
      visitor[visit] = episode;
      if (inversePropensity) inversePropensity[visit] = 1 / propensity[row];
    }
  }
  const firstState = gathered(state, episodeStart.subarray(0, -1));
  return { episodes, time, patterns, patternOfRow, visitor, visitStart, inversePropensity, firstState };
}

/** Whether `tabulate` takes the log. A table at each step costs time and memory for every state, met there or not. */
export function fitsTables({ time, patterns: { stateCount, layerStart } }: IndexedLog): boolean {
  return time === 'pooled' || stateCount * (layerStart.length - 1) <= LIMITS.perStepStates;
}

/** What each episode weighs when episode `e` occurs `counts[e]` times. */
export function episodeWeights(episodes: Episodes, counts = copiesOf(episodes)): Float64Array {
  const weights = new Float64Array(counts);
  const { weight } = episodes;
  for (let episode = 0; weight && episode < weights.length; episode++) weights[episode] *= weight[episode];
  return weights;
}

/** The model of a log in which episode `e` occurs `counts[e]` times; by default as often as it was logged. */
export function tabulate(log: IndexedLog, counts = log.episodes.copies): Model {
  const { episodes, time, patterns, firstState, inversePropensity } = log;
  const layers = patterns.layerStart.length - 1;
  if (!fitsTables(log)) {
    throw new InputError(
      `A table at each of ${layers} steps for ${patterns.stateCount} states is past the limit of ${LIMITS.perStepStates} ` +
        'states times steps. Pool the steps if they are all alike, use a coarser state, or fit regressions.',
    );
  }
  const weights = episodeWeights(episodes, counts);
  const rows = patternTotals(log, counts);
  const weight = episodes.weight ? patternTotals(log, weights) : rows;
  const inverseWeight = inversePropensity && patternTotals(log, weights, inversePropensity);
  const tables = Array.from({ length: layers }, (_, layer): OutcomeTable => {
    const table = tableOfPatterns(patterns, layer, weight, rows);
    if (!inverseWeight) return table;
    const propensity = leastPropensities(log, layer, table);
    return {
      ...table,
      whenChosen: { ...tableOfPatterns(patterns, layer, inverseWeight), count: table.count, propensity },
    };
  });
  const start = new Float64Array(patterns.stateCount);
  for (let episode = 0; episode < firstState.length; episode++) start[firstState[episode]] += weights[episode];
  return modelOfTables(patterns, tables, start, time);
}

/** Reading the weights in order of pattern is several times faster than adding each row to its pattern. They are 1 by default. */
function patternTotals(
  { visitor, visitStart }: IndexedLog,
  weights?: Int32Array | Float64Array,
  factor?: Float64Array,
): Float64Array {
  const totals = new Float64Array(visitStart.length - 1);
  for (let pattern = 0, visit = 0; pattern < totals.length; pattern++) {
    const end = visitStart[pattern + 1];
    let total = 0;
    if (!weights) total = end - visitStart[pattern];
    else if (factor) for (; visit < end; visit++) total += weights[visitor[visit]] * factor[visit];
    else for (; visit < end; visit++) total += weights[visitor[visit]];
    totals[pattern] = total;
  }
  return totals;
}

function leastPropensities(log: IndexedLog, layer: number, table: OutcomeTable): Float64Array {
  const { layerStart, pairState, pairAction, pairStart } = log.patterns;
  const least = new Float64Array(table.action.length);
  for (let pair = layerStart[layer]; pair < layerStart[layer + 1]; pair++) {
    const inverses = log.inversePropensity!.subarray(
      log.visitStart[pairStart[pair]],
      log.visitStart[pairStart[pair + 1]],
    );
    const kept = findPair(table, pairState[pair], pairAction[pair]);
    if (kept >= 0) least[kept] = 1 / inverses.reduce((largest, inverse) => Math.max(largest, inverse));
  }
  return least;
}

/** The pooled model of rows that carry their own weights: counts, or π̂(a|x)·P̂(i|x,a). */
export function tabulateWeighted(rows: Transitions, rowWeight: Float64Array, startWeight: Float64Array): Model {
  const { patterns, patternOfRow } = groupRows(rows);
  const weight = new Float64Array(patterns.next.length);
  for (let row = 0; row < rowWeight.length; row++) weight[patternOfRow[row]] += rowWeight[row];
  return modelOfTables(patterns, [tableOfPatterns(patterns, 0, weight)], startWeight, 'pooled');
}

function modelOfTables(patterns: Patterns, tables: OutcomeTable[], startWeight: Float64Array, time: Time): Model {
  const { stateCount, actionCount } = patterns;
  const total = startWeight.reduce((sum, part) => sum + part, 0);
  return { stateCount, actionCount, start: startWeight.map((part) => part / total), time, tables };
}
