// A policy as a function of a row, and the one step that applies it to a log.
import type { Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { Numbering } from '../../model/numbering.js';
import {
  type Choice,
  decisionRule,
  type OneOff,
  ownActionRule,
  type Policy,
  stepwiseRules,
} from '../../model/policy.js';
import type { AssembledLog } from '../episodes/assemble.js';
import type { LogLabels } from '../episodes/labels.js';
import { RowError } from '../values/value.js';

/** What is known at one decision. Where only the state and step are, `row` is −1. */
export interface Situation {
  state: number;
  step: number;
  /** The action that would have been taken. */
  loggedAction: number;
  row: number;
  /** The values of each of the log's covariates, by row. */
  readonly covariates: readonly Float64Array[];
}

/** It sorts situations into cases, such as the clauses of a rule, and makes the same choices throughout a case. */
export interface PolicyFunction {
  /** Whether it needs more than the state and the step. Tables can follow only a policy that does not. */
  readonly readsRow: boolean;
  /** If it does not, the steps at which its choices may change. */
  readonly stepChanges?: readonly number[];
  /** Whether it needs the action that would have been taken. It is then asked about each, and not only the logged one. */
  readonly readsAction?: boolean;
  /** From 0, or `NO_CASE` in a state where it has nothing to say. */
  caseOf(situation: Situation): number;
  choicesIn(policyCase: number): readonly Choice[];
  /** Sentences for the user, about how it was understood. */
  readonly notes?: readonly string[];
  readonly oneOff?: OneOff;
  /** The labels that the user spelt out in it, which outputs may therefore show however rare they are. */
  readonly named?: { readonly states: readonly string[]; readonly actions: readonly string[] };
}

export const NO_CASE = -1;

/** A table, which has only labels, or a log, or some of a log's episodes. */
export type PolicyTarget = Pick<AssembledLog, 'labels'> & Partial<Pick<AssembledLog, 'episodes' | 'error'>>;

/** What the function does in each state, or on each row, in the form that methods take. */
export function tabulatePolicy(policy: PolicyFunction, target: PolicyTarget): Policy {
  if (!policy.readsRow) return byState(policy, target.labels);
  const keyOfRow = new Int32Array(target.episodes!.state.length);
  if (policy.readsAction) return byRowAndAction(policy, target, keyOfRow);
  let cases = 0;
  forEachRow(target, (situation) => {
    cases = Math.max(cases, 1 + (keyOfRow[situation.row] = policy.caseOf(situation)));
  });
  return { rules: [decisionRule(cases, (key) => policy.choicesIn(key))], keyOfRow };
}

/** Rows share a key if they fall in the same case whatever their own action. */
function byRowAndAction(policy: PolicyFunction, target: PolicyTarget, keyOfRow: Int32Array): Policy {
  const { length } = target.labels.actions;
  const numbering = new Numbering(length);
  const cases: number[][] = [];
  forEachRow(target, (situation) => {
    for (let own = 0; own < length; own++) {
      situation.loggedAction = own;
      numbering.key[own] = policy.caseOf(situation);
    }
    cases[(keyOfRow[situation.row] = numbering.numberOfKey())] ??= [...numbering.key];
  });
  return { rules: [ownActionRule(cases.length, length, (key, own) => policy.choicesIn(cases[key][own]))], keyOfRow };
}

/** One object serves every row. A `RowError` is blamed on the row's line. */
export function forEachRow({ episodes, error }: PolicyTarget, visit: (situation: Situation) => void): void {
  const { state, step, action, covariates = [] } = episodes as Episodes;
  const situation = { state: 0, step: 0, loggedAction: 0, row: 0, covariates: covariates.map(({ values }) => values) };
  try {
    for (let row = 0; row < state.length; row++) {
      situation.row = row;
      situation.state = state[row];
      situation.step = step[row];
      situation.loggedAction = action[row];
      visit(situation);
    }
  } catch (fault) {
    if (!(fault instanceof RowError)) throw fault;
    throw error?.(fault.message, situation.row) ?? new InputError(fault.message);
  }
}

function byState(policy: PolicyFunction, { states, actions }: LogLabels): Policy {
  const choicesAt = (state: number, step: number, loggedAction = -1): readonly Choice[] => {
    const found = policy.caseOf({ state, step, loggedAction, row: -1, covariates: [] });
    return found === NO_CASE ? [] : policy.choicesIn(found);
  };
  return {
    rules: stepwiseRules(policy.stepChanges ?? [], (step) =>
      policy.readsAction
        ? ownActionRule(states.length, actions.length, (state, own) => choicesAt(state, step, own))
        : decisionRule(states.length, (state) => choicesAt(state, step)),
    ),
  };
}
