import { perObject } from './memo.js';

/** In place of an action: do whatever current practice does. */
export const AS_LOGGED = -1;

/** What a policy does at one step. State `x` owns the entries from `stateStart[x]` up to `stateStart[x + 1]`. */
export interface DecisionRule {
  readonly stateStart: Int32Array;
  /** An action or `AS_LOGGED`, at most once in a state. */
  readonly action: Int32Array;
  readonly probability: Float64Array;
  /**
   * Set, to the number of actions, if it reads the row's own action: the one that would have been taken. Its entries
   * then belong to `state * ownActions + own`, and keeping that action is always `AS_LOGGED`.
   */
  readonly ownActions?: number;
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

/** A rule that may read the row's own action. If that changes nothing, it is an ordinary rule. */
export function ownActionRule(
  stateCount: number,
  ownActions: number,
  choicesIn: (state: number, own: number) => Iterable<Choice>,
): DecisionRule {
  const spelt = (of: typeof choicesIn): DecisionRule =>
    decisionRule(stateCount * ownActions, (key) =>
      keeping(of(Math.floor(key / ownActions), key % ownActions), key % ownActions),
    );
  const rule = spelt(choicesIn);
  // Keeping an action and choosing it look alike, so each is read from a row that had another.
  const plain = decisionRule(stateCount, (state) => {
    const [first, last] = [0, ownActions - 1].map((own) => choicesAt({ ...rule, ownActions }, state, own));
    return last.some(([action]) => action === 0) ? last : first;
  });
  const isPlain = isSameRule(
    rule,
    spelt((state) => choicesAt(plain, state)),
  );
  return isPlain ? plain : { ...rule, ownActions };
}

/** The same choices for a row whose own action is known: to take that one is to act as logged. */
export function keeping(choices: Iterable<Choice>, own: number): Choice[] {
  const merged = new Map<number, number>();
  for (const [action, probability] of choices) {
    const taken = action === own ? AS_LOGGED : action;
    merged.set(taken, (merged.get(taken) ?? 0) + probability);
  }
  return [...merged];
}

/** Where a rule keeps its choices for a row in this state, with this action of its own. */
export function keyIn({ ownActions }: DecisionRule, state: number, own: number): number {
  return ownActions ? state * ownActions + own : state;
}

/** The chance that a rule takes `wanted` at a row in this state, with this action of its own. */
export function chanceOf(rule: DecisionRule, state: number, own: number, wanted: number): number {
  const { stateStart, action, probability } = rule;
  const key = keyIn(rule, state, own);
  let chance = 0;
  for (let entry = stateStart[key]; entry < stateStart[key + 1]; entry++) {
    if ((action[entry] === AS_LOGGED ? own : action[entry]) === wanted) chance += probability[entry];
  }
  return chance;
}

/** Whether two rules make the same choices in these states, whatever the row's own action. */
export function agreeAt(a: DecisionRule, aState: number, b: DecisionRule, bState: number): boolean {
  const ownActions = a.ownActions ?? b.ownActions;
  if (!ownActions) return sameChoices(choicesAt(a, aState), choicesAt(b, bState));
  for (let own = 0; own < ownActions; own++) {
    if (!sameChoices(keeping(choicesAt(a, aState, own), own), keeping(choicesAt(b, bState, own), own))) return false;
  }
  return true;
}

export function sameChoices(a: readonly Choice[], b: readonly Choice[]): boolean {
  return (
    a.length === b.length && a.every(([action, chance]) => b.some((own) => own[0] === action && own[1] === chance))
  );
}

/** How many states a rule covers. */
export function statesOf({ stateStart, ownActions = 1 }: DecisionRule): number {
  return (stateStart.length - 1) / ownActions;
}

export function readsOwnAction({ rules }: Policy): boolean {
  return rules.some(({ ownActions }) => ownActions !== undefined);
}

/**
 * The power of Γ that limits how rows with one action differ from those with another. With more than two actions, the
 * odds of one may rise as those of the other fall.
 */
export function powerBetween(actionCount: number): number {
  return actionCount > 2 ? 2 : 1;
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

/** `own` matters only to a rule that reads the row's own action. */
export function choicesAt(rule: DecisionRule, state: number, own = 0): Choice[] {
  const { stateStart, action, probability } = rule;
  const key = keyIn(rule, state, own);
  const choices: Choice[] = [];
  for (let at = stateStart[key]; at < stateStart[key + 1]; at++) choices.push([action[at], probability[at]]);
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
