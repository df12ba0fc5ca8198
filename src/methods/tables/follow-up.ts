import { chanceOf, type DecisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import { CENSORED_SLOT, STATE_OFFSET } from './branches.js';
import { occupancies } from './occupancy.js';

/** The chance that an episode under the policy meets no data because recording stopped, and not for an untried action. */
export function lostToFollowUp(model: Model, policy: Policy, steps: number, minCount: number): number {
  let lost = 0;
  for (const { step, present } of occupancies(model, policy, steps, minCount)) {
    const [table, rule] = [tableAt(model, step), ruleAt(policy, step)];
    lost += present[CENSORED_SLOT];
    for (let state = 0; state < model.stateCount; state++) {
      const chance = present[state + STATE_OFFSET];
      if (chance > 0) lost += chance * unrecordedShare(table, rule, state);
    }
  }
  return lost;
}

/** 1 if nothing was ever logged in the state, and otherwise the chance of an action whose outcomes were all lost. */
function unrecordedShare(table: OutcomeTable, rule: DecisionRule, state: number): number {
  const [first, end] = [table.stateStart[state], table.stateStart[state + 1]];
  if (first === end) return 1;
  let share = 0;
  for (let pair = first; pair < end; pair++) {
    if (table.count[pair] > 0) continue;
    for (let own = first; own < end; own++)
      share += table.propensity[own] * chanceOf(rule, state, table.action[own], table.action[pair]);
  }
  return share;
}
