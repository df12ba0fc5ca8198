import { byRow, classesOf } from '../../model/classes.js';
import { END, episodeCount, loggedSteps } from '../../model/episodes.js';
import { indicesWhere, type Variable } from '../../model/strata.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { MarkovTest } from '../evaluation.js';
import { independenceTest, jointPValue, power } from './independence.js';
import { recordTest } from './record.js';
import { streakTest } from './streaks.js';
import { thinned } from './thinned.js';

/** The chance of a false alarm that the test allows. */
const LEVEL = 0.01;
/** To pass, some test of the past against what follows must have had this chance of finding a correlation this small. */
const LEAST_POWER = 0.8;
const SMALL_CORRELATION = 0.1;

/**
 * Tables assume that the recorded process is Markov: given the state, nothing earlier predicts what happens. Where steps
 * are pooled, the step's number must predict nothing either. Single decisions have no past, and so no test.
 */
export function markovTest(whole: IndexedLog): MarkovTest | undefined {
  if (whole.patternOfRow.length === episodeCount(whole.episodes)) return undefined;
  const log = thinned(whole);
  const { step, action, actionCount, next, lost } = log.episodes;
  const { situation, pair, move } = classesOf(log);
  const [situations, pairs, moves] = [byRow(log, situation), byRow(log, pair), byRow(log, move)];
  const isHigh = highRewards(log);
  // Four kinds of result: a high reward or not, and an ending or not.
  const result = isHigh.map((high, pattern) => high + 2 * Number(log.patterns.next[pattern] === END));
  const actionAndResult = pair.map((own, pattern) => 4 * own + result[pattern]);
  const period = { size: 33 - Math.clz32(loggedSteps(log.episodes)), category: periodsOf(step) };

  const rowsWhere = (keep: (row: number) => boolean): Int32Array => indicesWhere(step.length, keep);
  const hasPast = (row: number): boolean => step[row] > 0 && step[row - 1] === step[row] - 1 && !lost?.[row - 1];
  const later = rowsWhere((row) => hasPast(row) && !lost?.[row]);
  const laterWentOn = rowsWhere((row) => hasPast(row) && next[row] >= 0);
  const ofOutcomes = [
    ['reward', independenceTest(later, pairs, previous(byRow(log, isHigh, 2)), byRow(log, result, 4))],
    ['next state', independenceTest(laterWentOn, situations, previous(pairs), moves)],
    ['luck', streakTest(log)],
  ] as const;
  const ofStep = (keep: (row: number) => boolean, effect: Variable) =>
    [
      'step',
      log.time === 'pooled' ? independenceTest(rowsWhere(keep), situations, period, effect) : undefined,
    ] as const;
  const tests = [
    ['action', independenceTest(later, situations, previous({ size: actionCount, category: action }), pairs)] as const,
    ...ofOutcomes,
    recordTest(log),
    ofStep((row) => !lost?.[row], byRow(log, actionAndResult, 4 * pairs.size)),
    ofStep((row) => next[row] >= 0, moves),
  ]
    .flatMap(([name, test]) => (test ? [{ name, ...test }] : []))
    .sort((a, b) => b.deviate - a.deviate);

  const pValue = jointPValue(tests);
  const hasPower = ofOutcomes.some(
    ([, test]) => test && power(test, SMALL_CORRELATION, LEVEL / tests.length) >= LEAST_POWER,
  );
  const status = pValue < LEVEL ? 'failed' : hasPower ? 'passed' : 'untested';
  return { status, passed: status === 'passed', pValue, strongest: tests[0]?.name };
}

/** Steps 0, 1, 2 to 3, 4 to 7 and so on. */
function periodsOf(step: Int32Array): Int32Array {
  const period = new Int32Array(step.length);
  for (let row = 0; row < step.length; row++) period[row] = 32 - Math.clz32(step[row]);
  return period;
}

function previous({ size, category }: Variable): Variable {
  return { size, category: category.slice().copyWithin(1, 0) };
}

/** 1 for each pattern whose reward is above the mean of its pair. */
function highRewards(log: IndexedLog): Int32Array {
  const { reward } = log.patterns;
  const { pair, rows } = classesOf(log);
  const isHigh = new Int32Array(reward.length);
  for (let from = 0, to = 0; from < reward.length; from = to) {
    // Measured from the first reward, so that rounding cannot put a constant one above its mean.
    let [excess, total] = [0, 0];
    for (; to < reward.length && pair[to] === pair[from]; to++) {
      excess += rows[to] * (reward[to] - reward[from]);
      total += rows[to];
    }
    for (let pattern = from; pattern < to; pattern++)
      isHigh[pattern] = Number(reward[pattern] - reward[from] > excess / total);
  }
  return isHigh;
}
