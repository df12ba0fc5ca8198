// Moves a tree's cuts, one at a time, with the rest of it held still.
import { greatest, range, sum } from 'd3-array';

import {
  type Branch,
  choiceAt,
  type PolicyTree,
  rowCountOf,
  type ScoredRows,
  type Subtree,
  subtreesOf,
  totalScore,
} from './tree.js';

/** A tree may have a total cost of at most `limit`. */
export interface Budget {
  /** On any rows with the same columns. */
  readonly costs: ScoredRows;
  readonly limit: number;
}

export function isWithin(tree: PolicyTree, budget?: Budget): boolean {
  return !budget || totalScore(tree, budget.costs) <= budget.limit;
}

/** The whole tree with one cut somewhere. */
export interface Move {
  readonly tree: PolicyTree;
  readonly total: number;
  readonly roundness: number;
  /** How far its cost passes the budget, or 0. */
  readonly excess: number;
}

/** Every place for the cut of the `index`th subtree. There is none unless that compares a number with a cut. */
export function movesOf(tree: PolicyTree, index: number, data: ScoredRows, budget?: Budget): Move[] {
  const subtree = subtreesOf(tree)[index];
  const { node, replaced } = subtree;
  if (typeof node === 'number') return [];
  const { size, roundness } = data.columns[node.column];
  const [blank, low, high] = [node.holds[0], node.holds[1], node.holds[size - 1]];
  if (!roundness || low === high) return [];
  const [totalOf, costOf] = [totalsBy(subtree, data), budget && totalsBy(subtree, budget.costs)];
  return range(2, size).map((cut) => {
    const holds = node.holds.map((_, code) => (code === 0 ? blank : code < cut ? low : high));
    const excess = costOf ? Math.max(0, costOf(holds) - budget!.limit) : 0;
    return { tree: replaced({ ...node, holds }), total: totalOf(holds), roundness: roundness[cut], excess };
  });
}

/** The whole tree's total, as a function of the codes that meet one of its conditions. */
function totalsBy({ node, replaced }: Subtree, data: ScoredRows): (holds: Uint8Array) => number {
  const { yes, no, column } = node as Branch;
  const { columns, choices, scores } = data;
  const { codes, size } = columns[column];
  const [ifNot, ifSo] = [no, yes].map((side) => {
    const [tree, totals] = [replaced(side), new Float64Array(size)];
    for (let row = 0, rows = rowCountOf(data); row < rows; row++)
      totals[codes[row]] += scores[row * choices + choiceAt(tree, columns, row)];
    return totals;
  });
  return (holds) => sum(holds, (isMet, code) => (isMet ? ifSo : ifNot)[code]);
}

const SWEEPS = 2;

/** The same conditions at their best cuts: those within the budget or, failing that, nearest to it. */
export function recut(tree: PolicyTree, data: ScoredRows, budget?: Budget): PolicyTree {
  const { length } = subtreesOf(tree);
  for (let turn = 0; turn < SWEEPS * length; turn++) {
    const moves = movesOf(tree, turn % length, data, budget);
    tree = greatest(moves, (a, b) => b.excess - a.excess || a.total - b.total)?.tree ?? tree;
  }
  return tree;
}
