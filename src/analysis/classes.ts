import { perObject } from '../model/memo.js';
import { gathered } from '../model/sort.js';
import type { IndexedLog } from '../model/tabulate.js';
import type { Variable } from './strata.js';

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

export const classesOf = perObject(({ cells, visitStart }: IndexedLog): Classes => {
  const { pairState, pairStart, next, layerStart } = cells;
  const [outcome, move, pair, situation, rows] = Array.from({ length: 5 }, () => new Int32Array(next.length));
  const layerStarts = new Set(layerStart);
  for (let own = 0, situations = -1, moves = -1; own < pairState.length; own++) {
    if (layerStarts.has(own) || pairState[own] !== pairState[own - 1]) situations++;
    for (let cell = pairStart[own]; cell < pairStart[own + 1]; cell++) {
      situation[cell] = situations;
      pair[cell] = own;
      move[cell] = moves += Number(cell === pairStart[own] || next[cell] !== next[cell - 1]);
      rows[cell] = visitStart[cell + 1] - visitStart[cell];
    }
  }
  for (let from = 0, to = 0, outcomes = -1; from < next.length; from = to) {
    while (to < next.length && move[to] === move[from]) to++;
    const total = visitStart[to] - visitStart[from];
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

/** A class for each cell, as a variable over the log's rows. */
export function byRow(log: IndexedLog, ofCell: Int32Array, size = classCount(ofCell)): Variable {
  return { size, category: gathered(ofCell, log.cellOfRow) };
}
