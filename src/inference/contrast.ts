import type { Episodes } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import type { Objective } from '../model/objective.js';
import { AS_LOGGED, choicesAt, decisionRule, isCurrentPractice, type Policy } from '../model/policy.js';
import { indices } from '../model/sort.js';

const known = perObject((_policy: Policy) => new WeakMap<Policy, readonly [Policy, Policy]>());

/**
 * Two policies with the same difference in value as these, to be bounded in their place. In a single decision whatever
 * they do alike cancels, so both may act as logged there, which no hidden factor biases. Over several steps it does not
 * cancel: they reach the same state with different chances.
 */
export function whereTheyDiffer(
  policy: Policy,
  baseline: Policy,
  { horizon }: Objective,
  episodes?: Episodes,
): readonly [Policy, Policy] {
  if (horizon > 1 || isCurrentPractice(baseline)) return [policy, baseline];
  if (!known(policy).has(baseline)) {
    known(policy).set(baseline, [unshared(policy, baseline, episodes), unshared(baseline, policy, episodes)]);
  }
  return known(policy).get(baseline)!;
}

function unshared(policy: Policy, other: Policy, episodes?: Episodes): Policy {
  const byRow = (policy.keyOfRow ?? other.keyOfRow) && episodes;
  const choices = ({ rules, keyOfRow }: Policy, key: number): Map<number, number> =>
    new Map(choicesAt(rules[0], byRow ? (keyOfRow ?? byRow.state)[key] : key));
  const keyCount = byRow ? byRow.state.length : policy.rules[0].stateStart.length - 1;
  const rule = decisionRule(keyCount, (key) => {
    const own = choices(policy, key);
    for (const [action, chance] of choices(other, key)) {
      const shared = Math.min(chance, own.get(action) ?? 0);
      own.set(action, (own.get(action) ?? 0) - shared);
      own.set(AS_LOGGED, (own.get(AS_LOGGED) ?? 0) + shared);
    }
    return own;
  });
  return { rules: [rule], keyOfRow: byRow && indices(keyCount) };
}
