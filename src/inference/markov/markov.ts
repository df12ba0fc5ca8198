import { END, episodeCount } from '../../model/episodes.js';
import { indices } from '../../model/sort.js';
import { subset } from '../../model/subset.js';
import { type IndexedLog, indexLog } from '../../model/tabulate.js';
import { byRow, classesOf } from '../../model/classes.js';
import type { MarkovTest } from '../evaluation.js';
import { independenceTest } from './independence.js';
import { indicesWhere, type Variable } from '../../model/strata.js';
import { streakTest } from './streaks.js';

/** The chance of a false alarm that the test allows. */
const MARKOV_LEVEL = 0.01;
/** More rows than this add time and memory but no useful power, so a longer log's episodes are thinned evenly. */
const MOST_ROWS = 1_000_000;

/**
 * A hidden factor drawn afresh each step leaves the log Markov: given the state, the previous step predicts nothing.
 * One that lasts shows in earlier actions and outcomes, which then do predict. Where steps are pooled, the step's
 * number must predict nothing either.
 */
export function markovTest(whole: IndexedLog): MarkovTest | undefined {
  if (whole.patternOfRow.length === episodeCount(whole.episodes)) return undefined;
  const log = thinned(whole);
  const { step, action, actionCount, next } = log.episodes;
  const { situation, pair, move } = classesOf(log);
  const [situations, pairs, moves] = [byRow(log, situation), byRow(log, pair), byRow(log, move)];
  const isLucky = luckyPatterns(log);
  const luckOrEnding = isLucky.map((lucky, pattern) => lucky + 2 * Number(log.patterns.next[pattern] === END));
  const luck = byRow(log, luckOrEnding, 4);
  const actionAndLuck = byRow(
    log,
    pair.map((own, pattern) => 4 * own + luckOrEnding[pattern]),
    4 * pairs.size,
  );
  // Steps 0, 1, 2 to 3, 4 to 7 and so on.
  const period = { size: 32, category: step.map((number) => 32 - Math.clz32(number)) };

  const all = indices(step.length);
  const wentOn = indicesWhere(step.length, (row) => next[row] >= 0);
  const hasPast = (row: number): boolean => step[row] > 0 && step[row - 1] === step[row] - 1;
  const later = indicesWhere(step.length, hasPast);
  const laterWentOn = indicesWhere(step.length, (row) => hasPast(row) && next[row] >= 0);
  const tests = [
    {
      strongest: 'action',
      pValue: independenceTest(later, situations, previous({ size: actionCount, category: action }), pairs),
    },
    { strongest: 'reward', pValue: independenceTest(later, pairs, previous(byRow(log, isLucky, 2)), luck) },
    { strongest: 'next state', pValue: independenceTest(laterWentOn, situations, previous(pairs), moves) },
    { strongest: 'luck', pValue: streakTest(log) },
    { strongest: 'step', pValue: independenceTest(all, situations, period, actionAndLuck) },
    { strongest: 'step', pValue: independenceTest(wentOn, situations, period, moves) },
  ] as const;
  const run = tests.filter(({ pValue }) => pValue !== undefined).sort((a, b) => a.pValue! - b.pValue!);
  if (run.length === 0) return undefined;
  const pValue = Math.min(1, run.length * run[0].pValue!);
  const passed = pValue >= MARKOV_LEVEL;
  return { status: passed ? 'passed' : 'failed', passed, pValue, strongest: run[0].strongest };
}

function previous({ size, category }: Variable): Variable {
  return { size, category: category.slice().copyWithin(1, 0) };
}

function thinned(log: IndexedLog): IndexedLog {
  const stride = Math.ceil(log.patternOfRow.length / MOST_ROWS);
  if (stride === 1) return log;
  return indexLog(
    subset(
      log.episodes,
      indicesWhere(episodeCount(log.episodes), (episode) => episode % stride === 0),
    ),
    log.time,
  );
}

/** 1 for each pattern whose reward is above the mean of its pair. */
function luckyPatterns(log: IndexedLog): Int32Array {
  const { reward } = log.patterns;
  const { pair, rows } = classesOf(log);
  const isLucky = new Int32Array(reward.length);
  for (let from = 0, to = 0; from < reward.length; from = to) {
    // Measured from the first reward, so that rounding cannot make a constant one look lucky.
    let [excess, total] = [0, 0];
    for (; to < reward.length && pair[to] === pair[from]; to++) {
      excess += rows[to] * (reward[to] - reward[from]);
      total += rows[to];
    }
    for (let pattern = from; pattern < to; pattern++)
      isLucky[pattern] = Number(reward[pattern] - reward[from] > excess / total);
  }
  return isLucky;
}
