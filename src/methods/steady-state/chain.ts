import type { Model } from '../../model/table.js';
import { branchesOf, CENSORED_SLOT, STATE_OFFSET } from '../tables/branches.js';
import type { Selection } from '../tables/selection.js';

/** The slots that a policy can reach in a pooled model, and whether they hold just one set that it never leaves. */
export function chainOf(model: Model, selection: Selection): { reachable: number[]; hasOneClass: boolean } {
  const { pairStart, slot } = branchesOf(model.tables[0]);
  const noData = CENSORED_SLOT;
  const successors = Array.from({ length: model.stateCount + STATE_OFFSET }, (): number[] => []);
  for (const { pair, state } of [selection.chosen, selection.logged]) {
    pair.forEach((taken, row) => {
      for (let branch = pairStart[taken]; branch < pairStart[taken + 1]; branch++)
        successors[state[row] + STATE_OFFSET].push(slot[branch]);
    });
  }
  // No data may lead to any outcome in the table.
  successors[noData] = [...new Set(slot)];
  selection.states.forEach((state, index) => {
    if (selection.unseen[index] > 0) successors[state + STATE_OFFSET].push(noData);
  });

  const starts = [...model.start.keys()].filter((state) => model.start[state] > 0).map((state) => state + STATE_OFFSET);
  const reachable = [...closure(successors, starts)];
  const predecessors = successors.map((): number[] => []);
  for (const from of reachable) for (const to of successors[from]) predecessors[to].push(from);
  // If some slot can be reached from all, it is the last from which a backward search finds anything new.
  const found = new Set<number>();
  let candidate = reachable[0];
  for (const root of reachable) {
    if (found.has(root)) continue;
    candidate = root;
    closure(predecessors, [root], found);
  }
  return { reachable, hasOneClass: closure(predecessors, [candidate]).size === reachable.length };
}

function closure(edges: readonly number[][], roots: readonly number[], found = new Set<number>()): Set<number> {
  const queue = [...roots];
  for (const root of roots) found.add(root);
  for (const from of queue) {
    for (const to of edges[from]) {
      if (found.has(to)) continue;
      found.add(to);
      queue.push(to);
    }
  }
  return found;
}
