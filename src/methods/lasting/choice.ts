// Chooses between the exact returns and a grid, once for each policy and side. Every limit counts work, never time.
import { max, sum } from 'd3-array';

import { LIMITS } from '../../model/limits.js';
import { perObject } from '../../model/memo.js';
import { signOf } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import type { Model, OutcomeTable } from '../../model/table.js';
import { bound } from '../tables/bounds.js';
import { branchesOf, STATE_OFFSET } from '../tables/branches.js';
import { occupancies } from '../tables/occupancy.js';
import { NO_CONFOUNDING } from '../tables/problem.js';
import { effectiveHorizon } from '../tables/recursion.js';
import {
  gridPlan,
  latticePlan,
  MOST_MOVES,
  type Plan,
  planOf,
  type Problem,
  selectionsOf,
  suitsLattice,
} from './plan.js';
import { firstLaws, inputAt, lastLaws, nodesAt, startMean } from './recursion.js';
import { rewardsOf } from './rewards.js';
import { backUp } from './step.js';

/** Operations in one pass. Up to the first, returns are kept exactly whatever they are. */
const LITTLE_WORK = 4e6;
const MOST_WORK = 2e8;
/** A large table may always take this many bands at each step. */
const BANDS_ALLOWED = 64;
/** What a step costs before its first band. */
const STEP_COST = 1000;
/** Returns that gain no more values than this with each step are fewer than a fine enough grid's nodes. */
const LATTICE_GROWTH = 8;
/** A grid goes no further, since its error grows with each step. */
export const MOST_GRID_STEPS = 2000;
const [FEWEST_NODES, MOST_NODES] = [32, 2 ** 14];
/** Steps are left out once the discount leaves this much of them, or this share of episodes is still running. */
const LEFT_OUT = { exact: 1e-10, grid: 1e-7, running: 1e-12 };
/** A grid's error is brought down to this share of the bound's distance from FQE, at each trial Γ. */
const GRID_TOLERANCE = 0.007;
const TRIAL_GAMMAS = [1.05, 5];
/** A standard error needs fewer digits than a bound, so its grid has this share of the nodes. */
const SHARE_FOR_SCORES = 0.4;
/** Exact returns that far outnumber these nodes, within these few steps, are scored on a grid too. */
const CROWDED = { nodes: 128, steps: 16 };

export interface Choice {
  /** Absent if the horizon is too long for the laws to be followed. */
  readonly plan?: Plan;
  /** A coarser plan for the scores, where one would serve. */
  readonly forScores?: Plan;
  /** If the limit on work stopped the grid short: its estimated error, as a share of the distance from FQE's signed value. */
  readonly coarse?: { readonly error: number; readonly nominal: number };
}

const known = perObject((_model: Model) => perObject((_policy: Policy) => new Map<string, Choice>()));

export function choosePlan(model: Model, problem: Problem): Choice {
  const { objective, side, confoundedSteps = Infinity } = problem;
  const key = [side, objective.horizon, objective.discount, objective.minCount ?? 0, confoundedSteps].join();
  const choices = known(model)(problem.policy);
  if (!choices.has(key)) choices.set(key, choose(model, problem));
  return choices.get(key)!;
}

function choose(model: Model, problem: Problem): Choice {
  const [running, horizon] = [stepsRunning(model, problem), effectiveHorizon(model, problem.objective)];
  const choice = chooseWithin(model, problem, running);
  if (running === horizon || !choice.plan) return choice;
  // No data leads to the worst outcome, from which episodes may run on after all.
  const nominal = nominalValue(model, problem);
  const shortfall = nominal - startMean(model, firstLaws(choice.plan, { gamma: 1, delta: 1 }));
  return shortfall <= roundingOf(nominal, choice.plan) ? choice : chooseWithin(model, problem, horizon);
}

function chooseWithin(model: Model, problem: Problem, mostSteps: number): Choice {
  const steps = (leftOut: number): number =>
    Math.min(mostSteps, Math.ceil(Math.log(leftOut) / -Math.abs(Math.log(problem.objective.discount))));
  const plan = exactPlan(model, problem, steps(LEFT_OUT.exact));
  if (!plan) return steps(LEFT_OUT.grid) > MOST_GRID_STEPS ? {} : refinedGrid(model, problem, steps(LEFT_OUT.grid));
  const { stages } = plan;
  const isCrowded =
    stages.length <= CROWDED.steps && firstLaws(plan, { gamma: 1, delta: 1 }).nodes.length > 4 * CROWDED.nodes;
  const selections = stages.map(({ selection }) => selection);
  return { plan, forScores: isCrowded ? gridPlan(model, problem, selections, CROWDED.nodes) : undefined };
}

/** FQE, with the rewards negated for an upper bound. */
function nominalValue(model: Model, { policy, objective, side }: Problem): number {
  return signOf(side) * bound(model, policy, objective, NO_CONFOUNDING, side).value;
}

function roundingOf(nominal: number, { tail, discount, stages }: Plan): number {
  return (
    1e-10 * Math.abs(nominal) +
    2 * Math.max(LEFT_OUT.running, Math.min(LEFT_OUT.grid, discount ** stages.length)) * Math.abs(tail)
  );
}

