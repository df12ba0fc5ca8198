// No spline follows a column of codes, and no product of two follows all the cells of several columns. Where their levels
// differ, the model takes them as categories.
import { min, sort, sum } from 'd3-array';

import { categoryColumn, type CodedColumn, countsOf } from '../../learners/columns.js';
import { crossed, LEVELS_DIFFER, levelVariance, mayBeCodes, numbered, visitsTo } from '../../learners/levels.js';
import { FEW_LEVELS } from '../../learners/ridge.js';
import { ROWS_PER_TERM } from '../../learners/sieve.js';
import { gathered } from '../../model/sort.js';
import { sumOf, weightedSum } from '../../model/sums.js';
import { MOST_COEFFICIENTS } from './design.js';
import type { Features } from './features.js';
import type { TransitionPool } from './pool.js';
import { SIGNIFICANT } from './score-test.js';
import type { TermSelector } from './selection.js';

/** Below this share of a variance, levels differ only as much as those of a measurement that a spline follows loosely. */
const LEAST_EXPLAINED = 0.005;

export function codesIn(_pool: TransitionPool, { numbers }: Features): CodedColumn[] {
  return wholeNumbers(numbers).filter(({ size }) => size > 3);
}

/** The state, if it has several columns, and as many of the discrete columns crossed as there is room for, or else two. */
export function cellsIn(pool: TransitionPool, features: Features): CodedColumn[] {
  const { state, stateParts = [] } = pool.episodes;
  const discrete = [...features.categories, ...wholeNumbers(features.numbers)].filter(
    ({ size }) => size <= FEW_LEVELS + 1,
  );
  const cells = crossed(discrete, roomIn(pool, features)) ?? crossed(discrete.slice(0, 2), MOST_COEFFICIENTS / 2);
  return [...(stateParts.length > 1 ? [state] : []), ...(cells ? [cells] : [])].map(asCategory);
}

const asCategory = (values: ArrayLike<number>): CodedColumn => categoryColumn(numbered(values).group);

const wholeNumbers = (numbers: Features['numbers']): CodedColumn[] =>
  numbers
    .map((own) => own.values())
    .filter(mayBeCodes)
    .map(asCategory);

/**
 * Levels that plainly differ in both the action and the outcome confound, and are taken whatever their number. A spline
 * through the codes hides much of that, so where there is room a fair sign of either will do.
 */
export function groupingsNeeded(
  candidates: readonly CodedColumn[],
  pool: TransitionPool,
  features: Features,
  selector: TermSelector,
): CodedColumn[] {
  // Logged propensities undo whatever swayed the action.
  if (candidates.length === 0 || pool.episodes.propensity) return [];
  const { examples, outcome, actions } = selector.unexplained();
  const { row: rows, weight } = examples;
  const units = { group: gathered(unitsOf(pool), gathered(pool.episode, rows)), count: pool.episodeWeight.length };
  let room = roomIn(pool, features);
  return sort(candidates, ({ size }) => size).filter(({ codes, size }) => {
    const visits = visitsTo({ group: Int32Array.from(rows, (row) => codes[row]), count: size }, units);
    const evidenceIn = (residual: Float64Array): number => {
      const weighted = residual.map((own, i) => weight[i] * own);
      const { variance, error } = levelVariance(visits, weight, weighted);
      const least = (LEAST_EXPLAINED * weightedSum(residual, weighted)) / sumOf(weight);
      return variance > least ? variance / error : 0;
    };
    const evidence = [evidenceIn(outcome), Math.max(0, ...actions.map(evidenceIn))];
    const isNeeded =
      evidence.every((own) => own ** 2 > SIGNIFICANT) || (size <= room && evidence.some((own) => own > LEVELS_DIFFER));
    if (isNeeded) room -= size;
    return isNeeded;
  });
}

/** How many more levels leave the splines half of what the rarest action's basis may have. */
function roomIn({ episodes: { action, actionCount }, complete }: TransitionPool, { categories }: Features): number {
  const rows = countsOf({ codes: Uint16Array.from(action), size: actionCount }, complete).filter(Boolean);
  return (
    Math.min(min(rows)! / ROWS_PER_TERM, MOST_COEFFICIENTS / rows.length) / 2 - sum(categories, ({ size }) => size)
  );
}

/** Each episode's own number or, if every cluster keeps to one action, its cluster's: clusters then differ by design. */
function unitsOf({ episodes: { cluster, action }, episode, episodeWeight }: TransitionPool): Int32Array {
  const actionOf: number[] = [];
  const isAssigned = cluster && action.every((own, row) => own === (actionOf[cluster[episode[row]]] ??= own));
  return isAssigned ? cluster : Int32Array.from(episodeWeight.keys());
}
