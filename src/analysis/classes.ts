import { perObject } from '../model/memo.js';
import type { IndexedLog } from '../model/tabulate.js';

/** More distinct rewards than this, for one next state, are treated as continuous and cut into quartiles. */
const DISCRETE_REWARDS = 8;
const QUARTILES = 4;

/** For each cell of a log, coarser and coarser groups. Each is numbered from 0 in the order of the cells. */
export interface Classes {
  /** Outcomes, with continuous rewards in quartiles: a reward seen once says nothing about odds. */
  readonly outcome: Int32Array;
  /** Cells that share their pair and next state. */
  readonly move: Int32Array;
  readonly pair: Int32Array;
  /** A state or, where each step has its own table, a state at a step. */
  readonly situation: Int32Array;
  /** The rows in each cell. */
  readonly rows: Int32Array;
}

export const classesOf = perObject(({ cells }: IndexedLog): Classes => {
  const { state, action, next, layerStart, cellOfRow } = cells;
  const [outcome, move, pair, situation, rows] = Array.from({ length: 5 }, () => new Int32Array(state.length));
  for (let row = 0; row < cellOfRow.length; row++) rows[cellOfRow[row]]++;
  const layerStarts = new Set(layerStart);
  for (let cell = 1; cell < state.length; cell++) {
    const isNewSituation = state[cell] !== state[cell - 1] || layerStarts.has(cell);
    const isNewPair = isNewSituation || action[cell] !== action[cell - 1];
    situation[cell] = situation[cell - 1] + Number(isNewSituation);
    pair[cell] = pair[cell - 1] + Number(isNewPair);
    move[cell] = move[cell - 1] + Number(isNewPair || next[cell] !== next[cell - 1]);
  }
  for (let from = 0, to = 0, outcomes = -1; from < state.length; from = to) {
    let total = 0;
    for (; to < state.length && move[to] === move[from]; to++) total += rows[to];
    for (let cell = from, before = 0, lastGroup = -1; cell < to; before += rows[cell++]) {
      const group = to - from > DISCRETE_REWARDS ? Math.floor((QUARTILES * (before + rows[cell] / 2)) / total) : cell;
      outcome[cell] = outcomes += Number(group !== lastGroup);
      lastGroup = group;
    }
  }
  return { outcome, move, pair, situation, rows };
});

export function classCount(classes: Int32Array): number {
  return classes[classes.length - 1] + 1;
}
