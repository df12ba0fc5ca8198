// A backward pass on states' values, recorded for the forward one, which takes steps that are alike together.
import { LIMITS } from '../../../model/limits.js';
import { signOf } from '../../../model/objective.js';
import type { Model } from '../../../model/table.js';
import type { Bound, Query } from '../../method.js';
import { END_SLOT, STATE_OFFSET } from '../branches.js';
import { effectiveHorizon, recurse, type Stepper } from '../recursion.js';

/** Past this many values, or `mostSteps` steps, the stride at which like steps are recorded doubles. */
const MOST_RECORDED = 2 ** 23;
/** A long stretch is stepped through until the rest of it is known to this share of its total. */
const TOLERANCE = 1e-9;

/** Steps that share a table, a rule and, but for a constant, the values of what follows. */
export interface Stretch {
  readonly step: number;
  /** It may be infinite. */
  readonly count: number;
  readonly future: Float64Array;
}

/** A bound, each state's value at the start, and the steps in order. The last two are negated for an upper bound. */
export function recordStretches(
  model: Model,
  { policy, objective, side }: Pick<Query, 'policy' | 'objective' | 'side'>,
  stepper: Stepper,
  mostSteps = Infinity,
): { bound: Bound; startValues: Float64Array; stretches: Stretch[] } {
  const { steadyFrom } = stepper;
  const horizon = effectiveHorizon(model, objective);
  const futures = new Map<number, Float64Array>();
  let stride = 1;
  const isKept = (step: number): boolean =>
    step % stride === 0 || model.time !== 'pooled' || step < policy.rules.length || step === steadyFrom;
  // The steps that the recursion skipped, once the chain had mixed, all look like the first of them.
  const keepSkipped = (future: Float64Array): void => {
    if (steadyFrom < horizon && !futures.has(steadyFrom)) futures.set(steadyFrom, future);
  };

  let first!: Float64Array;
  const bound = recurse(model, objective, signOf(side), stepper, ({ step, future, values }) => {
    first = values;
    if (step === steadyFrom - 1) keepSkipped(future.slice());
    if (isKept(step) && (horizon < Infinity || step < steadyFrom)) futures.set(step, future.slice());
    if (futures.size > Math.min(mostSteps, MOST_RECORDED / future.length) && stride < horizon) {
      stride *= 2;
      for (const recorded of futures.keys()) if (!isKept(recorded)) futures.delete(recorded);
    }
  });
  keepSkipped(first.map((value) => objective.discount * value));

  const steps = [...futures.keys()].sort((a, b) => a - b);
  const stretches = steps.map((step, index) => ({
    step,
    count: (steps[index + 1] ?? horizon) - step,
    future: futures.get(step)!,
  }));
  return { bound, startValues: first.subarray(STATE_OFFSET), stretches };
}

/** Carries the discounted chance of each slot forward from the start. */
export class StretchWalk {
  private present: Float64Array;

  constructor(
    model: Model,
    private readonly discount: number,
  ) {
    this.present = new Float64Array(model.stateCount + STATE_OFFSET);
    this.present.set(model.start, STATE_OFFSET);
  }

  /**
   * Takes `count` steps, in each of which `advance` adds the next step's chances to `following`. Returns the chances
   * summed over those steps. Once each step only scales the last, the rest is a geometric series.
   */
  take(count: number, advance: (present: Float64Array, following: Float64Array) => void): Float64Array {
    const visits = new Float64Array(this.present.length);
    for (let taken = 1; ; taken++) {
      const last = this.present;
      const next = (this.present = new Float64Array(last.length));
      advance(last, next);
      next[END_SLOT] = 0;
      let [before, after] = [0, 0];
      for (let slot = 0; slot < visits.length; slot++) {
        visits[slot] += last[slot];
        before += last[slot];
        after += next[slot];
      }
      const left = count - taken;
      if (left === 0 || after === 0) return visits;
      const ratio = Math.min(this.discount, after / before);
      const series = ratio < 1 ? -Math.expm1(left * Math.log(ratio)) / (1 - ratio) : left;
      const change = next.reduce((sum, chance, slot) => sum + Math.abs(chance - ratio * last[slot]), 0);
      const isKnown = change * series <= TOLERANCE * (before + after * series) || after * series <= TOLERANCE;
      if (!isKnown && taken < LIMITS.horizon) continue;
      this.present = next.map((chance) => chance * ratio ** left);
      return visits.map((sum, slot) => sum + series * next[slot]);
    }
  }
}
