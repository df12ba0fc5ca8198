import type { Unbounded } from '../model/objective.js';
import type { Estimate, Evaluation } from './evaluation.js';

/** What `improve` gives, whatever it learns. */
export interface Improvement {
  /** A policy file that `evaluate` accepts: the candidate if it is certified, and otherwise current practice. */
  readonly policy: string;
  /** In how many states that policy ever departs from current practice. */
  readonly changedStates: number;
  /** The same for the candidate, the policy with the best worst case on the episodes that it was learned on. */
  readonly candidateStates: number;
  /** Whether the candidate's gain survives Γ, Δ and sampling error on the held-out episodes. */
  readonly certified: boolean;
  /** Absent for a table. With no episode held out, the bounds come from those that it was learned on. */
  readonly episodes?: { readonly learnedOn: number; readonly heldOut: number };
  /** Of the candidate, at Γ = 1 and at the Γ asked for. */
  readonly evaluation: Evaluation;
}

/** The result of `improve`. With a `rule`, `policy` is a rule's text, and each leaf counts as one state. */
export interface ImproveResult extends Improvement {
  /** The candidate, certified or not, where a rule was learned. */
  readonly rule?: LearnedRule;
  /** The log's columns that were not adjusted for. */
  readonly unadjusted: readonly string[];
}

export interface LearnedRule {
  /** As a policy is read back. */
  readonly text: string;
  readonly tree: RuleTree;
  /** The columns that it was allowed to read. */
  readonly ruleOn: readonly string[];
  /** The share of the log's decisions at which it may take an action, that at which it does, and current practice's. */
  readonly budget?: {
    readonly action: string;
    readonly limit: number;
    readonly share: number;
    readonly logged: number;
  };
  /** The rule that is learned at each of several Γ. None of the others is certified. Left out if `brief`. */
  readonly retreat?: readonly RuleAtGamma[];
}

export type RuleTree = RuleLeaf | { readonly condition: string; readonly yes: RuleTree; readonly no: RuleTree };

export interface RuleLeaf {
  /** Absent for "as logged". */
  readonly action?: string;
  /** Of the held-out decisions. */
  readonly share: number;
  /** The held-out gain of acting in this leaf alone, at Γ = 1 and at the Γ asked for. Left out if `brief`. */
  readonly gain?: { readonly nominal: Estimate; readonly confounded: Estimate };
}

export interface RuleAtGamma {
  readonly gamma: Unbounded;
  readonly text: string;
  /** The share of the log's decisions that it leaves as logged, and the share at which it takes another action than the log did. */
  readonly asLogged: number;
  readonly changed: number;
}

export function leavesOf(tree: RuleTree): RuleLeaf[] {
  return 'condition' in tree ? [...leavesOf(tree.yes), ...leavesOf(tree.no)] : [tree];
}
