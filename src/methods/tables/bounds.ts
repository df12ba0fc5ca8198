import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { STATE_OFFSET } from './branches.js';
import { PolicyStepper, type RowValues } from './policy-stepper.js';
import { type Objective, type Range, type Side, signOf } from '../../model/objective.js';
import type { Confounding } from './problem.js';
import type { Bound } from '../method.js';
import { recurse, type Step } from './recursion.js';
import { fromEveryState } from './selection.js';

export interface Bounds extends Range {
  /** The exact bounds lie inside these by at most this much. */
  readonly gap: number;
}

/** The least or the greatest value that a policy can have, given what the log shows and the confounding allowed. */
export function bound(model: Model, policy: Policy, objective: Objective, confounding: Confounding, side: Side): Bound {
  const sign = signOf(side);
  return recurse(model, objective, sign, new PolicyStepper(model, policy, objective, confounding, sign));
}

export function bounds(model: Model, policy: Policy, objective: Objective, confounding: Confounding): Bounds {
  const lower = bound(model, policy, objective, confounding, 'lower');
  const upper = bound(model, policy, objective, confounding, 'upper');
  return { lower: lower.value, upper: upper.value, gap: Math.max(lower.gap ?? 0, upper.gap ?? 0) };
}

/**
 * `bound`, showing each step to `see` just after it is backed up, with the rewards negated for an upper bound. No
 * step of a finite horizon is skipped. An endless one shows its steady step many times over.
 */
export function inspectBound(
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Confounding,
  side: Side,
  see: (step: Step, chosen: RowValues) => void,
): Bound {
  const stepper = new PolicyStepper(model, policy, objective, confounding, signOf(side));
  if (objective.horizon < Infinity) stepper.steadyFrom = Infinity;
  return recurse(model, objective, signOf(side), stepper, (step) => see(step, stepper.chosen));
}

/** The bounds for an episode that starts in each state. */
export function boundsByState(
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Confounding,
): Record<Side, Float64Array> {
  return byStartingState(model, (side) => {
    let first!: Float64Array;
    inspectBound(fromEveryState(model), policy, objective, confounding, side, ({ values }) => (first = values));
    return first;
  });
}

/** Bounds by state, from each side's signed values by slot. NaN where the first step's table has no decision. */
export function byStartingState(model: Model, valuesOf: (side: Side) => Float64Array): Record<Side, Float64Array> {
  const { stateStart } = model.tables[0];
  const boundsOf = (side: Side): Float64Array =>
    valuesOf(side)
      .slice(STATE_OFFSET)
      .map((value, state) => (stateStart[state] < stateStart[state + 1] ? signOf(side) * value + 0 : NaN));
  return { lower: boundsOf('lower'), upper: boundsOf('upper') };
}
