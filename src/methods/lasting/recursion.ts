// The backward pass over a plan's steps, and the nodes that each step uses.
import { bisectLeft } from 'd3-array';

import type { Model } from '../../model/table.js';
import { STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { imaginedOutcome, worstEnding } from '../tables/extremes.js';
import { END_SLOT, type Laws, means, pointMass, roundingOf } from './laws.js';
import type { Plan } from './plan.js';
import { greatestReturn, leastReturn } from './rewards.js';
import { distinct } from './spacing.js';
import { backUp, type StepInput } from './step.js';
import { type Strengths, tiltAt } from './tilt.js';

const ROUNDING = 1e-15;

export function lastLaws({ model, tail }: Plan): Laws {
  return pointMass(tail, model.stateCount + STATE_OFFSET);
}

export interface BackedUp {
  readonly step: number;
  readonly input: StepInput;
  readonly laws: Laws;
}

/** Each step before `end`, from the last to the first. `later` are the laws at `end`. */
export function* stepsBack(
  plan: Plan,
  strengths: Strengths,
  end = plan.stages.length,
  later = lastLaws(plan),
): Generator<BackedUp> {
  for (let step = end - 1, laws = later; step >= 0; step--) {
    const input = inputAt(plan, strengths, step, laws);
    laws = backUp(input, nodesAt(plan, step, input));
    yield { step, input, laws };
  }
}

export function firstLaws(plan: Plan, strengths: Strengths): Laws {
  let laws!: Laws;
  for ({ laws } of stepsBack(plan, strengths));
  return laws;
}

/** The mean return from the start, with the rewards negated for an upper bound. */
export function startMean({ start }: Model, laws: Laws): number {
  const mean = means(laws);
  let value = 0;
  for (let state = 0; state < start.length; state++) value += start[state] * mean[state + STATE_OFFSET];
  return value;
}

export function inputAt(plan: Plan, strengths: Strengths, step: number, later: Laws): StepInput {
  const { sign, discount, model } = plan;
  const table = plan.tables[step];
  const confoundedEarlier = Math.min(step, strengths.confoundedSteps ?? Infinity);
  return {
    stage: plan.stages[step],
    later,
    discount,
    tilt: tiltAt(strengths, step),
    worst: plan.meetsNoData ? worstSeen(table, sign, means(later, discount)).value : undefined,
    floor: Math.min(worstEnding(model, table, sign), leastReturn(table, sign, discount * later.nodes[0])),
    negligible: ROUNDING / tiltAt(strengths, 0).b ** confoundedEarlier,
    imagined: plan.imagined && {
      ...plan.imagined,
      outcome: imaginedOutcome(model, table, sign, means(later, discount)),
    },
  };
}

/** Nodes that span every atom of a step. */
export function nodesAt(plan: Plan, step: number, input: StepInput): Float64Array {
  const { stage, later, discount, worst } = input;
  const following = later.nodes.subarray(later.lowest);
  const [first, last] = [following[0], following[following.length - 1]];
  const grid = plan.grid?.[step];
  const from = grid ? [first, last] : following;
  const atoms: number[] = [];
  for (const { shifts } of stage.parts) {
    for (const { reward, ends, slots } of shifts) {
      if (ends) atoms.push(reward);
      for (let node = 0; slots.length > 0 && node < from.length; node++) atoms.push(reward + discount * from[node]);
    }
  }
  if (input.imagined) {
    const { reward, slot } = input.imagined.outcome;
    for (const node of slot === END_SLOT ? [0] : from) atoms.push(reward + discount * node);
  }
  if (worst !== undefined && (grid || plan.keepsWorst)) atoms.push(worst);
  else if (worst !== undefined) {
    const table = plan.tables[step];
    if (atoms.every((atom) => atom > worst)) atoms.push(leastReturn(table, plan.sign, discount * first));
    if (atoms.every((atom) => atom < worst)) atoms.push(greatestReturn(table, plan.sign, discount * last));
  }
  const sorted = distinct(Float64Array.from(atoms), 0);
  if (!grid) return distinct(sorted, Math.max(roundingOf(sorted), discount * roundingOf(following)));
  return spanning(grid, sorted[0], sorted[sorted.length - 1]);
}

/** The nodes from the last at or below `least` to the first at or above `greatest`. Clipping an atom would not be safe. */
function spanning(grid: Float64Array, least: number, greatest: number): Float64Array {
  const rounding = roundingOf(grid);
  const low = bisectLeft(grid, least + rounding, 0, grid.length) - 1;
  const high = bisectLeft(grid, greatest - rounding, Math.max(0, low), grid.length);
  const inside = grid.subarray(Math.max(0, low), high + 1);
  if (low >= 0 && high < grid.length) return inside;
  return distinct(
    Float64Array.of(...inside, ...(low < 0 ? [least] : []), ...(high < grid.length ? [] : [greatest])),
    0,
  );
}
