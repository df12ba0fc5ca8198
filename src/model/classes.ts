import { perObject } from './memo.js';
import { gathered } from './sort.js';
import type { IndexedLog } from './tabulate.js';
import type { Variable } from './strata.js';

/** More distinct rewards than this, for one next state, are treated as continuous and cut into quartiles. */
const DISCRETE_REWARDS = 8;
const QUARTILES = 4;

/** For each pattern of a log, coarser and coarser groups. Each is numbered from 0 in the order of the patterns. */
export interface PatternClasses {
  /** Outcomes, with continuous rewards in quartiles: a reward seen once says nothing about odds. */
  readonly outcome: Int32Array;
  /** Patterns that share their pair and next state. */
  readonly move: Int32Array;
  readonly pair: Int32Array;
  /** A state or, where each step has its own table, a state at a step. */
  readonly situation: Int32Array;
  /** The rows in each pattern. */
  readonly rows: Int32Array;
}

export const classesOf = perObject(({ patterns, visitStart }: IndexedLog): PatternClasses => {
  const { pairState, pairStart, next, layerStart } = patterns;
  const [outcome, move, pair, situation, rows] = Array.from({ length: 5 }, () => new Int32Array(next.length));
  const layerStarts = new Set(layerStart);
  for (let own = 0, situations = -1, moves = -1; own < pairState.length; own++) {
    if (layerStarts.has(own) || pairState[own] !== pairState[own - 1]) situations++;
    for (let pattern = pairStart[own]; pattern < pairStart[own + 1]; pattern++) {
      situation[pattern] = situations;
      pair[pattern] = own;
      move[pattern] = moves += Number(pattern === pairStart[own] || next[pattern] !== next[pattern - 1]);
      rows[pattern] = visitStart[pattern + 1] - visitStart[pattern];
    }
  }
  for (let from = 0, to = 0, outcomes = -1; from < next.length; from = to) {
    while (to < next.length && move[to] === move[from]) to++;
    const total = visitStart[to] - visitStart[from];
    for (let pattern = from, before = 0, lastGroup = -1; pattern < to; before += rows[pattern++]) {
      const group =
        to - from > DISCRETE_REWARDS ? Math.floor((QUARTILES * (before + rows[pattern] / 2)) / total) : pattern;
      outcome[pattern] = outcomes += Number(group !== lastGroup);
      lastGroup = group;
    }
  }
  return { outcome, move, pair, situation, rows };
});

export function classCount(classes: Int32Array): number {
  return classes[classes.length - 1] + 1;
}

/** A class for each pattern, as a variable over the log's rows. */
export function byRow(log: IndexedLog, ofPattern: Int32Array, size = classCount(ofPattern)): Variable {
  return { size, category: gathered(ofPattern, log.patternOfRow) };
}
