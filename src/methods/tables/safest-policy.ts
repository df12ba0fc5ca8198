import { PolicyStepper, rowValuer } from './policy-stepper.js';
import { type Objective, ROUNDING, type Side, signOf } from '../../model/objective.js';
import { type ConfoundingLimits, NO_CONFOUNDING, steadyStep } from './problem.js';
import { recurse, type Step } from './recursion.js';
import { STATE_OFFSET } from './branches.js';
import { everyChoice, type Rows, type Selection } from './selection.js';
import { AS_LOGGED, currentPractice, type DecisionRule, type Policy } from '../../model/policy.js';
import { indices } from '../../model/sort.js';
import type { Model } from '../../model/table.js';
import { perObject } from '../../model/memo.js';
import { largestSize } from '../../model/sums.js';

/**
 * The policy with the greatest any-confounder lower bound, or the least upper one. "As logged" is one of its choices
 * and is not confounded, so the policy leaves current practice only where the gain survives the worst case.
 */
export function safestPolicy(
  model: Model,
  objective: Objective,
  limits: ConfoundingLimits,
  side: Side = 'lower',
): { policy: Policy; value: number } {
  const sign = signOf(side);
  // Current practice takes every pair with data, so it reaches every state that any choice can.
  const asLogged = currentPractice(model.stateCount);
  const practice = new PolicyStepper(model, asLogged, objective, NO_CONFOUNDING, sign);
  const choicesIn = perObject((selection: Selection) => everyChoice(selection, objective.minCount));
  const valueChoices = rowValuer({ ...limits, method: 'any-confounder' }, sign);
  const stateStart = indices(model.stateCount + 1);
  const probability = new Float64Array(model.stateCount).fill(1);
  const rules: DecisionRule[] = [];
  let latest: DecisionRule | undefined;

  const backUp = (at: Step): number => {
    const { step, values } = at;
    practice.backUp(at);
    const { rows, q } = valueChoices(choicesIn(practice.scope(step)), at);
    const action = greedyActions(rows, q, values.subarray(STATE_OFFSET));
    if (!latest?.action.every((same, state) => same === action[state])) latest = { stateStart, action, probability };
    rules[step] = latest;
    return 0;
  };
  const steadyFrom = steadyStep(model, asLogged, objective, limits);
  const scope = (step: number): Selection => practice.scope(step);
  const { value } = recurse(model, objective, sign, { steadyFrom, scope, backUp });

  // Steady steps that the recursion skipped repeat the next one.
  for (let step = rules.length - 2; step >= 0; step--) rules[step] ??= rules[step + 1];
  while (rules.length > 1 && rules.at(-1) === rules.at(-2)) rules.pop();
  return { policy: { rules }, value };
}

/**
 * In each state, the action of the row with the greatest `q`, unless "as logged" is as good but for rounding. `best`
 * holds each state's value as logged, and is raised to that of its action.
 */
export function greedyActions({ table, pair, state }: Rows, q: Float64Array, best: Float64Array): Int32Array {
  const tie = ROUNDING * largestSize(q);
  const action = new Int32Array(best.length).fill(AS_LOGGED);
  for (let row = 0; row < q.length; row++) {
    if (q[row] <= best[state[row]] + tie) continue;
    best[state[row]] = q[row];
    action[state[row]] = table.action[pair[row]];
  }
  return action;
}
