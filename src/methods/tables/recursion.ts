import { END } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { Objective, Sign } from '../../model/objective.js';
import { branchesOf, CENSORED_SLOT, STATE_OFFSET, worstSeen } from './branches.js';
import type { Bound } from '../method.js';

/** A long horizon is stepped through until the values at its start are known to this share of the largest. */
const TOLERANCE = 1e-12;
/** Fewer steps than this are not worth skipping. */
const FEW_STEPS = 16;

export interface Step {
  readonly step: number;
  /** The discounted value of each slot one step on. */
  readonly future: Float64Array;
  /** Zeroed, to be filled with each state's value at `state + STATE_OFFSET`. */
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

/** The number of steps to back up, which a per-step model limits. */
export function effectiveHorizon(model: Model, { horizon, discount }: Objective): number {
  if (model.time === 'per-step' && horizon > model.tables.length) {
    if (model.tables.at(-1)!.next.every((next) => next === END)) return model.tables.length;
    throw new InputError(
      `Each step has its own table and the log has ${model.tables.length}, so it says nothing of a longer horizon.`,
    );
  }
  if (horizon === Infinity && discount >= 1) {
    throw new InputError('An endless horizon needs a discount below 1.');
  }
  return horizon;
}

/** A resample can leave a late step with no outcomes at all. The nearest earlier step with some speaks for it. */
export function tableWithOutcomes(model: Model, step: number): OutcomeTable {
  while (step > 0 && tableAt(model, step).next.length === 0) step--;
  return tableAt(model, step);
}

/** The backward recursion from V = 0 that every bound shares. `see` is shown each step just after its backup. */
export function recurse(
  model: Model,
  objective: Objective,
  sign: Sign,
  stepper: Stepper,
  see?: (step: Step) => void,
): Bound {
  const recursion = new Recursion(model, objective, sign, stepper, see);
  const steadyFrom = model.time === 'pooled' ? stepper.steadyFrom : Infinity;
  let step = effectiveHorizon(model, objective);
  if (step - steadyFrom > FEW_STEPS) {
    recursion.backUpSteady(steadyFrom, step - steadyFrom);
    step = steadyFrom;
  }
  while (step-- > 0) recursion.backUp(step);
  let value = 0;
  for (let state = 0; state < model.stateCount; state++)
    value += model.start[state] * recursion.values[state + STATE_OFFSET];
  return { value: sign * value + 0, gap: recursion.gap };
}

class Recursion {
  values: Float64Array;
  gap = 0;
  private later: Float64Array;
  private readonly future: Float64Array;
  private readonly alwaysHasData: boolean;

  constructor(
    private readonly model: Model,
    private readonly objective: Objective,
    private readonly sign: Sign,
    private readonly stepper: Stepper,
    private readonly see?: (step: Step) => void,
  ) {
    this.values = new Float64Array(model.stateCount + STATE_OFFSET);
    this.later = new Float64Array(model.stateCount + STATE_OFFSET);
    this.future = new Float64Array(model.stateCount + STATE_OFFSET);
    this.alwaysHasData = model.time === 'pooled' && stepper.steadyFrom === 0 && !stepper.scope(0).meetsNoData;
  }

  backUp(step: number): void {
    const { future, later: values, values: later } = this;
    const { discount } = this.objective;
    for (let slot = 0; slot < future.length; slot++) {
      future[slot] = discount * later[slot];
      values[slot] = 0;
    }
    const worst = this.alwaysHasData ? 0 : worstSeen(tableWithOutcomes(this.model, step), this.sign, future).value;
    values[CENSORED_SLOT] = worst;
    this.gap = discount * this.gap + this.stepper.backUp({ step, future, values, worst });
    this.see?.({ step, future, values, worst });
    this.values = values;
    this.later = later;
  }

  /**
   * Backs up `count` steady steps, down to `first`. The least and greatest change in one step bracket the change in every
   * later one (MacQueen, 1966), so once the chain has mixed the rest can be added up at once, on the safe side.
   */
  backUpSteady(first: number, count: number): void {
    const { discount } = this.objective;
    const { states, meetsNoData } = this.stepper.scope(first);
    const slots = Array.from(states, (state) => state + STATE_OFFSET);
    if (meetsNoData) slots.push(CENSORED_SLOT);
    const canEnd = branchesOf(this.model.tables[0]).hasEnding;
    const isEndless = count === Infinity;
    const stepLimit = isEndless
      ? Math.min(LIMITS.horizon, Math.log(TOLERANCE * (1 - discount)) / Math.log(discount))
      : count;
    for (let done = 1; ; done++) {
      const earlierGap = this.gap;
      this.backUp(isEndless ? first : first + count - done);
      if (done === count) return;
      const { values, later } = this;
      let least = canEnd ? 0 : Infinity;
      let greatest = -least;
      let size = 0;
      for (const slot of slots) {
        least = Math.min(least, values[slot] - later[slot]);
        greatest = Math.max(greatest, values[slot] - later[slot]);
        size = Math.max(size, Math.abs(values[slot]));
      }
      const tail =
        discount === 1 ? count - done : (-discount * Math.expm1((count - done) * Math.log(discount))) / (1 - discount);
      const width = tail * (greatest - least);
      // A search that stops early leaves noise that no number of steps would remove.
      const noise = tail * Math.max(0, this.gap - discount * earlierGap);
      if (width > TOLERANCE * (size + tail * Math.abs(least)) + 2 * noise && done < stepLimit) continue;
      for (const slot of slots) values[slot] += tail * least;
      this.gap += width + noise;
      return;
    }
  }
}
