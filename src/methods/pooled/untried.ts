// Where the log says nothing of an action.
import { sum } from 'd3-array';

import { type CodedColumn, countsOf } from '../../learners/columns.js';
import { findPositivityViolations } from '../../learners/positivity.js';
import { remembered } from '../../model/memo.js';
import { indices } from '../../model/sort.js';
import { indicatorOf, indicesWhere } from '../../model/strata.js';
import { RIDGE } from './fitted-q.js';
import { clustersAt, type TransitionPool } from './pool.js';

/** Half of the leverage at which the whole model has no data. */
const MOST_BRIDGED = 0.5;

/**
 * 1 where the log all but never takes an action. A cluster may agree throughout, as a site's habit makes it, or step by step,
 * as a shared shock does. Neither must explain a region, unless it is levels too large for the others to bridge.
 */
export function untriedRows(pool: TransitionPool, columns: readonly CodedColumn[], action: number): Uint8Array {
  const { step, action: taken } = pool.episodes;
  const took = indicatorOf(taken, action);
  const cluster = clustersAt(pool, indices(step.length));
  let untried = findPositivityViolations(columns, took, cluster);
  if (!cluster) return untried;
  if (untried.includes(1)) {
    const known = new Map<number, number>();
    const atStep = cluster.map((own, row) => remembered(known, own * pool.steps + step[row], () => known.size));
    untried = findPositivityViolations(columns, took, atStep).map((own, row) => own & untried[row]);
  }
  for (const category of columns.filter(({ centres }) => !centres)) {
    const isVoid = findPositivityViolations([category], took);
    const rows = indicesWhere(took.length, (row) => isVoid[row] > untried[row]);
    const leverage = sum(countsOf(category, rows), (count) => (count / took.length) ** 2) / RIDGE;
    if (leverage > MOST_BRIDGED) for (const row of rows) untried[row] = 1;
  }
  return untried;
}
