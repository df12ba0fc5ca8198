import { bisectLeft } from 'd3-array';

import { byRow, classesOf } from '../../model/classes.js';
import { type BenchmarkColumn, END, episodeCount, type Episodes, loggedSteps } from '../../model/episodes.js';
import type { Objective } from '../../model/objective.js';
import { indicesWhere, strata, type Variable } from '../../model/strata.js';
import type { IndexedLog } from '../../model/tabulate.js';
import type { ImpliedConfounding } from '../diagnosis.js';
import { strength } from '../tables/calibration.js';

/** More distinct returns than this, in one pair, are cut into quartiles: one seen once says nothing about its chance. */
const DISCRETE_RETURNS = 4;
const QUARTILES = [0.25, 0.5, 0.75];

/** The lasting factor that a recorded column would be. Its Δ is how far it scales the chances of the remaining return. */
export function impliedLasting(log: IndexedLog, column: BenchmarkColumn, objective: Objective): ImpliedConfounding {
  const { episodes } = log;
  const { situation, pair } = classesOf(log);
  const level = { category: column.level, size: column.levelCount };
  const pairs = byRow(log, pair);
  const returns = remainingReturns(episodes, objective);
  const rows = indicesWhere(returns.length, (row) => column.level[row] >= 0);
  const followed = rows.filter((row) => !Number.isNaN(returns[row]));
  return {
    gamma: strength(episodes, rows, byRow(log, situation), level, pairs),
    delta: strength(episodes, followed, pairs, level, returnClasses(returns, followed, pairs), chanceRatio),
  };
}

function chanceRatio(p: number, q: number): number {
  return Math.max(p / q, q / p);
}

/**
 * Each row's return from its own step to the horizon, as far as it was logged; NaN past the horizon or before a lost
 * outcome. Returns that take many values are centred on the mean of those with as many steps to go, or else a column that
 * merely grows with time would seem to move them.
 */
function remainingReturns(episodes: Episodes, { horizon, discount }: Objective): Float64Array {
  const { episodeStart, step, reward, next, lost } = episodes;
  const steps = Math.min(horizon, loggedSteps(episodes));
  const returns = new Float64Array(step.length).fill(NaN);
  const toGo = new Int32Array(step.length);
  const [total, count] = [new Float64Array(steps + 1), new Float64Array(steps + 1)];
  const seen = new Set<number>();
  for (let episode = 0; episode < episodeCount(episodes); episode++) {
    const last = episodeStart[episode + 1] - 1;
    const end = next[last] === END ? steps : Math.min(steps, step[last] + 1);
    for (let row = last, later = 0, laterStep = end; row >= episodeStart[episode]; row--) {
      if (step[row] >= steps) continue;
      if (lost?.[row]) break;
      returns[row] = later = reward[row] + discount ** (laterStep - step[row]) * later;
      laterStep = step[row];
      toGo[row] = end - step[row];
      total[toGo[row]] += later;
      count[toGo[row]]++;
      if (seen.size <= DISCRETE_RETURNS) seen.add(later);
    }
  }
  if (seen.size <= DISCRETE_RETURNS) return returns;
  for (let row = 0; row < returns.length; row++) returns[row] -= total[toGo[row]] / count[toGo[row]];
  return returns;
}

/** Each row's return, or its quartile, among the rows of its pair. */
function returnClasses(returns: Float64Array, rows: Int32Array, pairs: Variable): Variable {
  const category = new Int32Array(returns.length);
  for (const alike of strata(rows, pairs)) {
    const sorted = new Float64Array(alike.length).map((_, index) => returns[alike[index]]).sort();
    const values = sorted.filter((value, index) => value !== sorted[index - 1]);
    const cuts =
      values.length <= DISCRETE_RETURNS
        ? values
        : Float64Array.from(QUARTILES, (q) => sorted[Math.ceil(q * sorted.length) - 1]);
    for (const row of alike) category[row] = bisectLeft(cuts, returns[row], 0, cuts.length);
  }
  return { category, size: DISCRETE_RETURNS };
}