/** The horizon or, if that is very long and episodes end far sooner, a number of steps that they do not reach. */
function stepsRunning(model: Model, { policy, objective }: Problem): number {
  const horizon = effectiveHorizon(model, objective);
  if (horizon <= MOST_GRID_STEPS || !branchesOf(model.tables[0]).hasEnding) return horizon;
  for (const { step, running, noData } of occupancies(model, policy, MOST_GRID_STEPS, objective.minCount)) {
    // The worst case may keep an episode running for longer, and so may the worst outcome, which stands in for no data.
    if (running < LEFT_OUT.running) return noData > 0 ? MOST_GRID_STEPS : Math.min(MOST_GRID_STEPS, 4 * (step + 1));
  }
  return horizon;
}

function exactPlan(model: Model, problem: Problem, steps: number): Plan | undefined {
  const slots = model.stateCount + STATE_OFFSET;
  const hasFewRewards = (table: OutcomeTable): boolean =>
    (rewardsOf(table).values?.length ?? Infinity) * slots <= MOST_MOVES;
  if (steps > LIMITS.horizon || !model.tables.every(hasFewRewards)) return undefined;
  const plan = planOf(model, problem, selectionsOf(model, problem, steps));
  return (plan.meetsNoData ? [{ ...plan, keepsWorst: true }, plan] : [plan]).find(isAffordable);
}

/** Tries an exact plan, and gives up as soon as its nodes show that it will take too long. */
function isAffordable(plan: Plan): boolean {
  const { stages } = plan;
  let sizeLeft = sum(stages, ({ size }) => size);
  const most = Math.max(MOST_WORK, BANDS_ALLOWED * sizeLeft);
  let laws = lastLaws(plan);
  let work = 0;
  for (let step = stages.length - 1; step >= 0; sizeLeft -= stages[step--].size) {
    const input = inputAt(plan, { gamma: TRIAL_GAMMAS[0], delta: Infinity }, step, laws);
    const nodes = nodesAt(plan, step, input);
    const isLattice = nodes.length <= (plan.keepsWorst ? 2 : LATTICE_GROWTH * (stages.length - step + 1));
    const expected = work + (nodes.length - 1) * sizeLeft;
    if (isLattice ? expected + STEP_COST * stages.length > most : expected > LITTLE_WORK) return false;
    work += (nodes.length - 1) * stages[step].size;
    laws = backUp(input, nodes);
  }
  return true;
}

/** Doubles the nodes until the bound's last moves show how many it needs, and that is at most one more doubling. */
function refinedGrid(model: Model, problem: Problem, steps: number): Choice {
  const { confoundedSteps } = problem;
  const selections = selectionsOf(model, problem, steps);
  const onLattice =
    suitsLattice(model, problem, steps) && isWithinWork(latticePlan(model, problem, selections, 2 * FEWEST_NODES));
  const withNodes = (nodes: number): Plan => (onLattice ? latticePlan : gridPlan)(model, problem, selections, nodes);
  const nominal = nominalValue(model, problem);
  const losses = TRIAL_GAMMAS.map((): number[] => []);
  let nodes = FEWEST_NODES;
  let plan = withNodes(nodes);
  let coarse: Choice['coarse'];
  for (let growth = Infinity; growth > 2;) {
    const errors = TRIAL_GAMMAS.map((gamma, trial) => {
      losses[trial].unshift(nominal - startMean(model, firstLaws(plan, { gamma, delta: Infinity, confoundedSteps })));
      return extrapolatedError(losses[trial], roundingOf(nominal, plan));
    });
    growth = max(errors, ({ share, order }) => (share / GRID_TOLERANCE) ** (1 / order))!;
    if (growth <= 1) break;
    const finer = withNodes(nodes * Math.min(2, growth));
    if (nodes >= MOST_NODES || !isWithinWork(finer)) {
      coarse = { nominal, error: max(errors, ({ share }) => share)! };
      break;
    }
    [plan, nodes] = [finer, nodes * Math.min(2, growth)];
  }
  return { plan, coarse, forScores: withNodes(Math.max(FEWEST_NODES, SHARE_FOR_SCORES * nodes)) };
}

function isWithinWork({ stages, grid }: Plan): boolean {
  const work = sum(stages, ({ size }, step) => size * grid![step].length);
  return work <= Math.max(MOST_WORK, BANDS_ALLOWED * sum(stages, ({ size }) => size));
}

/** The latest loss's error as a share of it, by Richardson's extrapolation. It falls as the nodes to the power `order`. */
function extrapolatedError(
  [loss, before, earlier]: readonly number[],
  rounding: number,
): { share: number; order: number } {
  if (before === undefined) return { share: Infinity, order: 1 };
  const move = Math.abs(loss - before);
  if (move <= rounding) return { share: 0, order: 1 };
  const ratio = earlier === undefined ? 2 : Math.max(2, Math.min(4, Math.abs(before - earlier) / move));
  return { share: move / (ratio - 1) / Math.abs(loss), order: Math.log2(ratio) };
}
