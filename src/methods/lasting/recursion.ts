// The backward pass over a plan's steps, and the nodes that each step uses.
import { bisectLeft } from 'd3-array';

import { END_SLOT, type ValuedOutcome, STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { imaginedOutcome, worstEnding } from '../tables/extremes.js';
import { limitsOn } from '../tables/problem.js';
import { type Laws, meanReturns, nodeRounding, startMean } from './laws.js';
import type { Plan } from './plan/plan.js';
import { greatestReturn, leastReturn } from './plan/rewards.js';
import { sortedDistinct } from './plan/spacing.js';
import { backUpLaws, type StepInput } from './step.js';
import { magnification, type Strengths, tiltAt } from './tilt.js';

/** A change in a chance that is lost in rounding. */
const UNNOTICED = 1e-15;

export interface BackedUp {
  readonly input: StepInput;
  readonly laws: Laws;
}

/** From the last step to the first, or on from `after`. */
export function* stepsBack(plan: Plan, strengths: Strengths, after?: BackedUp): Generator<BackedUp> {
  let laws = after?.laws ?? lastLaws(plan);
  for (let step = (after?.input.step ?? plan.selections.length) - 1; step >= 0; step--) {
    const input = inputAt(plan, strengths, step, laws);
    laws = backUpLaws(input);
    yield { input, laws };
  }
}

export function firstLaws(plan: Plan, strengths: Strengths): Laws {
  let laws!: Laws;
  for ({ laws } of stepsBack(plan, strengths));
  return laws;
}

/** The bound under a plan, with the rewards negated for an upper bound. */
export function plannedValue(plan: Plan, strengths: Strengths): number {
  return startMean(plan.model, firstLaws(plan, strengths));
}

/** A point mass at the plan's tail. */
export function lastLaws({ model, tail }: Plan): Laws {
  const slots = model.stateCount + STATE_OFFSET;
  return { nodes: Float64Array.of(tail), slots, cdf: new Float64Array(2 * slots).fill(1, slots), lowest: 0 };
}

export function inputAt(plan: Plan, strengths: Strengths, step: number, later: Laws): StepInput {
  const { sign, discount, model } = plan;
  const table = plan.tables[step];
  const limits = limitsOn(plan.selections[step].chosen.table, strengths);
  const worst = plan.meetsNoData ? worstSeen(table, sign, meanReturns(later, discount)).value : undefined;
  const imagined = plan.imagined && {
    ...plan.imagined,
    outcome: imaginedOutcome(model, table, sign, meanReturns(later, discount)),
  };
  return {
    step,
    selection: plan.selections[step],
    groups: plan.groups[step],
    later,
    discount,
    tilt: tiltAt(limits, step),
    worst,
    imagined,
    candidates: nodesAt(plan, step, later, worst, imagined?.outcome),
    floor: Math.min(worstEnding(model, table, sign), leastReturn(table, sign, discount * later.nodes[0])),
    negligible: UNNOTICED / magnification(limits, step),
  };
}

/** The step's atoms themselves, or the part of its grid that spans them. */
function nodesAt(plan: Plan, step: number, later: Laws, worst?: number, imagined?: ValuedOutcome): Float64Array {
  const { sign, discount } = plan;
  const following = later.nodes.subarray(later.lowest);
  const [first, last] = [following[0], following[following.length - 1]];
  const grid = plan.grid?.[step];
  const from = grid ? Float64Array.of(first, last) : following;
  const atoms: number[] = [];
  for (const { endings, shifts } of plan.groups[step]) {
    for (const { reward } of endings) atoms.push(reward);
    for (const { reward } of shifts) for (const node of from) atoms.push(reward + discount * node);
  }
  if (imagined)
    for (const node of imagined.slot === END_SLOT ? [0] : from) atoms.push(imagined.reward + discount * node);
  if (worst !== undefined && (grid || plan.keepsWorst)) atoms.push(worst);
  else if (worst !== undefined) {
    // It is split between its neighbours, so it needs one on each side.
    const table = plan.tables[step];
    if (atoms.every((atom) => atom > worst)) atoms.push(leastReturn(table, sign, discount * first));
    if (atoms.every((atom) => atom < worst)) atoms.push(greatestReturn(table, sign, discount * last));
  }
  const sorted = sortedDistinct(Float64Array.from(atoms));
  if (grid) return spanning(grid, sorted[0], sorted[sorted.length - 1]);
  return sortedDistinct(sorted, Math.max(nodeRounding(sorted), discount * nodeRounding(following)));
}

/** The nodes from the last at or below `least` to the first at or above `greatest`. Clipping an atom would not be safe. */
function spanning(grid: Float64Array, least: number, greatest: number): Float64Array {
  const rounding = nodeRounding(grid);
  const low = bisectLeft(grid, least + rounding, 0, grid.length) - 1;
  const high = bisectLeft(grid, greatest - rounding, Math.max(0, low), grid.length);
  const inside = grid.subarray(Math.max(0, low), high + 1);
  const outside = [...(low < 0 ? [least] : []), ...(high < grid.length ? [] : [greatest])];
  return outside.length === 0 ? inside : sortedDistinct(Float64Array.of(...inside, ...outside));
}
