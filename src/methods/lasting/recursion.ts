// The backward pass over a plan's steps, and the nodes that each step uses.
import { bisectLeft } from 'd3-array';

import type { Sign } from '../../model/objective.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import { STATE_OFFSET, worstOutcome } from '../tables/branches.js';
import { worstEnding } from '../tables/extremes.js';
import { type Laws, means, pointMass, roundingOf } from './laws.js';
import { rewardsOf } from './rewards.js';
import { distinct } from './spacing.js';
import type { Stage } from './stage.js';
import { backUp, type StepInput } from './step.js';
import { type Strengths, tiltAt } from './tilt.js';

/** How one side of a policy's bound is computed. Nothing in it depends on Γ or Δ, so the bound is continuous in both. */
export interface Plan {
  readonly model: Model;
  readonly sign: Sign;
  readonly discount: number;
  readonly stages: readonly Stage[];
  /** The most levels that a table's rewards are put on. */
  readonly mostLevels: number;
  /** At each step, the table whose worst outcome stands in for no data. */
  readonly tables: readonly OutcomeTable[];
  readonly meetsNoData: boolean;
  /** The return after the last stage: 0, or the worst possible if the horizon goes on. */
  readonly tail: number;
  /** Each step's nodes. Without them the nodes are the returns themselves. */
  readonly grid?: readonly Float64Array[];
  /** Whether the value of having no data is a node too, or is split between its neighbours. */
  readonly keepsWorst?: boolean;
}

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
    worst: plan.meetsNoData ? worstOutcome(table, sign, means(later, discount)) : undefined,
    floor: Math.min(worstEnding(model, table, sign), leastReturn(table, sign, discount * later.nodes[0])),
    negligible: ROUNDING / tiltAt(strengths, 0).b ** confoundedEarlier,
  };
}

/** The least signed return that a table's rewards allow, if those that do not end the episode are followed by `later`. */
export function leastReturn(table: OutcomeTable, sign: Sign, later: number): number {
  const { ending, goingOn } = rewardsOf(table);
  const end = sign > 0 ? 0 : 1;
  return Math.min(sign * ending[end], sign * goingOn[end] + later);
}

export function greatestReturn(table: OutcomeTable, sign: Sign, later: number): number {
  return -leastReturn(table, -sign as Sign, -later);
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
