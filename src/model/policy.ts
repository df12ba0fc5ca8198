import { perObject } from './memo.js';

/** In place of an action: do whatever current practice does. */
export const AS_LOGGED = -1;

/** What a policy does at one step. State `x` owns the entries from `stateStart[x]` up to `stateStart[x + 1]`. */
export interface DecisionRule {
  readonly stateStart: Int32Array;
  /** An action or `AS_LOGGED`, at most once in a state. */
  readonly action: Int32Array;
  readonly probability: Float64Array;
}

/** A rule for each step from 0. The last rule also serves every later step. */
export interface Policy {
  readonly rules: readonly DecisionRule[];
  /** For a policy that reads more than the state: the index of each row of its log in the rules, in place of a state. */
  readonly keyOfRow?: Int32Array;
}

export interface NamedPolicy extends Policy {
  readonly name: string;
  readonly oneOff?: OneOff;
}

/** A column of actions that fits the log's actions as well when it is moved by one. */
export interface OneOff {
  /** What the log's actions count from, 0 or 1. The column may count from the other. */
  readonly first: number;
  /** The action that it never chooses. */
  readonly unused: number;
  /** The column's name, as an expression spells it. */
  readonly column: string;
}

export type Choice = readonly [action: number, probability: number];

/** A state given no choices, as one that is never acted in may be, counts as having no data. */
export function decisionRule(stateCount: number, choicesIn: (state: number) => Iterable<Choice>): DecisionRule {
  const stateStart = new Int32Array(stateCount + 1);
  const actions: number[] = [];
  const probabilities: number[] = [];
  for (let state = 0; state < stateCount; state++) {
    for (const [action, probability] of choicesIn(state)) {
      if (probability === 0) continue;
      actions.push(action);
      probabilities.push(probability);
    }
    stateStart[state + 1] = actions.length;
  }
  return { stateStart, action: Int32Array.from(actions), probability: Float64Array.from(probabilities) };
}

/** The policy that takes action `a` in state `x` with probability `probabilities[x][a]` at every step. */
export function stationaryPolicy(probabilities: readonly (readonly number[])[]): Policy {
  return { rules: [decisionRule(probabilities.length, (state) => probabilities[state].entries())] };
}

export function currentPractice(stateCount: number): Policy {
  return { rules: [decisionRule(stateCount, () => [[AS_LOGGED, 1]])] };
}

export function ruleAt({ rules }: Policy, step: number): DecisionRule {
  return rules[Math.min(step, rules.length - 1)];
}

export const isCurrentPractice = perObject(({ rules }: Policy): boolean =>
  rules.every(
    ({ action, stateStart }) => action.length === stateStart.length - 1 && action.every((own) => own === AS_LOGGED),
  ),
);

export function choicesAt({ stateStart, action, probability }: DecisionRule, state: number): Choice[] {
  const choices: Choice[] = [];
  for (let at = stateStart[state]; at < stateStart[state + 1]; at++) choices.push([action[at], probability[at]]);
  return choices;
}

/** A rule for each step, asking `ruleFrom` only at step 0 and at `changes`. Equal neighbours are one object. */
export function stepwiseRules(changes: Iterable<number>, ruleFrom: (step: number) => DecisionRule): DecisionRule[] {
  const rules: DecisionRule[] = [];
  for (const step of [...new Set([0, ...changes])].sort((a, b) => a - b)) {
    const rule = ruleFrom(step);
    const last = rules.at(-1);
    if (last && isSameRule(rule, last)) continue;
    while (last && rules.length < step) rules.push(last);
    rules.push(rule);
  }
  return rules;
}

function isSameRule(a: DecisionRule, b: DecisionRule): boolean {
  return (['stateStart', 'action', 'probability'] as const).every(
    (part) => a[part].length === b[part].length && a[part].every((value, at) => value === b[part][at]),
  );
}
