import { isDeepStrictEqual } from 'node:util';

import type { DecisionRule } from '../../model/policy.js';

/** A rule for each step, asking `ruleFrom` only at step 0 and at `changes`. Equal neighbours are one object. */
export function stepwiseRules(changes: Iterable<number>, ruleFrom: (step: number) => DecisionRule): DecisionRule[] {
  const rules: DecisionRule[] = [];
  for (const step of [...new Set([0, ...changes])].sort((a, b) => a - b)) {
    const rule = ruleFrom(step);
    const last = rules.at(-1);
    if (last && isDeepStrictEqual(rule, last)) continue;
    while (last && rules.length < step) rules.push(last);
    rules.push(rule);
  }
  return rules;
}
