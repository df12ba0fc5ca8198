import { END, episodeCount } from '../model/episodes.js';
import { gathered, indices } from '../model/sort.js';
import { subset } from '../model/subset.js';
import { type IndexedLog, indexLog } from '../model/tabulate.js';
import { classCount, classesOf } from './classes.js';
import type { MarkovTest } from './evaluation.js';
import { independenceTest } from './independence.js';
import { indicesWhere, type Variable } from './strata.js';
import { streakTest } from './streaks.js';

/** The chance of a false alarm that the test allows. */
const MARKOV_LEVEL = 0.01;
/** More rows than this add time and memory but no useful power, so a longer log's episodes are thinned evenly. */
const MOST_ROWS = 1_000_000;

/**
 * A hidden factor drawn afresh each step leaves the log Markov: given the state, the previous step predicts nothing.
 * One that lasts shows in earlier actions and outcomes, which then do predict. Four such links are tested.
 */
export function markovTest(whole: IndexedLog): MarkovTest | undefined {
  if (whole.cellOfRow.length === episodeCount(whole.episodes)) return undefined;
  const log = thinned(whole);
  const { step, action, actionCount, next } = log.episodes;
  const { situation, pair, move } = classesOf(log);
  const rows = indicesWhere(step.length, (row) => step[row] > 0 && step[row - 1] === step[row] - 1);
  const before = indicesWhere(step.length - 1, (row) => step[row + 1] > 0 && step[row] === step[row + 1] - 1);
  const [cellNow, cellBefore] = [gathered(log.cellOfRow, rows), gathered(log.cellOfRow, before)];
  const classOf = (classes: Int32Array, cells: Int32Array): Variable => ({
    size: classCount(classes),
    category: gathered(classes, cells),
  });
  const isLucky = luckyCells(log);
  const all = indices(rows.length);
  const [situations, pairs] = [classOf(situation, cellNow), classOf(pair, cellNow)];
  const previousAction = { size: actionCount, category: gathered(action, before) };
  const previousLuck = { size: 2, category: gathered(isLucky, cellBefore) };
  const luck = {
    size: 4,
    category: gathered(
      isLucky.map((lucky, cell) => lucky + 2 * Number(log.cells.next[cell] === END)),
      cellNow,
    ),
  };
  const followed = indicesWhere(rows.length, (index) => next[rows[index]] >= 0);

  const tests = [
    { strongest: 'action', pValue: independenceTest(all, situations, previousAction, pairs) },
    { strongest: 'reward', pValue: independenceTest(all, pairs, previousLuck, luck) },
    {
      strongest: 'next state',
      pValue: independenceTest(followed, situations, classOf(pair, cellBefore), classOf(move, cellNow)),
    },
    { strongest: 'luck', pValue: streakTest(log) },
  ] as const;
  const run = tests.filter(({ pValue }) => pValue !== undefined).sort((a, b) => a.pValue! - b.pValue!);
  if (run.length === 0) return undefined;
  const pValue = Math.min(1, run.length * run[0].pValue!);
  return { passed: pValue >= MARKOV_LEVEL, pValue, strongest: run[0].strongest };
}

function thinned(log: IndexedLog): IndexedLog {
  const stride = Math.ceil(log.cellOfRow.length / MOST_ROWS);
  if (stride === 1) return log;
  return indexLog(
    subset(
      log.episodes,
      indicesWhere(episodeCount(log.episodes), (episode) => episode % stride === 0),
    ),
    log.time,
  );
}

/** 1 for each cell whose reward is above the mean of its pair. */
function luckyCells(log: IndexedLog): Int32Array {
  const { reward } = log.cells;
  const { pair, rows } = classesOf(log);
  const isLucky = new Int32Array(reward.length);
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
