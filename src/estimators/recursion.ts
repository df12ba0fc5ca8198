import { CENSORED, END } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { type Model, tableAt } from '../model/table.js';
import type { Objective, Sign } from './problem.js';
import { runsOf, SLOT, worstOutcome } from './runs.js';

/** An endless horizon is iterated until the values are known to this share of the largest of them. */
export const ENDLESS_TOLERANCE = 1e-11;

export interface Step {
  readonly step: number;
  /** The discounted value of each slot one step on. */
  readonly future: Float64Array;
  /** Zeroed, to be filled with each state's value at `state + SLOT`. */
  readonly values: Float64Array;
  /** The value of having no data. */
  readonly worst: number;
}

/** What the recursion asks of an estimator. */
export interface Stepper {
  /** From this step on, every step is the same function of `future`. */
  readonly steadyFrom: number;
  /** The states that `backUp` values at a step, and whether it depends on the value of having no data. */
  scope(step: number): { readonly states: Int32Array; readonly meetsNoData: boolean };
  /** Returns how far below the exact step its values may lie. */
  backUp(step: Step): number;
}

export interface Bound {
  readonly value: number;
  /** The exact bound is at most this much tighter: 0 unless a search or an iteration stopped short. */
  readonly gap: number;
}

/** The number of steps to back up, which a per-step model limits. */
export function effectiveHorizon(model: Model, { horizon, discount }: Objective): number {
  if (model.time === 'per-step' && horizon > model.tables.length) {
    if (model.tables.at(-1)!.next.every((next) => next === END)) return model.tables.length;
    throw new InputError(
      `Each step has its own table and the log has ${model.tables.length}, so it says nothing of a longer horizon. ` +
        `Use --horizon ${model.tables.length} or less, or --time pooled if all steps are alike.`,
    );
  }
  if (horizon === Infinity && discount >= 1) {
    throw new InputError('An endless horizon needs a discount below 1. Give --discount, or a finite --horizon.');
  }
  return horizon;
}

/** The backward recursion from V = 0 that every bound shares. */
export function recurse(model: Model, objective: Objective, sign: Sign, stepper: Stepper): Bound {
  const recursion = new Recursion(model, objective, sign, stepper);
  const steadyFrom = model.time === 'pooled' ? stepper.steadyFrom : Infinity;
  let step = effectiveHorizon(model, objective);
  if (step === Infinity) recursion.converge((step = steadyFrom));
  while (step-- > 0) {
    const changed = recursion.backUp(step);
    // At a fixed point the remaining steady steps would only repeat this one.
    if (!changed && recursion.gap === 0) step = Math.min(step, steadyFrom);
  }
  let value = 0;
  for (let state = 0; state < model.stateCount; state++) value += model.start[state] * recursion.values[state + SLOT];
  return { value: sign * value + 0, gap: recursion.gap };
}

class Recursion {
  values: Float64Array;
  gap = 0;
  private later: Float64Array;
  private readonly future: Float64Array;
  private readonly mayEnd: boolean;

  constructor(
    private readonly model: Model,
    private readonly objective: Objective,
    private readonly sign: Sign,
    private readonly stepper: Stepper,
  ) {
    this.values = new Float64Array(model.stateCount + SLOT);
    this.later = new Float64Array(model.stateCount + SLOT);
    this.future = new Float64Array(model.stateCount + SLOT);
    this.mayEnd = objective.resampled !== undefined && model.time === 'pooled' && !runsOf(model.tables[0]).hasEnding;
  }

  /** Moves one step earlier, and says whether any value changed. */
  backUp(step: number): boolean {
    const { future, later: values, values: later } = this;
    const { discount } = this.objective;
    for (let slot = 0; slot < future.length; slot++) {
      future[slot] = discount * later[slot];
      values[slot] = 0;
    }
    const worst = this.worst(step);
    values[CENSORED + SLOT] = worst;
    this.gap = discount * this.gap + this.stepper.backUp({ step, future, values, worst });
    this.values = values;
    this.later = later;
    for (let slot = 0; slot < values.length; slot++) if (values[slot] !== later[slot]) return true;
    return false;
  }

  /**
   * Iterates a steady step to its fixed point. The least and greatest change in one iteration bracket that point
   * (MacQueen, 1966), which closes much sooner than the discount alone would on a chain that mixes.
   */
  converge(step: number): void {
    const { discount } = this.objective;
    const { states, meetsNoData } = this.stepper.scope(step);
    const slots = Array.from(states, (state) => state + SLOT);
    if (meetsNoData) slots.push(CENSORED + SLOT);
    const canEnd = this.mayEnd || runsOf(this.model.tables[0]).hasEnding;
    const tail = discount / (1 - discount);
    const iterationLimit = Math.log(ENDLESS_TOLERANCE * (1 - discount)) / Math.log(discount);
    for (let iteration = 0; ; iteration++) {
      this.gap = 0;
      this.backUp(step);
      let least = canEnd ? 0 : Infinity;
      let greatest = -least;
      let size = 0;
      for (const slot of slots) {
        least = Math.min(least, this.values[slot] - this.later[slot]);
        greatest = Math.max(greatest, this.values[slot] - this.later[slot]);
        size = Math.max(size, Math.abs(this.values[slot]));
      }
      const width = tail * (greatest - least);
      const searchGap = this.gap / (1 - discount);
      const scale = size + tail * Math.abs(least);
      if (width > ENDLESS_TOLERANCE * scale + 2 * searchGap && iteration < iterationLimit) continue;
      for (const slot of slots) this.values[slot] += tail * least;
      this.gap = width + searchGap;
      return;
    }
  }

  private worst(step: number): number {
    // A resample can leave a late step with no rows at all; the nearest step with some speaks for it.
    while (tableAt(this.model, step).action.length === 0) step--;
    return worstOutcome(tableAt(this.model, step), this.sign, this.future, this.mayEnd);
  }
}
