// From scores to the simplest tree that earns all that can really be earned.
import { greatest, range, sum } from 'd3-array';

import { coarsened } from './chains.js';
import { type Budget, isWithin, recut } from './cuts.js';
import { bestTree } from './search.js';
import { leadByChance, leadOf, pruned, rounded } from './simplify.js';
import { conditionCount, type PolicyTree, type ScoredRows, totalScore } from './tree.js';

export interface PricedBudget extends Budget {
  /** The costs on the scored rows, laid out as their scores are. */
  readonly ownCosts: Float64Array;
}

/** A search takes (columns · cuts)^depth · choices steps. It has fewer cuts where that would pass this many. */
const MOST_STEPS = 1e7;
const FEWEST_CUTS = 4;
const BISECTIONS = 8;
const MOST_DOUBLINGS = 30;

/** A budget must allow some choice to be made everywhere. */
export function learnTree(data: ScoredRows, depth: number, budget?: PricedBudget): PolicyTree {
  const leaves = range(data.choices).filter((choice) => isWithin(choice, budget));
  let best = pruned(
    greatest(leaves, (choice) => totalScore(choice, data))!,
    data,
    budget,
  );
  for (let own = 1; own <= depth; own++) {
    const found = budget ? aroundBudget(data, own, budget) : [searchFor(data, own, MOST_STEPS)(data.scores)];
    const fitted = found.map((tree) => recut(tree, data, budget)).filter((tree) => isWithin(tree, budget));
    const tree = pruned(greatest(fitted, (tree) => totalScore(tree, data)) ?? best, data, budget);
    const added = conditionCount(tree) - conditionCount(best);
    if (leadOf(tree, best, data) > (added > 0 ? leadByChance(data, added) : 0)) best = tree;
  }
  return rounded(best, data, budget);
}

/** The exact search on as many cuts as `steps` allow, for any scores of these rows. */
function searchFor(data: ScoredRows, depth: number, steps: number): (scores: Float64Array) => PolicyTree {
  const cuts = Math.max(FEWEST_CUTS, Math.floor((steps / data.choices) ** (1 / depth) / data.columns.length));
  const coarse = data.columns.map((column) => coarsened(column, cuts));
  const columns = coarse.map(({ column }) => column);
  const fine = (tree: PolicyTree): PolicyTree => {
    if (typeof tree === 'number') return tree;
    const { column, holds, yes, no } = tree;
    return { column, holds: coarse[column].codeOf.map((code) => holds[code]), yes: fine(yes), no: fine(no) };
  };
  return (scores) => fine(bestTree({ ...data, columns, scores }, depth));
}

/** A budget is a price on each unit of cost. These are the best trees just above and below the price that meets it. */
function aroundBudget(data: ScoredRows, depth: number, budget: PricedBudget): PolicyTree[] {
  const { scores } = data;
  const search = searchFor(data, depth, MOST_STEPS / BISECTIONS);
  const trees = [search(scores)];
  if (isWithin(trees[0], budget)) return trees;
  let [low, high] = [0, Infinity];
  let price = sum(scores, Math.abs) / sum(budget.ownCosts) || 1;
  for (let bisections = 0, turn = 0; bisections < BISECTIONS && turn < MOST_DOUBLINGS; turn++) {
    const tree = search(scores.map((score, at) => score - price * budget.ownCosts[at]));
    if (isWithin(tree, budget)) [high, trees[1]] = [price, tree];
    else [low, trees[0]] = [price, tree];
    if (high < Infinity) bisections++;
    price = high < Infinity ? (low + high) / 2 : 2 * price;
  }
  return trees;
}
