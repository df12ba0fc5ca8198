// No spline follows a column of codes, and no product of two follows all the cells of several columns. Where their levels
// differ, the model takes them as categories.
import { min, sort, sum } from 'd3-array';

import { categoryColumn, type CodedColumn, countsOf } from '../../learners/columns.js';
import { cellsOf, levelVariance, mayBeCodes, numbered, visitsTo } from '../../learners/levels.js';
import { FEW_LEVELS } from '../../learners/ridge.js';
import { ROWS_PER_TERM } from '../../learners/sieve.js';
import { gathered } from '../../model/sort.js';
import { sumOf, weightedSum } from '../../model/sums.js';
import { type Design, MOST_COEFFICIENTS } from './design.js';
import type { Features } from './features.js';
import type { TransitionPool } from './pool.js';
import { SIGNIFICANT } from './score-test.js';

/** What current practice's model leaves unexplained, for each of its examples. */
export interface Unexplained {
  readonly examples: Design['examples'];
  readonly outcome: Float64Array;
  readonly actions: readonly Float64Array[];
}

/** Below this share of a variance, levels differ only as much as those of a measurement that a spline follows loosely. */
const LEAST_EXPLAINED = 0.005;

export function codesIn(_pool: TransitionPool, { numbers }: Features): CodedColumn[] {
  return wholeNumbers(numbers).filter(({ size }) => size > 3);
}

/** The state, if it has several columns, and as many of the discrete columns crossed as the model has room for. */
export function cellsIn(pool: TransitionPool, features: Features): CodedColumn[] {
  const { state, stateParts = [] } = pool.episodes;
  const discrete = [...features.categories, ...wholeNumbers(features.numbers)].filter(
    ({ size }) => size <= FEW_LEVELS + 1,
  );
  const cells = cellsOf(discrete, roomIn(pool, features));
  return [...(stateParts.length > 1 ? [state] : []), ...(cells ? [cells] : [])].map(asCategory);
}

const asCategory = (values: ArrayLike<number>): CodedColumn => categoryColumn(numbered(values).group);

const wholeNumbers = (numbers: Features['numbers']): CodedColumn[] =>
  numbers
    .map((own) => own.values())
    .filter(mayBeCodes)
    .map(asCategory);

/**
 * Levels that differ in both the action and the outcome confound, and are taken whatever their number. One of the two
 * may be too weak to show, so either will do where there is room.
 */
export function groupingsNeeded(
  candidates: readonly CodedColumn[],
  pool: TransitionPool,
  features: Features,
  { examples, outcome, actions }: Unexplained,
): CodedColumn[] {
  // Logged propensities undo whatever swayed the action.
  if (candidates.length === 0 || pool.episodes.propensity) return [];
  const { row: rows, weight } = examples;
  const units = { group: gathered(unitsOf(pool), gathered(pool.episode, rows)), count: pool.episodeWeight.length };
  let room = roomIn(pool, features);
  return sort(candidates, ({ size }) => size).filter(({ codes, size }) => {
    const visits = visitsTo({ group: Int32Array.from(rows, (row) => codes[row]), count: size }, units);
    const differ = (residual: Float64Array): boolean => {
      const weighted = residual.map((own, i) => weight[i] * own);
      const { variance, error } = levelVariance(visits, weight, weighted);
      const least = (LEAST_EXPLAINED * weightedSum(residual, weighted)) / sumOf(weight);
      return variance > Math.max(Math.sqrt(SIGNIFICANT) * error, least);
    };
    const signs = +differ(outcome) + +actions.some(differ);
    const isNeeded = signs === 2 || (signs === 1 && size <= room);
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
