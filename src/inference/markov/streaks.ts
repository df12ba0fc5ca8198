import { inspectBound } from '../../methods/tables/bounds.js';
import { NO_CONFOUNDING } from '../../methods/tables/problem.js';
import { STATE_OFFSET } from '../../methods/tables/branches.js';
import { CENSORED, episodeCount, loggedSteps } from '../../model/episodes.js';
import { currentPractice } from '../../model/policy.js';
import { fitsTables, type IndexedLog, tabulate } from '../../model/tabulate.js';
import { classCount, classesOf } from '../../model/classes.js';
import { correlationTest, standardised } from './correlation.js';
import type { Test } from './independence.js';
import { indicesWhere } from '../../model/strata.js';

/** Pooled states are valued over at most this many steps, which is enough to rank them. */
const LOOK_AHEAD = 50;

/**
 * Whether an episode that has so far done better than its states led one to expect goes on doing so. A row's surprise
 * is its reward plus its next state's value, against the others in its state. This asks one pointed question of the
 * whole past, so it finds a lasting factor long before a general test does.
 */
export function streakTest(log: IndexedLog): Test | undefined {
  const { episodeStart, next, step } = log.episodes;
  if (episodeCount(log.episodes) < 2 || !fitsTables(log)) return undefined;
  const { situation } = classesOf(log);
  const rowCount = step.length;
  // Each half of the episodes is valued from the other, so each is also compared only within itself.
  const group = new Int32Array(rowCount);
  const worth = new Float64Array(rowCount);
  for (const half of [0, 1]) {
    const valuesAfter = stateValues(log, 1 - half);
    for (let episode = half; episode < episodeCount(log.episodes); episode += 2) {
      for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
        if (next[row] === CENSORED) continue;
        group[row] = 2 * situation[log.patternOfRow[row]] + half;
        worth[row] = log.episodes.reward[row] + valuesAfter(step[row])[next[row] + STATE_OFFSET];
      }
    }
  }
  // Censoring hides only rows that went on, which makes endings look too common. Then only those rows are compared.
  const isCensored = next.includes(CENSORED);
  const rows = indicesWhere(rowCount, (row) => next[row] >= 0 || !isCensored);
  const groups = { category: group, size: 2 * classCount(situation) };
  const surprise = standardised(worth, rows, groups);
  const streak = new Float64Array(rowCount);
  for (let row = 1; row < rowCount; row++) if (step[row] > 0) streak[row] = streak[row - 1] + surprise[row - 1];
  const history = standardised(streak, rows, groups);
  const test = correlationTest(history, surprise, 'positive');
  // A first row has no past, so it adds nothing to the test's power.
  const withPast = indicesWhere(rowCount, (row) => step[row] > 0 && history[row] * surprise[row] !== 0);
  return test && { ...test, size: withPast.length };
}

/** The value of each slot after a step, under current practice, from one half of the episodes. */
function stateValues(log: IndexedLog, half: number): (step: number) => Float64Array {
  const { episodes, time } = log;
  const horizon = Math.min(loggedSteps(episodes), time === 'pooled' ? LOOK_AHEAD : Infinity);
  const model = tabulate(
    log,
    new Int32Array(episodeCount(episodes)).map((_, episode) => Number(episode % 2 === half)),
  );
  const values: Float64Array[] = [];
  inspectBound(
    model,
    currentPractice(episodes.stateCount),
    { horizon, discount: 1, resampled: true },
    NO_CONFOUNDING,
    'lower',
    (at) => {
      values[time === 'pooled' ? 0 : at.step] = at.future.slice();
    },
  );
  return (step) => values[time === 'pooled' ? 0 : step];
}
