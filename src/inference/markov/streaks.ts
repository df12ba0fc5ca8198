import { inspectBound } from '../../methods/tables/bounds.js';
import { NO_CONFOUNDING } from '../../methods/tables/problem.js';
import { STATE_OFFSET } from '../../methods/tables/branches.js';
import { CENSORED, episodeCount, loggedSteps } from '../../model/episodes.js';
import { currentPractice } from '../../model/policy.js';
import { type IndexedLog, tabulate } from '../../model/tabulate.js';
import { classCount, classesOf } from '../../model/classes.js';
import { chiSquaredTail } from './independence.js';
import { indicesWhere } from '../../model/strata.js';

/** A state needs this many rows for luck in it to be measured. */
const LEAST_ROWS = 10;
/** Pooled states are valued over at most this many steps, which is enough to rank them. */
const LOOK_AHEAD = 50;

/**
 * Whether luck comes in streaks: whether an episode that has so far done better than its states led one to expect goes
 * on doing so. It asks one pointed question of the whole past, so it finds a lasting factor long before a general test
 * does. Gives the one-sided p-value, if anything can be tested.
 */
export function streakTest(log: IndexedLog): number | undefined {
  const { episodeStart, next, step } = log.episodes;
  if (episodeCount(log.episodes) < 2) return undefined;
  const { situation } = classesOf(log);
  const rowCount = step.length;
  // Each half of the episodes is valued from the other, so each is also compared only within itself.
  const group = new Int32Array(rowCount);
  const luck = new Float64Array(rowCount);
  for (const half of [0, 1]) {
    const valuesAfter = stateValues(log, 1 - half);
    for (let episode = half; episode < episodeCount(log.episodes); episode += 2) {
      for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
        if (next[row] === CENSORED) continue;
        group[row] = 2 * situation[log.patternOfRow[row]] + half;
        luck[row] = log.episodes.reward[row] + valuesAfter(step[row])[next[row] + STATE_OFFSET];
      }
    }
  }
  // Censoring hides only rows that went on, which makes endings look too common. Then only those rows are compared.
  const isCensored = next.includes(CENSORED);
  const rows = indicesWhere(rowCount, (row) => next[row] >= 0 || !isCensored);
  const groups = 2 * classCount(situation);
  const surprise = standardised(luck, rows, group, groups);
  const streak = new Float64Array(rowCount);
  for (let row = 1; row < rowCount; row++) if (step[row] > 0) streak[row] = streak[row - 1] + surprise[row - 1];
  const history = standardised(streak, rows, group, groups);

  let [score, variance] = [0, 0];
  for (let row = 0; row < rowCount; row++) {
    score += history[row] * surprise[row];
    variance += (history[row] * surprise[row]) ** 2;
  }
  if (variance === 0) return undefined;
  const tail = chiSquaredTail(score ** 2 / variance, 1) / 2;
  return score > 0 ? tail : 1 - tail;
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
  inspectBound(model, currentPractice(episodes.stateCount), { horizon, discount: 1 }, NO_CONFOUNDING, 'lower', (at) => {
    values[time === 'pooled' ? 0 : at.step] = at.future.slice();
  });
  return (step) => values[time === 'pooled' ? 0 : step];
}

/** Standard scores within each group, for the given rows. Other rows, and small or constant groups, get 0. */
function standardised(values: Float64Array, rows: Int32Array, group: Int32Array, groups: number): Float64Array {
  const [count, mean, squares] = Array.from({ length: 3 }, () => new Float64Array(groups));
  for (let i = 0; i < rows.length; i++) {
    const [own, value] = [group[rows[i]], values[rows[i]]];
    const deviation = value - mean[own];
    mean[own] += deviation / ++count[own];
    squares[own] += deviation * (value - mean[own]);
  }
  const scale = squares.map((sum, own) => {
    const spread = Math.sqrt(sum / count[own]);
    return count[own] >= LEAST_ROWS && spread > 1e-12 * Math.abs(mean[own]) ? 1 / spread : 0;
  });
  const scores = new Float64Array(values.length);
  for (let i = 0; i < rows.length; i++)
    scores[rows[i]] = (values[rows[i]] - mean[group[rows[i]]]) * scale[group[rows[i]]];
  return scores;
}
