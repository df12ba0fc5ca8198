// The lasting bound: the laws under a plan or, where no plan is good enough, the exponential bound.
import { opposite, type Side, signOf } from '../../model/objective.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import type { Bound, Query, Question } from '../method.js';
import { bound, byStartingState } from '../tables/bounds.js';
import type { Inspect } from '../tables/drivers.js';
import { isConfounded } from '../tables/problem.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { exponentialBound } from './exponential.js';
import { type Laws, meanReturns, startMean } from './laws.js';
import { choosePlan } from './plan/choose.js';
import { type Plan, worstTail } from './plan/plan.js';
import { firstLaws, plannedValue, stepsBack } from './recursion.js';
import { LEAST_CHANCE } from './step.js';
import { magnification } from './tilt.js';

/** A coarse grid's gap is this many times its estimated error. */
const GAP_MARGIN = 3;
/** A grid of more steps is always set against the exponential bound. Starting to at some Γ could make the bound jump. */
const LONG_GRID = 150;
/** What the steps left out may cost, as a share of their worst return, before it calls for a closer look. */
const SMALL_TAIL = 1e-6;

/** With nothing confounded both hidden factors give FQE. They also agree on one decision with no limit on Δ. */
export function factorsAgree(model: Model, question: Omit<Question, 'policy'>): boolean {
  return (
    !isConfounded(question, 0) || (question.delta === Infinity && effectiveHorizon(model, question.objective) === 1)
  );
}

/** The two bounds are equal if the factors agree, or if the policy picks no action itself. */
export function equalsFresh(model: Model, question: Question): boolean {
  return (
    factorsAgree(model, question) ||
    question.policy.rules.every(({ action }) => action.every((taken) => taken === AS_LOGGED))
  );
}

export function lastingBound(model: Model, query: Query): Bound {
  if (equalsFresh(model, query)) return freshBound(model, query);
  const { value, gap } = solveLasting(model, query);
  return { value: signOf(query.side) * value + 0, gap };
}

function freshBound(model: Model, query: Query): Bound {
  return bound(model, query.policy, query.objective, query, query.side);
}

/** A bound from the start and from each slot, with the rewards negated for an upper bound. */
interface LastingSolution extends Bound {
  readonly values: Float64Array;
  /** Set if it is the exponential bound. */
  readonly theta?: number;
}

/** `known` are the first step's laws, if the caller has them already. */
export function solveLasting(model: Model, query: Query, known?: Laws): LastingSolution {
  const { plan, coarse } = choosePlan(model, query);
  const withLooseGap = (solution: LastingSolution): LastingSolution => {
    // The exact bound lies outside the fresh one, which limits how much too wide any value can be.
    const fresh = freshBound(model, query);
    const certain = signOf(query.side) * fresh.value + (fresh.gap ?? 0) - solution.value;
    const likely =
      coarse && coarse.error < 1 ? GAP_MARGIN * coarse.error * (coarse.nominal - solution.value) : Infinity;
    return { ...solution, gap: Math.max(0, Math.min(certain, likely)) };
  };
  if (!plan) return withLooseGap(exponentialBound(model, query));

  const laws = known ?? firstLaws(plan, query);
  const value = startMean(model, laws);
  const planned = { value, values: meanReturns(laws), gap: gapOfTail(plan, query, value) };
  // Over many steps the least chance that is kept can be magnified into view, and so can the steps left out.
  const steps = plan.selections.length;
  const showsLeastChance = plan.grid
    ? steps > LONG_GRID
    : magnification(query, steps) > 1e-20 / LEAST_CHANCE && laws.nodes.length > 3;
  const showsTail = planned.gap > SMALL_TAIL * Math.max(Math.abs(plan.tail), Math.abs(value));
  if (coarse || showsLeastChance || showsTail) {
    const exponential = exponentialBound(model, query);
    if (exponential.value > value) return withLooseGap(exponential);
  }
  return coarse ? withLooseGap(planned) : planned;
}

/** How much it cost to give the steps that were left out their worst return. */
function gapOfTail(plan: Plan, query: Query, value: number): number {
  const { model, selections, discount, tail } = plan;
  const best = -worstTail(model, query.objective, opposite(query.side), selections.length);
  const most = discount ** selections.length * (best - tail);
  if (most <= SMALL_TAIL * (best - tail)) return most + 0;
  // They were left out because episodes have all but ended, which the worst case may delay. So try a tail of the best.
  return Math.max(0, plannedValue({ ...plan, tail: best }, query) - value);
}

/** The bounds for an episode that starts in each state, or NaN where the log has no decision to start with. */
export function lastingByState(model: Model, question: Question): Record<Side, Float64Array> {
  return byStartingState(model, (side) => solveLasting(model, { ...question, side }).values);
}

/** Shows the means of each step's laws, over a horizon that is short enough to have a plan. */
export const inspectLasting: Inspect = (model, policy, objective, confounding, side, see) => {
  const query = { delta: Infinity, ...confounding, policy, objective, side };
  const plan = choosePlan(model, query).plan!;
  let first!: Laws;
  for (const { input, laws } of stepsBack(plan, query)) {
    first = laws;
    see({ step: input.step, future: meanReturns(input.later, plan.discount), values: meanReturns(laws) });
  }
  return { value: plan.sign * startMean(model, first) };
};
