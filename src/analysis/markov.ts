import { END } from '../model/episodes.js';
import type { IndexedLog } from '../model/tabulate.js';
import { lowerBound } from '../model/search.js';
import { streakTest } from './streaks.js';
import { classCount, classesOf } from './classes.js';
import type { MarkovTest } from './evaluation.js';
import { independenceTest } from './independence.js';
import { indicesWhere, type Variable } from './strata.js';

/** The chance of a false alarm that the test allows. */
export const MARKOV_LEVEL = 0.01;
/** More rows than this add time and memory but no useful power, so only the episodes that hold them are tested. */
const MOST_ROWS = 1_000_000;

/**
 * A hidden factor drawn afresh each step leaves the log Markov: given the state, the previous step predicts nothing.
 * One that lasts shows in earlier actions and outcomes, which then do predict. Four such links are tested.
 */
export function markovTest(log: IndexedLog): MarkovTest | undefined {
  const { episodeStart, step, action, actionCount, next } = log.episodes;
  const { cellOfRow } = log.cells;
  const { situation, pair, move } = classesOf(log);
  const episodeLimit = lowerBound(episodeStart, MOST_ROWS, 1, episodeStart.length - 1);
  const rows = indicesWhere(episodeStart[episodeLimit], (row) => step[row] > 0 && step[row - 1] === step[row] - 1);
  if (rows.length === 0) return undefined;
  const variable = (size: number, categoryOf: (row: number) => number): Variable => ({
    size,
    category: rows.map(categoryOf),
  });
  const classOf = (classes: Int32Array, lag: number): Variable =>
    variable(classCount(classes), (row) => classes[cellOfRow[row - lag]]);
  const isLucky = luckyCells(log);
  const all = rows.map((_, index) => index);
  const pairs = classOf(pair, 0);
  const previousAction = variable(actionCount, (row) => action[row - 1]);
  const previousLuck = variable(2, (row) => isLucky[cellOfRow[row - 1]]);
  const luck = variable(4, (row) => 2 * Number(next[row] === END) + isLucky[cellOfRow[row]]);
  const followed = all.filter((index) => next[rows[index]] >= 0);

  const tests = [
    { strongest: 'action', pValue: independenceTest(all, classOf(situation, 0), previousAction, pairs) },
    { strongest: 'reward', pValue: independenceTest(all, pairs, previousLuck, luck) },
    {
      strongest: 'next state',
      pValue: independenceTest(followed, classOf(situation, 0), classOf(pair, 1), classOf(move, 0)),
    },
    { strongest: 'luck', pValue: streakTest(log, episodeLimit) },
  ] as const;
  const run = tests.filter(({ pValue }) => pValue !== undefined).sort((a, b) => a.pValue! - b.pValue!);
  if (run.length === 0) return undefined;
  const pValue = Math.min(1, run.length * run[0].pValue!);
  return { passed: pValue >= MARKOV_LEVEL, pValue, strongest: run[0].strongest };
}

/** 1 for each cell whose reward is above the mean of its pair. */
function luckyCells(log: IndexedLog): Uint8Array {
  const { reward } = log.cells;
  const { pair, rows } = classesOf(log);
  const isLucky = new Uint8Array(reward.length);
  for (let from = 0, to = 0; from < reward.length; from = to) {
    // Measured from the first reward, so that rounding cannot make a constant one look lucky.
    let [excess, total] = [0, 0];
    for (; to < reward.length && pair[to] === pair[from]; to++) {
      excess += rows[to] * (reward[to] - reward[from]);
      total += rows[to];
    }
    for (let cell = from; cell < to; cell++) isLucky[cell] = Number(reward[cell] - reward[from] > excess / total);
  }
  return isLucky;
}
