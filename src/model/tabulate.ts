import { type Cells, groupRows } from './cells.js';
import { CENSORED, END, type Episodes, episodeCount, loggedSteps, type Transitions } from './episodes.js';
import type { Model, OutcomeTable, Time } from './table.js';

/** A log with its rows grouped, ready to be tabulated under any counts of its episodes. */
export interface IndexedLog {
  readonly episodes: Episodes;
  readonly time: Time;
  readonly cells: Cells;
}

export function indexLog(episodes: Episodes, time: Time): IndexedLog {
  const cells = time === 'pooled' ? groupRows(episodes) : groupRows(episodes, episodes.step, loggedSteps(episodes));
  return { episodes, time, cells };
}

/** The model of a log in which episode `e` occurs `counts[e]` times; by default once each. */
export function tabulate({ episodes, time, cells }: IndexedLog, counts?: Int32Array): Model {
  const { episodeStart, state } = episodes;
  const { cellOfRow } = cells;
  const weight = new Float64Array(cells.state.length);
  const start = new Float64Array(episodes.stateCount);
  for (let episode = 0, total = episodeCount(episodes); episode < total; episode++) {
    const count = counts ? counts[episode] : 1;
    const end = episodeStart[episode + 1];
    start[state[episodeStart[episode]]] += count;
    for (let row = episodeStart[episode]; row < end; row++) weight[cellOfRow[row]] += count;
  }
  return modelOfCells(cells, weight, start, time);
}

/** The pooled model of rows that carry their own weights: counts, or π̂(a|x)·P̂(i|x,a). */
export function tabulateWeighted(rows: Transitions, rowWeight: Float64Array, startWeight: Float64Array): Model {
  const cells = groupRows(rows);
  const weight = new Float64Array(cells.state.length);
  for (let row = 0; row < rowWeight.length; row++) weight[cells.cellOfRow[row]] += rowWeight[row];
  return modelOfCells(cells, weight, startWeight, 'pooled');
}

function modelOfCells(cells: Cells, weight: Float64Array, startWeight: Float64Array, time: Time): Model {
  const { stateCount, actionCount, layerStart } = cells;
  const total = startWeight.reduce((sum, part) => sum + part, 0);
  const tables = Array.from({ length: layerStart.length - 1 }, (_, layer) =>
    tableOfCells(cells, weight, layerStart[layer], layerStart[layer + 1]),
  );
  return { stateCount, actionCount, start: startWeight.map((part) => part / total), time, tables };
}

function tableOfCells(cells: Cells, weight: Float64Array, from: number, to: number): OutcomeTable {
  const pairLimit = Math.min(to - from, cells.stateCount * cells.actionCount);
  const stateStart = new Int32Array(cells.stateCount + 1);
  const action = new Int32Array(pairLimit);
  const count = new Float64Array(pairLimit);
  const pairStart = new Int32Array(pairLimit + 1);
  const probability = new Float64Array(to - from);
  const reward = new Float64Array(to - from);
  const next = new Int32Array(to - from);
  let pairs = 0;
  let outcomes = 0;
  for (let first = from, end = from; first < to; first = end) {
    let total = 0;
    let censored = 0;
    let continuing = 0;
    for (; end < to && cells.state[end] === cells.state[first] && cells.action[end] === cells.action[first]; end++) {
      total += weight[end];
      if (cells.next[end] === CENSORED) censored += weight[end];
      else if (cells.next[end] !== END) continuing += weight[end];
    }
    if (total === 0) continue;

    // Censored rows did not end, so their weight goes to rows that went on: dropping it would inflate endings.
    const passOn = continuing > 0;
    const boost = passOn ? (continuing + censored) / continuing : 1;
    for (let cell = first; cell < end; cell++) {
      if (weight[cell] === 0 || (passOn && cells.next[cell] === CENSORED)) continue;
      probability[outcomes] = Math.min(1, (cells.next[cell] === END ? weight[cell] : weight[cell] * boost) / total);
      reward[outcomes] = cells.reward[cell];
      next[outcomes++] = cells.next[cell];
    }
    stateStart[cells.state[first] + 1]++;
    action[pairs] = cells.action[first];
    count[pairs++] = total;
    pairStart[pairs] = outcomes;
  }
  for (let state = 0; state < cells.stateCount; state++) stateStart[state + 1] += stateStart[state];
  return {
    stateStart,
    action: action.subarray(0, pairs),
    propensity: propensities(stateStart, count),
    count: count.subarray(0, pairs),
    pairStart: pairStart.subarray(0, pairs + 1),
    probability: probability.subarray(0, outcomes),
    reward: reward.subarray(0, outcomes),
    next: next.subarray(0, outcomes),
  };
}

function propensities(stateStart: Int32Array, count: Float64Array): Float64Array {
  const propensity = new Float64Array(stateStart[stateStart.length - 1]);
  for (let state = 0; state + 1 < stateStart.length; state++) {
    let total = 0;
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) total += count[pair];
    for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) propensity[pair] = count[pair] / total;
  }
  return propensity;
}
