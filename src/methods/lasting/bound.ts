import { opposite, type Side, signOf } from '../../model/objective.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Bound, Query, Question } from '../method.js';
import { bound } from '../tables/bounds.js';
import { STATE_OFFSET } from '../tables/branches.js';
import type { Inspect } from '../tables/drivers.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { choosePlan } from './choice.js';
import { type Exponential, exponentialBound } from './exponential.js';
import { type Laws, means } from './laws.js';
import { type Plan, worstTail } from './plan.js';
import { firstLaws, startMean, stepsBack } from './recursion.js';
import { LEAST_CHANCE } from './step.js';
import { NO_TILT, tiltAt } from './tilt.js';

/** A coarse grid's gap is this many times its estimated error. */
const GAP_MARGIN = 3;
/** A grid of more steps is always set against the exponential bound. Starting to at some Γ could make the bound jump. */
const LONG_GRID = 150;
/** What the steps left out may cost, as a share of their worst return, before it calls for a closer look. */
const SMALL_TAIL = 1e-6;

/** With nothing confounded both hidden factors give FQE. They also agree on one decision with no limit on Δ. */
export function isFresh(model: Model, question: Omit<Question, 'policy'>): boolean {
  return (
    tiltAt(question, 0) === NO_TILT ||
    (question.delta === Infinity && effectiveHorizon(model, question.objective) === 1)
  );
}

/** The same, or the policy is current practice. */
export function equalsFresh(model: Model, question: Question): boolean {
  return (
    isFresh(model, question) ||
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
  { readonly laws: Laws; readonly exponential?: undefined } | { readonly exponential: Exponential }
);

/** `known` are the first step's laws, if the caller has them already. */
export function solve(model: Model, query: Query, known?: Laws): Solution {
  const sign = signOf(query.side);
  const { plan, coarse } = choosePlan(model, query);
  const loose = (value: number): Bound => {
    // The exact bound lies outside the fresh one, which limits how much too wide any value can be.
    const fresh = freshBound(model, query);
    const certain = sign * fresh.value + (fresh.gap ?? 0) - value;
    const likely = coarse && coarse.error < 1 ? GAP_MARGIN * coarse.error * (coarse.nominal - value) : Infinity;
    return { value: sign * value + 0, gap: Math.max(0, Math.min(certain, likely)) };
  };
  if (!plan) {
    const exponential = exponentialBound(model, query);
    return { bound: loose(exponential.value), exponential };
  }
  const laws = known ?? firstLaws(plan, query);
  const value = startMean(model, laws);
  const steps = plan.stages.length;
  const gap = gapOfTail(plan, query, value);
  // Over many steps the floor under small chances can be magnified into view, and so can the steps left out.
  const meetsFloor = plan.grid
    ? steps > LONG_GRID
    : tiltAt(query, 0).b ** Math.min(steps, query.confoundedSteps ?? Infinity) > 1e-20 / LEAST_CHANCE &&
      laws.nodes.length > 3;
  if (coarse || meetsFloor || gap > SMALL_TAIL * Math.max(Math.abs(plan.tail), Math.abs(value))) {
    const exponential = exponentialBound(model, query);
    if (exponential.value > value) return { bound: loose(exponential.value), exponential };
  }
  return { bound: coarse ? loose(value) : { value: sign * value + 0, gap }, laws };
}

/** How much it cost to give the steps that were left out their worst return. */
function gapOfTail(plan: Plan, query: Query, value: number): number {
  const { model, stages, discount, tail } = plan;
  const best = -worstTail(model, query, opposite(query.side), stages.length);
  const most = discount ** stages.length * (best - tail);
  if (most <= SMALL_TAIL * (best - tail)) return most + 0;
  // They were left out because episodes have all but ended, which the worst case may delay. So try a tail of the best.
  return Math.max(0, startMean(model, firstLaws({ ...plan, tail: best }, query)) - value);
}

/** The bounds for an episode that starts in each state, or NaN where the log has no decision to start with. */
export function lastingByState(model: Model, question: Question): Record<Side, Float64Array> {
  const { stateStart } = model.tables[0];
  const valuesOf = (side: Side): Float64Array => {
    const solution = solve(model, { ...question, side });
    return (solution.exponential ? solution.exponential.values : means(solution.laws))
      .slice(STATE_OFFSET)
      .map((value, state) => (stateStart[state] < stateStart[state + 1] ? signOf(side) * value + 0 : NaN));
  };
  return { lower: valuesOf('lower'), upper: valuesOf('upper') };
}

/** Shows the means of each step's laws, over a horizon that is short enough to have a plan. */
export const inspectLasting: Inspect = (
  model,
  policy,
  objective,
  { gamma, delta = Infinity, confoundedSteps },
  side,
  see,
) => {
  const query = { policy, objective, gamma, delta, confoundedSteps, side };
  const plan = choosePlan(model, query).plan!;
  let first!: Laws;
  for (const { step, input, laws } of stepsBack(plan, query)) {
    const at = { step, future: means(input.later, plan.discount), values: means((first = laws)) };
    see(at, { current: input.stage, sign: plan.sign });
  }
  return { value: plan.sign * startMean(model, first) };
};
