// A tree that makes a choice for each row, and what it earns. Nothing here knows where the scores come from.

/** A column in a few codes. Code 0 is a blank. */
export interface TreeColumn {
  readonly codes: Uint8Array;
  /** One more than the greatest code. */
  readonly size: number;
  /** Only for numbers, whose codes ascend from 1: how round the cut just below each code is. Greater is rounder. */
  readonly roundness?: readonly number[];
}

/** What each row earns under each choice. Choice 0 is the default, which wins a tie. */
export interface ScoredRows {
  readonly columns: readonly TreeColumn[];
  readonly choices: number;
  /** At `row * choices + choice`, with any weight multiplied in. */
  readonly scores: Float64Array;
  /** Each row's cluster, from 0, where the rows of one are not independent. */
  readonly cluster?: Int32Array;
}

export interface Condition {
  readonly column: number;
  /** 1 for each code that meets it. */
  readonly holds: Uint8Array;
}

export interface Branch extends Condition {
  readonly yes: PolicyTree;
  readonly no: PolicyTree;
}

/** A leaf is its choice. */
export type PolicyTree = number | Branch;

export const rowCountOf = ({ scores, choices }: ScoredRows): number => scores.length / choices;

export function choiceAt(tree: PolicyTree, columns: readonly TreeColumn[], row: number): number {
  while (typeof tree !== 'number') tree = tree.holds[columns[tree.column].codes[row]] ? tree.yes : tree.no;
  return tree;
}

export function scoreAt(tree: PolicyTree, { columns, choices, scores }: ScoredRows, row: number): number {
  return scores[row * choices + choiceAt(tree, columns, row)];
}

export function totalScore(tree: PolicyTree, data: ScoredRows): number {
  let total = 0;
  for (let row = 0, rows = rowCountOf(data); row < rows; row++) total += scoreAt(tree, data, row);
  return total;
}

export function conditionCount(tree: PolicyTree): number {
  return typeof tree === 'number' ? 0 : 1 + conditionCount(tree.yes) + conditionCount(tree.no);
}

/** A part of a tree, and the whole tree with something else in its place. */
export interface Subtree {
  readonly node: PolicyTree;
  readonly replaced: (node: PolicyTree) => PolicyTree;
}

/** From the root down, with each `yes` before its `no`. */
export function subtreesOf(node: PolicyTree, replaced: Subtree['replaced'] = (own) => own): Subtree[] {
  if (typeof node === 'number') return [{ node, replaced }];
  return [
    { node, replaced },
    ...subtreesOf(node.yes, (yes) => replaced({ ...node, yes })),
    ...subtreesOf(node.no, (no) => replaced({ ...node, no })),
  ];
}

/** Each choice's total score for each code of a column, at `code * choices + choice`. */
export function scoresByCode(
  { codes, size }: TreeColumn,
  { choices, scores }: ScoredRows,
  rows: Int32Array,
): Float64Array {
  const totals = new Float64Array(size * choices);
  for (const row of rows) {
    for (let choice = 0; choice < choices; choice++)
      totals[codes[row] * choices + choice] += scores[row * choices + choice];
  }
  return totals;
}
