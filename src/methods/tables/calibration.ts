import { CENSORED, type BenchmarkColumn, type Episodes } from '../../model/episodes.js';
import { oddsRatio } from '../../model/odds.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { byRow, classesOf } from '../../model/classes.js';
import type { Strength } from '../diagnosis.js';
import { indicesWhere, strata, CategoryTally, type Variable } from '../../model/strata.js';

/** The Γ and Δ that an observed covariate would imply if it were hidden. Rows where it is missing are left out. */
export function impliedConfounding(log: IndexedLog, covariate: BenchmarkColumn): { gamma: Strength; delta: Strength } {
  const { situation, pair, outcome } = classesOf(log);
  const level = { category: covariate.level, size: covariate.levelCount };
  const rows = indicesWhere(covariate.level.length, (row) => covariate.level[row] >= 0);
  const followed = indicesWhere(
    covariate.level.length,
    (row) => covariate.level[row] >= 0 && log.episodes.next[row] !== CENSORED,
  );
  const pairs = byRow(log, pair);
  return {
    gamma: strength(log.episodes, rows, byRow(log, situation), level, pairs),
    delta: strength(log.episodes, followed, pairs, level, byRow(log, outcome)),
  };
}

/** The chance that a column with no effect is credited with one. */
const FALSE_SHIFT = 0.05;

/**
 * How far knowing `level` moves the odds of `effect` among rows alike in `given`. The quantiles weigh each row's own
 * effect; the other figures also cover effects that a level never showed.
 */
export function strength(
  episodes: Episodes,
  rows: Int32Array,
  given: Variable,
  level: Variable,
  effect: Variable,
  ratio = oddsRatio,
): Strength {
  const weight = rowWeights(episodes);
  const overall = new CategoryTally(effect, weight);
  const within = new CategoryTally(effect, weight);
  const shifts: Shift[] = [];
  let comparisons = 0;
  let max = 1;
  for (const alike of strata(rows, given)) {
    const all = overall.of(alike).total();
    for (const atLevel of strata(alike, level)) {
      const total = within.of(atLevel).total();
      // Unequal weights make a group count as fewer rows (Kish).
      const size = weight ? total ** 2 / atLevel.reduce((sum, row) => sum + weight[row] ** 2, 0) : total;
      for (const category of overall.seen) {
        const [share, usual] = [within.count[category] / total, overall.count[category] / all];
        max = Math.max(max, ratio(share, usual));
        comparisons++;
        if (share > 0 || usual * size > 1)
          shifts.push(shiftOf(share * size, size, usual, within.count[category], ratio));
      }
    }
  }
  shifts.sort((a, b) => a.ratio - b.ratio);
  const whole = shifts.reduce((sum, shift) => sum + shift.weight, 0);
  const quantile = (q: number): number => {
    let covered = 0;
    return shifts.find((shift) => (covered += shift.weight) >= q * whole)?.ratio ?? 1;
  };
  // A quantile alone would overlook a strong effect in a small group, which is just what Γ must cover.
  const beyondChance = shifts.findLast(({ evidence }) => evidence > Math.log(comparisons / FALSE_SHIFT))?.ratio ?? 1;
  const q90 = quantile(0.9);
  return { yardstick: Math.max(q90, beyondChance), median: quantile(0.5), q90, q99: quantile(0.99), max };
}

function rowWeights({ weight, episodeStart, step }: Episodes): Float64Array | undefined {
  if (!weight) return undefined;
  const ofRow = new Float64Array(step.length);
  weight.forEach((own, episode) => ofRow.fill(own, episodeStart[episode], episodeStart[episode + 1]));
  return ofRow;
}

interface Shift {
  readonly ratio: number;
  /** The weight of the rows that it moves. */
  readonly weight: number;
  /** Chance alone gives so large a shift with probability at most e to minus this (Chernoff's bound). */
  readonly evidence: number;
}

function shiftOf(count: number, size: number, usual: number, weight: number, ratio: typeof oddsRatio): Shift {
  // Where one side is rare, even a large group may never show it. Half a row of it keeps the odds finite.
  const padding = (count === 0 || count === size) && usual < 1 ? 0.5 / Math.min(usual, 1 - usual) : 0;
  const surprise = (seen: number, chance: number): number => (seen > 0 ? seen * Math.log(seen / (size * chance)) : 0);
  return {
    ratio: ratio((count + padding * usual) / (size + padding), usual),
    weight,
    evidence: surprise(count, usual) + surprise(size - count, 1 - usual),
  };
}
