// Over several steps a choice's score depends on the later ones, so the search is repeated with the rule's own.
import { leadByChance, leadOf } from '../../learners/policy-tree/simplify.js';
import type { PolicyTree, ScoredRows } from '../../learners/policy-tree/tree.js';
import type { LaterSteps, ScoresAt } from '../../methods/rules/scorer.js';
import type { Policy } from '../../model/policy.js';

/** A tree, and the scores that it is best for. */
export interface Found {
  readonly tree: PolicyTree;
  readonly data: ScoredRows;
  readonly scoresAt: ScoresAt;
}

interface Search {
  readonly searched: (scoresAt: ScoresAt) => Promise<Found>;
  readonly worstCase: (found: Found) => Promise<number>;
  readonly policyOf: (found: Found) => Policy;
}

const MOST_ROUNDS = 3;
/** A further round's rule is weighed only if it leads the last by this many standard errors. */
const ROUND_LEAD = 1;

/** `byReturn` stands only if the logged returns show an effect that the fitted values have missed. */
export async function overSteps(
  later: LaterSteps,
  byReturn: Found,
  { searched, worstCase, policyOf }: Search,
): Promise<Found> {
  let best = await searched(later.asLogged);
  if (leadOf(byReturn.tree, best.tree, byReturn.data) > leadByChance(byReturn.data)) return byReturn;
  for (let round = 0; best.tree !== 0 && round < MOST_ROUNDS; round++) {
    const next = await searched(await later.under(policyOf(best)));
    if (leadOf(next.tree, best.tree, next.data) <= ROUND_LEAD || (await worstCase(next)) <= (await worstCase(best)))
      break;
    best = next;
  }
  return best;
}
