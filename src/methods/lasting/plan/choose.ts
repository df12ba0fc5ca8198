// Chooses how many steps to follow, and between the exact returns and a grid, once for each policy and side.
import { sum } from 'd3-array';

import { LIMITS } from '../../../model/limits.js';
import { perObject, remembered } from '../../../model/memo.js';
import { signOf } from '../../../model/objective.js';
import type { Policy } from '../../../model/policy.js';
import type { Model } from '../../../model/table.js';
import { bound } from '../../tables/bounds.js';
import { branchesOf } from '../../tables/branches.js';
import { occupancies } from '../../tables/occupancy.js';
import { confoundedBefore, NO_CONFOUNDING } from '../../tables/problem.js';
import { effectiveHorizon } from '../../tables/recursion.js';
import { firstLaws, inputAt, lastLaws, plannedValue } from '../recursion.js';
import { backUpLaws } from '../step.js';
import { gridPlan, refinedGrid, TRIAL_GAMMAS } from './grids.js';
import { type Outline, outlineOf, type Plan, planOf, type PlanQuery, type Plans, workOf } from './plan.js';
import { hasFewRewards } from './rewards.js';

/** A grid goes no further, since its error grows with each step. */
export const MOST_GRID_STEPS = 2000;
/** Steps are left out once the discount leaves this much of them, or this share of episodes is still running. */
const LEFT_OUT = { exact: 1e-10, grid: 1e-7, running: 1e-12 };
/** Up to this many operations in a pass, returns are kept exactly whatever they are. */
const LITTLE_WORK = 4e6;
/** What a step costs before its first band. */
const STEP_COST = 1000;
/** Returns that gain no more values than this with each step are fewer than a fine enough grid's nodes. */
const LATTICE_GROWTH = 8;
/** Exact returns that far outnumber these nodes, within these few steps, are scored on a grid too. */
const CROWDED = { nodes: 128, steps: 16 };
const UNCONFOUNDED = { gamma: 1, delta: 1 };

const known = perObject((_model: Model) => perObject((_policy: Policy) => new Map<string, Plans>()));

export function choosePlan(model: Model, query: PlanQuery): Plans {
  const { horizon, discount, minCount = 0 } = query.objective;
  const key = [query.side, horizon, discount, minCount, confoundedBefore(query, horizon)].join();
  return remembered(known(model)(query.policy), key, () => choose(model, query));
}

function choose(model: Model, query: PlanQuery): Plans {
  const [running, horizon] = [stepsRunning(model, query), effectiveHorizon(model, query.objective)];
  const plans = chooseWithin(model, query, running);
  if (running === horizon || !plans.plan) return plans;
  // No data leads to the worst outcome, from which episodes may run on after all.
  const { nominal, rounding } = nominalValue(plans.plan, query);
  return nominal - plannedValue(plans.plan, UNCONFOUNDED) <= rounding ? plans : chooseWithin(model, query, horizon);
}

function chooseWithin(model: Model, query: PlanQuery, mostSteps: number): Plans {
  const stepsFor = (leftOut: number): number =>
    Math.min(mostSteps, Math.ceil(Math.log(leftOut) / -Math.abs(Math.log(query.objective.discount))));
  const [exactSteps, gridSteps] = [stepsFor(LEFT_OUT.exact), stepsFor(LEFT_OUT.grid)];
  const mayBeExact = exactSteps <= LIMITS.horizon && model.tables.every(hasFewRewards);
  const plan = mayBeExact && exactPlan(outlineOf(model, query, exactSteps));
  if (plan) {
    const isCrowded = exactSteps <= CROWDED.steps && firstLaws(plan, UNCONFOUNDED).nodes.length > 4 * CROWDED.nodes;
    return { plan, forScores: isCrowded ? gridPlan(plan, CROWDED.nodes) : undefined };
  }
  if (gridSteps > MOST_GRID_STEPS) return {};
  const outline = outlineOf(model, query, gridSteps);
  return refinedGrid(outline, query, nominalValue(outline, query));
}

/** FQE, with the rewards negated for an upper bound, and how far rounding and the steps left out may move a plan from it. */
function nominalValue(
  { model, tail, discount, selections }: Outline,
  { policy, objective, side }: PlanQuery,
): { nominal: number; rounding: number } {
  const nominal = signOf(side) * bound(model, policy, objective, NO_CONFOUNDING, side).value;
  const leftOut = Math.max(LEFT_OUT.running, Math.min(LEFT_OUT.grid, discount ** selections.length));
  return { nominal, rounding: 1e-10 * Math.abs(nominal) + 2 * leftOut * Math.abs(tail) };
}

/** The horizon or, if that is very long and episodes end far sooner, a number of steps that they do not reach. */
function stepsRunning(model: Model, { policy, objective }: PlanQuery): number {
  const horizon = effectiveHorizon(model, objective);
  if (horizon <= MOST_GRID_STEPS || !branchesOf(model.tables[0]).hasEnding) return horizon;
  for (const { step, running, noData } of occupancies(model, policy, MOST_GRID_STEPS, objective.minCount)) {
    // The worst case may keep an episode running for longer, and so may the worst outcome, which stands in for no data.
    if (running < LEFT_OUT.running) return noData > 0 ? MOST_GRID_STEPS : Math.min(MOST_GRID_STEPS, 4 * (step + 1));
  }
  return horizon;
}

function exactPlan(outline: Outline): Plan | undefined {
  const plan = planOf(outline);
  return (plan.meetsNoData ? [{ ...plan, keepsWorst: true }, plan] : [plan]).find(isAffordable);
}

/** Tries an exact plan, and gives up as soon as its nodes show that it will take too long. */
function isAffordable(plan: Plan): boolean {
  const { perBand, most } = workOf(plan);
  const steps = perBand.length;
  let laws = lastLaws(plan);
  let [done, leftPerBand] = [0, sum(perBand)];
  for (let step = steps - 1; step >= 0; step--) {
    const input = inputAt(plan, { gamma: TRIAL_GAMMAS[0], delta: Infinity }, step, laws);
    const nodes = input.candidates.length;
    const isLattice = nodes <= (plan.keepsWorst ? 2 : LATTICE_GROWTH * (steps - step + 1));
    const expected = done + (nodes - 1) * leftPerBand;
    if (isLattice ? expected + STEP_COST * steps > most : expected > LITTLE_WORK) return false;
    done += (nodes - 1) * perBand[step];
    leftPerBand -= perBand[step];
    laws = backUpLaws(input);
  }
  return true;
}
