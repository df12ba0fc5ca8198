import { signOf } from '../../model/objective.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Bound, Query, Question } from '../method.js';
import { bound } from '../tables/bounds.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { type Exponential, exponentialBound } from './exponential.js';
import type { Laws } from './laws.js';
import { choosePlan, worstTail } from './plan.js';
import { firstLaws, type Plan, startMean } from './recursion.js';
import { LEAST_CHANCE } from './step.js';
import { NO_TILT, tiltAt } from './tilt.js';

/** With nothing confounded both hidden factors give FQE. They also agree on one decision with no limit on Δ. */
export function equalsFresh(model: Model, question: Question): boolean {
  return (
    tiltAt(question, 0) === NO_TILT ||
    (question.delta === Infinity && effectiveHorizon(model, question.objective) === 1) ||
    question.policy.rules.every(({ action }) => action.every((taken) => taken === AS_LOGGED))
  );
}

export function lastingBound(model: Model, query: Query): Bound {
  return equalsFresh(model, query) ? freshBound(model, query) : solve(model, query).bound;
}

function freshBound(model: Model, query: Query): Bound {
  return bound(model, query.policy, query.objective, query, query.side);
}

/** A bound, and what gave it: the first step's laws under a plan, or else the exponential bound. */
export type Solution = { readonly bound: Bound } & (
  { readonly plan: Plan; readonly laws: Laws; readonly exponential?: undefined } | { readonly exponential: Exponential }
);

export function solve(model: Model, query: Query, backward: (plan: Plan, query: Query) => Laws = firstLaws): Solution {
  const sign = signOf(query.side);
  // The exact bound lies outside the fresh one, which limits how much too wide any value can be.
  const loose = (value: number): Bound => {
    const fresh = freshBound(model, query);
    return { value: sign * value + 0, gap: Math.max(0, sign * fresh.value + (fresh.gap ?? 0) - value) };
  };
  const { plan, isCoarse } = choosePlan(model, query);
  if (!plan) {
    const exponential = exponentialBound(model, query);
    return { bound: loose(exponential.value), exponential };
  }
  const laws = backward(plan, query);
  const value = startMean(model, laws);
  const steps = plan.stages.length;
  // Past this, the floor under small chances can be magnified into view.
  const meetsFloor = tiltAt(query, 0).b ** Math.min(steps, query.confoundedSteps ?? Infinity) > 1e-20 / LEAST_CHANCE;
  if (isCoarse || (meetsFloor && laws.nodes.length > 3 && query.gamma < Infinity)) {
    const exponential = exponentialBound(model, query);
    if (exponential.value > value) return { bound: loose(exponential.value), exponential };
  }
  if (isCoarse) return { bound: loose(value), plan, laws };
  return { bound: { value: sign * value + 0, gap: gapOfTail(plan, query, value) }, plan, laws };
}

/** How much it cost to give the steps that were left out their worst return. */
function gapOfTail(plan: Plan, query: Query, value: number): number {
  const { model, stages, discount, tail } = plan;
  const best = -worstTail(model, { ...query, side: query.side === 'lower' ? 'upper' : 'lower' }, stages.length);
  const most = discount ** stages.length * (best - tail);
  if (most <= 1e-6 * (best - tail)) return most;
  // They were left out because episodes have all but ended, which the worst case may delay. So try a tail of the best.
  const grid = plan.grid?.map((nodes) => Float64Array.of(...nodes, Math.abs(nodes.at(-1)!) + best - tail));
  return Math.max(0, startMean(model, firstLaws({ ...plan, tail: best, grid }, query)) - value);
}
