// The backward pass, with a record of it for the forward one.
import { perObject } from '../../model/memo.js';
import type { Objective, Sign } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Bound } from '../method.js';
import { STATE_OFFSET } from './branches.js';
import { PolicyStepper } from './policy-stepper.js';
import type { Confounding } from './problem.js';
import { effectiveHorizon, recurse } from './recursion.js';
import type { Selection } from './selection.js';

/** Past this many values, only every second, fourth or eighth of the steps that are alike is recorded, and so on. */
const MOST_RECORDED = 2 ** 23;

/** Steps that share a table, a rule and, but for a constant, the values of what follows. */
export interface Stretch {
  readonly step: number;
  /** It may be infinite. */
  readonly count: number;
  readonly selection: Selection;
  readonly future: Float64Array;
}

/** The imagined row may lead to a state that the policy never reaches, so every state needs a value. */
const startingAnywhere = perObject((model: Model): Model => ({ ...model, start: model.start.map(() => 1) }));

/** A bound, each state's value at the start, and the steps in order. The last two are negated for an upper bound. */
export function recordedBound(
  model: Model,
  policy: Policy,
  objective: Objective,
  confounding: Required<Confounding>,
  sign: Sign,
): { bound: Bound; startValues: Float64Array; stretches: Stretch[] } {
  const stepper = new PolicyStepper(startingAnywhere(model), policy, objective, confounding, sign);
  const { steadyFrom } = stepper;
  const horizon = effectiveHorizon(model, objective);
  const futures = new Map<number, Float64Array>();
  let stride = 1;
  const isKept = (step: number): boolean =>
    step % stride === 0 ||
    model.time !== 'pooled' ||
    step < policy.rules.length ||
    step === confounding.confoundedSteps;
  // The steps that the recursion skipped, once the chain had mixed, all look like the first of them.
  const keepSkipped = (future: Float64Array): void => {
    if (steadyFrom < horizon && !futures.has(steadyFrom)) futures.set(steadyFrom, future);
  };

  let values!: Float64Array;
  const bound = recurse(model, objective, sign, {
    steadyFrom,
    scope: (step) => stepper.scope(step),
    backUp(taken) {
      const { step, future } = taken;
      values = taken.values;
      if (step === steadyFrom - 1) keepSkipped(future.slice());
      if (isKept(step) && (horizon < Infinity || step < steadyFrom)) futures.set(step, future.slice());
      if (futures.size * future.length > MOST_RECORDED && stride < horizon) {
        stride *= 2;
        for (const recorded of futures.keys()) if (!isKept(recorded)) futures.delete(recorded);
      }
      return stepper.backUp(taken);
    },
  });
  keepSkipped(values.map((value) => objective.discount * value));

  const steps = [...futures.keys()].sort((a, b) => a - b);
  const stretches = steps.map((step, index) => ({
    step,
    count: (steps[index + 1] ?? horizon) - step,
    selection: stepper.scope(step),
    future: futures.get(step)!,
  }));
  return { bound, startValues: values.subarray(STATE_OFFSET), stretches };
}
