// A search fits noise too. What a tree cannot show to be real gain is given up, for a tree that is easier to read.
import { greatest, range, sort, sum } from 'd3-array';

import { designEffect } from '../examples.js';
import { type Budget, isWithin, movesOf, recut } from './cuts.js';
import {
  conditionCount,
  type PolicyTree,
  rowCountOf,
  scoreAt,
  type ScoredRows,
  subtreesOf,
  totalScore,
} from './tree.js';

/** A gain is real once it reaches this many standard errors. */
const REAL_LEAD = 2;
/** Rounder cuts may cost this share of the tree's gain over the default, in all. */
const ROUNDING_SHARE = 0.02;

/** By how many standard errors one tree's total passes another's. */
export function leadOf(tree: PolicyTree, other: PolicyTree, data: ScoredRows): number {
  const differences = new Float64Array(rowCountOf(data));
  let [total, squares] = [0, 0];
  for (let row = 0; row < differences.length; row++) {
    const own = (differences[row] = scoreAt(tree, data, row) - scoreAt(other, data, row));
    total += own;
    squares += own * own;
  }
  const variance = Math.max(0, squares - (total * total) / differences.length);
  return total && total / Math.sqrt(variance * designEffect(data.cluster, (row) => differences[row]));
}

/**
 * The lead that some further conditions need: about the greatest that chance gives among those tried, √(2·ln of their
 * number). Neighbouring cuts agree, so a number counts for only the logarithm of its own.
 */
export function leadByChance({ columns }: ScoredRows, conditions = 1): number {
  const tried = sum(columns, ({ size, roundness }) => (roundness ? Math.log2(size) : size));
  return Math.max(REAL_LEAD, Math.sqrt(2 * conditions * Math.log(tried)) || 0);
}

/** Drops conditions, and puts leaves back to the default, for as long as that costs nothing real. */
export function pruned(tree: PolicyTree, data: ScoredRows, budget?: Budget): PolicyTree {
  const isAsGood = (own: PolicyTree): boolean =>
    leadOf(tree, own, data) < leadByChance(data, conditionCount(tree) - conditionCount(own));
  // Under a budget, a simpler tree may fit only once its other cuts have moved.
  const fitted = (own: PolicyTree): PolicyTree => (budget ? recut(own, data, budget) : own);
  const simpler = subtreesOf(tree).flatMap(({ node, replaced }) => {
    const parts =
      typeof node === 'number' ? (node === 0 ? [] : [0]) : [...new Set([node.yes, node.no, ...range(data.choices)])];
    return parts.map((part) => fitted(replaced(part))).filter((own) => isWithin(own, budget) && isAsGood(own));
  });
  const best = greatest(simpler, (own) => totalScore(own, data));
  return best === undefined ? tree : pruned(recut(best, data, budget), data, budget);
}

/** Moves each cut to the roundest place that costs nothing real. */
export function rounded(tree: PolicyTree, data: ScoredRows, budget?: Budget): PolicyTree {
  const best = totalScore(tree, data);
  const least = best - ROUNDING_SHARE * Math.abs(best - totalScore(0, data));
  return subtreesOf(tree).reduce((before: PolicyTree, _, index) => {
    const cheap = movesOf(before, index, data, budget).filter(({ total, excess }) => total >= least && excess === 0);
    const inOrder = sort(cheap, (a, b) => b.roundness - a.roundness || b.total - a.total);
    return inOrder.find((move) => leadOf(before, move.tree, data) < REAL_LEAD)?.tree ?? before;
  }, tree);
}
