import { indices } from '../model/sort.js';
import { indicesWhere } from '../model/strata.js';
import { sumOf } from '../model/sums.js';
import type { CodedColumn } from './columns.js';
import { designEffect, emptyQuadratic, type Examples, type Loss, noiseOf, type Quadratic } from './examples.js';
import { divide, type Histograms, type Split, Splitter } from './splits.js';

type Tree = number | (Split & { readonly left: Tree; readonly right: Tree });

export interface Boosted {
  /** The start plus the trees, at each example. */
  readonly fitted: Float64Array;
  /** Adds the trees at these rows of the data to `values`, and returns it. */
  addTo(values: Float64Array, rows: Int32Array): Float64Array;
}

const DEPTH = 3;
const RATE = 0.3;
const MOST_TREES = 120;
/** Boosting stops after this many trees in a row that do not help. */
const PATIENCE = 5;
const LEAF_EXAMPLES = 15;
const FEWEST_CHECKS = 30;

/** Boosted trees on what `start` leaves, kept as far as the loss on the check rows improves. */
export function boostTrees(examples: Examples, loss: Loss, start: Float64Array): Boosted {
  const { columns, sources, isCheck } = examples;
  const grown = indicesWhere(start.length, (i) => isCheck[i] === 0);
  const checked = indicesWhere(start.length, (i) => isCheck[i] === 1);
  const trees: Tree[] = [];
  const best = start.slice();
  let kept = 0;
  if (Math.min(grown.length, checked.length) >= FEWEST_CHECKS && columns.length > 0) {
    const fitted = start.slice();
    const expansion = emptyQuadratic(start.length);
    loss.expand(fitted, expansion);
    const noise = noiseOf(expansion);
    const leastMass = (LEAF_EXAMPLES * sumOf(expansion.hessian)) / start.length;
    // The best of several tries is a little better by luck alone.
    let least = loss.total(fitted, checked) - noise * designEffect(examples.cluster, (i) => expansion.gradient[i]);
    const growth = { splitter: new Splitter(columns), expansion, leastMass, noise };
    const everyExample = indices(start.length);
    while (noise > 0 && trees.length < Math.min(MOST_TREES, kept + PATIENCE + (kept >> 2))) {
      const tree = grow(growth, grown.slice(), DEPTH, growth.splitter.histograms(grown, expansion));
      trees.push(tree);
      addTree(fitted, tree, columns, everyExample);
      loss.expand(fitted, expansion);
      const left = loss.total(fitted, checked);
      if (!(left < least)) continue;
      [least, kept] = [left, trees.length];
      best.set(fitted);
    }
  }
  trees.length = kept;
  return {
    fitted: best,
    addTo(values, rows) {
      for (const tree of trees) addTree(values, tree, sources, rows);
      return values;
    },
  };
}

interface Growth {
  readonly splitter: Splitter;
  readonly expansion: Quadratic;
  readonly leastMass: number;
  readonly noise: number;
}

/** A node with no histograms is a leaf. */
function grow(growth: Growth, rows: Int32Array, depth: number, sums?: Histograms): Tree {
  const { splitter, expansion, leastMass, noise } = growth;
  const split = sums && splitter.best(sums, leastMass, noise);
  if (!split) return leafOf(growth, rows);
  const { column, isLeft } = split;
  const sides = divide(rows, splitter.columns[column], isLeft);
  const parts = depth > 1 ? splitter.parted(sums, sides, expansion) : undefined;
  const left = grow(growth, sides[0], depth - 1, parts?.[0]);
  return { column, isLeft, left, right: grow(growth, sides[1], depth - 1, parts?.[1]) };
}

function leafOf({ expansion: { gradient, hessian }, leastMass, noise }: Growth, rows: Int32Array): number {
  let total = 0;
  let mass = leastMass;
  for (let i = 0; i < rows.length; i++) {
    total += gradient[rows[i]];
    mass += hessian[rows[i]];
  }
  // A leaf that chance could explain is shrunk further, so that a tree's one real find is not lost among them.
  return (RATE * total * total * total) / (mass * (total * total + 2 * noise * mass));
}

function addTree(values: Float64Array, tree: Tree, columns: readonly CodedColumn[], rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    let node = tree;
    while (typeof node !== 'number') node = node.isLeft[columns[node.column].codes[rows[i]]] ? node.left : node.right;
    values[i] += node;
  }
}
