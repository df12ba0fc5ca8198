import type { Objective } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import type { Model, OutcomeTable } from '../../model/table.js';

/** `robust-mdp` is s-rectangular and `robust-mdp-per-action` (s,a)-rectangular; both have a two-valued `u`. */
export type BackupName = 'fqe' | 'confounded-fqe' | 'any-confounder' | 'robust-mdp' | 'robust-mdp-per-action';

export interface Confounding {
  /** By default `any-confounder`. */
  readonly method?: BackupName;
  /** Γ: the hidden factor moves the odds of an action by at most this factor. */
  readonly gamma: number;
  /** Δ: the same for the odds of an outcome. By default ∞. */
  readonly delta?: number;
  /** The robust MDPs' prior probability of one level. By default 0.5. */
  readonly p?: number;
  /** Only this many decisions are confounded, from the first. By default all. */
  readonly confoundedSteps?: number;
  /** The s-rectangular search in a state stops within this share of the state's loss. By default 1e-9. */
  readonly tolerance?: number;
  /** It also stops after this many splits, and still gives a valid bound. */
  readonly maxSplits?: number;
}

export const NO_CONFOUNDING: Confounding = { method: 'fqe', gamma: 1 };

/** Fills in the defaults, and the Γ or Δ that a method fixes. */
export function completed(confounding: Confounding): Required<Confounding> {
  const { method = 'any-confounder', gamma, delta = Infinity, p = 0.5, confoundedSteps = Infinity } = confounding;
  const { tolerance = 1e-9, maxSplits = 200 } = confounding;
  return {
    method,
    gamma: method === 'fqe' ? 1 : gamma,
    delta: method === 'confounded-fqe' ? Infinity : delta,
    p,
    confoundedSteps,
    tolerance,
    maxSplits,
  };
}

export type ConfoundingLimits = Pick<Confounding, 'gamma' | 'delta' | 'confoundedSteps'>;

/** Whether the hidden factor can bias this step's decision. */
export function isConfounded(limits: ConfoundingLimits, step: number): boolean {
  return limits.gamma > 1 && limits.delta !== 1 && confoundedBefore(limits, step + 1) > step;
}

/** How many of the decisions before this step the hidden factor reaches. */
export function confoundedBefore({ confoundedSteps = Infinity }: Partial<ConfoundingLimits>, step: number): number {
  return Math.min(step, confoundedSteps);
}

/** The limits on the rows of one table. */
export function limitsOn<Limits extends ConfoundingLimits>({ gammaPower = 1 }: OutcomeTable, limits: Limits): Limits {
  return gammaPower === 1 ? limits : { ...limits, gamma: limits.gamma ** gammaPower };
}

/** The step from which neither the table, the policy nor the confounding changes. */
export function steadyStep(
  { first }: Model,
  { rules }: Policy,
  { horizon }: Objective,
  limits: Partial<ConfoundingLimits>,
): number {
  const confounded = confoundedBefore(limits, horizon);
  return Math.max(first ? 1 : 0, rules.length - 1, confounded < horizon ? confounded : 0);
}
