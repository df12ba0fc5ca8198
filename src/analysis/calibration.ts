import { CENSORED, type Covariate } from '../model/episodes.js';
import { oddsRatio } from '../model/odds.js';
import { gathered } from '../model/sort.js';
import type { IndexedLog } from '../model/tabulate.js';
import { classCount, classesOf } from './classes.js';
import type { Strength } from './evaluation.js';
import { indicesWhere, strata, Tally, type Variable } from './strata.js';

/** The Γ and Δ that an observed covariate would imply if it were hidden. Rows where it is missing are left out. */
export function impliedConfounding(log: IndexedLog, covariate: Covariate): { gamma: Strength; delta: Strength } {
  const { situation, pair, outcome } = classesOf(log);
  const byRow = (classes: Int32Array): Variable => ({
    category: gathered(classes, log.cellOfRow),
    size: classCount(classes),
  });
  const level = { category: covariate.level, size: covariate.levelCount };
  const rows = indicesWhere(covariate.level.length, (row) => covariate.level[row] >= 0);
  const followed = indicesWhere(
    covariate.level.length,
    (row) => covariate.level[row] >= 0 && log.episodes.next[row] !== CENSORED,
  );
  const pairs = byRow(pair);
  return {
    gamma: strength(rows, byRow(situation), level, pairs),
    delta: strength(followed, pairs, level, byRow(outcome)),
  };
}

/**
 * How far knowing `level` moves the odds of `effect` among rows alike in `given`. The quantiles weigh each row's own
 * effect; the maximum also covers effects that a level never showed.
 */
function strength(rows: Int32Array, given: Variable, level: Variable, effect: Variable): Strength {
  const overall = new Tally(effect);
  const within = new Tally(effect);
  const cells: { ratio: number; rows: number }[] = [];
  let max = 1;
  for (const alike of strata(rows, given)) {
    overall.of(alike);
    for (const atLevel of strata(alike, level)) {
      within.of(atLevel);
      if (within.seen.length < overall.seen.length) max = Infinity;
      for (const category of within.seen) {
        const [count, usual] = [within.count[category], overall.count[category] / alike.length];
        max = Math.max(max, oddsRatio(count / atLevel.length, usual));
        // Where the alternative is rare, even a large group may never show it. Half a row of it keeps the odds finite.
        const padding = count === atLevel.length && usual < 1 ? 0.5 / Math.min(usual, 1 - usual) : 0;
        cells.push({ ratio: oddsRatio((count + padding * usual) / (atLevel.length + padding), usual), rows: count });
      }
    }
  }
  cells.sort((a, b) => (a.ratio === b.ratio ? 0 : a.ratio - b.ratio));
  const quantile = (q: number): number => {
    let covered = 0;
    return cells.find((cell) => (covered += cell.rows) >= q * rows.length)?.ratio ?? 1;
  };
  return { median: quantile(0.5), q90: quantile(0.9), q99: quantile(0.99), max };
}
