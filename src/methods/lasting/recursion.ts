// The backward pass over a plan's steps, and the nodes that each step uses.
import type { Sign } from '../../model/objective.js';
import { lowerBound } from '../../model/search.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import { branchesOf, STATE_OFFSET, worstOutcome } from '../tables/branches.js';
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

/** The laws at the first step. */
export function firstLaws(plan: Plan, strengths: Strengths): Laws {
  let laws = lastLaws(plan);
  for (let step = plan.stages.length - 1; step >= 0; step--) laws = lawsAt(plan, strengths, step, laws);
  return laws;
}

export function lawsAt(plan: Plan, strengths: Strengths, step: number, later: Laws): Laws {
  const input = inputAt(plan, strengths, step, later);
  return backUp(input, nodesAt(plan, step, input));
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
  const mayEnd = model.time === 'pooled' && !branchesOf(table).hasEnding;
  const confoundedEarlier = Math.min(step, strengths.confoundedSteps ?? Infinity);
  return {
    stage: plan.stages[step],
    later,
    discount,
    tilt: tiltAt(strengths, step),
    worst: plan.meetsNoData ? worstOutcome(table, sign, means(later, discount)) : undefined,
    floor: leastReturn(table, sign, Math.min(mayEnd ? 0 : Infinity, discount * later.nodes[0])),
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
  const low = lowerBound(grid, sorted[0], 0, grid.length - 1);
  const high = lowerBound(grid, sorted[sorted.length - 1], low, grid.length - 1);
  return grid.subarray(low > 0 && grid[low] > sorted[0] ? low - 1 : low, high + 1);
}
