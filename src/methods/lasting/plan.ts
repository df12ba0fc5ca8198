// Chooses between the exact returns and a grid, once for each policy and side. Every limit counts work, never time.
import { LIMITS } from '../../model/limits.js';
import { perObject } from '../../model/memo.js';
import { type Objective, signOf } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { Query } from '../method.js';
import { bound } from '../tables/bounds.js';
import { branchesOf, STATE_OFFSET } from '../tables/branches.js';
import { occupancies } from '../tables/occupancy.js';
import { NO_CONFOUNDING } from '../tables/problem.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { fromEveryState, type Selection, selectionAt } from '../tables/selection.js';
import {
  firstLaws,
  greatestReturn,
  inputAt,
  lastLaws,
  leastReturn,
  nodesAt,
  type Plan,
  startMean,
} from './recursion.js';
import { rewardsOf } from './rewards.js';
import { type Extent, spaced } from './spacing.js';
import { stageOf } from './stage.js';
import { backUp } from './step.js';

/** Operations in one pass. Up to the first, returns are kept exactly whatever they are. */
const LITTLE_WORK = 3e6;
const MOST_WORK = 2e8;
/** A large table may always take this many bands at each step. */
const BANDS_ALLOWED = 64;
/** What a step costs before its first band. */
const STEP_COST = 1000;
/** Returns that gain no more values than this with each step are fewer than a fine enough grid's nodes. */
const LATTICE_GROWTH = 8;
/** Levels times slots, which is the length of a working array. */
const MOST_MOVES = 2 ** 24;
/** A grid goes no further, since its error grows with each step. */
export const MOST_GRID_STEPS = 2000;
/** Steps are left out once the discount leaves this much of them, or this share of episodes is still running. */
const LEFT_OUT = { exact: 1e-10, grid: 1e-7, running: 1e-12 };
/** A grid is doubled until that moves the bound by less than this share of its distance from FQE, at each trial Γ. */
const GRID_TOLERANCE = 0.008;
const TRIAL_GAMMAS = [1.05, 5];

export interface Choice {
  /** Absent if the horizon is too long for the laws to be followed. */
  readonly plan?: Plan;
  /** The limit on work stopped the grid short of its tolerance. */
  readonly isCoarse?: boolean;
}

type Problem = Omit<Query, 'gamma' | 'delta'>;

const known = perObject((_model: Model) => perObject((_policy: Policy) => new Map<string, Choice>()));

export function choosePlan(model: Model, problem: Problem): Choice {
  const { objective, side, confoundedSteps } = problem;
  const key = [
    side,
    objective.horizon,
    objective.discount,
    objective.minCount ?? 0,
    confoundedSteps ?? Infinity,
  ].join();
  const choices = known(model)(problem.policy);
  if (!choices.has(key)) choices.set(key, choose(model, problem));
  return choices.get(key)!;
}

function choose(model: Model, problem: Problem): Choice {
  const steps = stepsThatMatter(model, problem);
  const exact = exactPlan(model, problem, steps(LEFT_OUT.exact));
  if (exact) return { plan: exact };
  return steps(LEFT_OUT.grid) > MOST_GRID_STEPS ? {} : refinedPlan(model, problem, steps(LEFT_OUT.grid));
}

/** How many steps to follow, if the discount may leave out a given share. */
function stepsThatMatter(model: Model, { policy, objective }: Problem): (leftOut: number) => number {
  let steps = effectiveHorizon(model, objective);
  if (steps > MOST_GRID_STEPS && branchesOf(model.tables[0]).hasEnding) {
    for (const { step, running, noData } of occupancies(model, policy, MOST_GRID_STEPS, objective.minCount)) {
      // No data leads to the worst outcome, from which an episode may run on. So may the worst case.
      if (running < LEFT_OUT.running)
        steps = Math.min(steps, MOST_GRID_STEPS, (noData > 0 ? Infinity : 4) * (step + 1));
      if (steps <= MOST_GRID_STEPS) break;
    }
  }
  return (leftOut) => Math.min(steps, Math.ceil(Math.log(leftOut) / -Math.abs(Math.log(objective.discount))));
}

function exactPlan(model: Model, problem: Problem, steps: number): Plan | undefined {
  const slots = model.stateCount + STATE_OFFSET;
  const hasFewRewards = (table: OutcomeTable): boolean =>
    (rewardsOf(table).values?.length ?? Infinity) * slots <= MOST_MOVES;
  if (steps > LIMITS.horizon || !model.tables.every(hasFewRewards)) return undefined;
  const plan = planOf(model, problem, selectionsOf(model, problem, steps), Infinity);
  const tries = plan.meetsNoData ? [{ ...plan, keepsWorst: true }, plan] : [plan];
  return tries.find(isAffordable);
}

/** Tries an exact plan, and gives up as soon as its nodes show that it will take too long. */
function isAffordable(plan: Plan): boolean {
  const { stages } = plan;
  let sizeLeft = stages.reduce((sum, { size }) => sum + size, 0);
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

function refinedPlan(model: Model, problem: Problem, steps: number): Choice {
  const { policy, objective, side, confoundedSteps } = problem;
  const selections = selectionsOf(model, problem, steps);
  const nominal = signOf(side) * bound(model, policy, objective, NO_CONFOUNDING, side).value;
  let plan = gridPlan(model, problem, selections, 32);
  // Each trial's value on the grid before, worked out only if it is needed.
  const valuesOn = (on: Plan): ((gamma: number) => number) => {
    const values = new Map<number, number>();
    return (gamma) => {
      if (!values.has(gamma))
        values.set(gamma, startMean(model, firstLaws(on, { gamma, delta: Infinity, confoundedSteps })));
      return values.get(gamma)!;
    };
  };
  for (let nodes = 64, before = valuesOn(plan); ; nodes *= 2) {
    const finer = gridPlan(model, problem, selections, nodes);
    const size = finer.stages.reduce((sum, stage) => sum + stage.size, 0);
    const work = finer.stages.reduce((sum, stage, step) => sum + stage.size * finer.grid![step].length, 0);
    if (work > Math.max(MOST_WORK / 2, BANDS_ALLOWED * size) || nodes > 2 ** 14) return { plan, isCoarse: true };
    const now = valuesOn((plan = finer));
    const rounding = 1e-11 * Math.abs(nominal) + 2 * LEFT_OUT.grid * Math.abs(plan.tail);
    const hasSettled = (gamma: number): boolean =>
      Math.abs(now(gamma) - before(gamma)) <= GRID_TOLERANCE * Math.abs(nominal - now(gamma)) + rounding;
    if (TRIAL_GAMMAS.every(hasSettled)) return { plan };
    before = now;
  }
}

export function selectionsOf(model: Model, { policy, objective }: Problem, steps: number): Selection[] {
  return Array.from({ length: steps }, (_, step) => selectionAt(fromEveryState(model), policy, objective, step));
}

/** A plan with `nodes` nodes at the first step, and fewer where less of the return is left. */
export function gridPlan(model: Model, problem: Problem, selections: readonly Selection[], nodes: number): Plan {
  const { discount } = problem.objective;
  const sign = signOf(problem.side);
  const tail = worstTail(model, problem, selections.length);
  const tables = tablesOf(model, selections.length);
  const extents: Extent[] = [];
  for (
    let step = tables.length - 1, later = { least: tail, greatest: tail, centre: tail, scale: 0 };
    step >= 0;
    step--
  ) {
    const { centre, scale, shareGoingOn } = rewardsOf(tables[step]);
    const goingOn = discount * shareGoingOn;
    extents[step] = later = {
      least: leastReturn(tables[step], sign, discount * later.least),
      greatest: greatestReturn(tables[step], sign, discount * later.greatest),
      centre: sign * centre + goingOn * later.centre,
      scale: scale + goingOn * (later.scale + 2 * (1 - shareGoingOn) * Math.abs(later.centre)),
    };
  }
  // An error of (span/nodes)² at each step is least in total with nodes in proportion to span^(2/3).
  const whole = extents[0].greatest - extents[0].least;
  const nodesFor = (span: number): number => Math.max(4, Math.ceil(nodes * Math.min(1, span / whole || 1) ** (2 / 3)));
  const rewardSpan = model.tables
    .map(rewardsOf)
    .reduce((most, { least, greatest }) => Math.max(most, greatest - least), 0);
  const mostLevels = Math.min(nodesFor(rewardSpan), Math.ceil(MOST_MOVES / (model.stateCount + STATE_OFFSET)));
  const grid = extents.map((extent, step) =>
    spaced(extent, nodesFor(discount ** step * (extent.greatest - extent.least))),
  );
  return { ...planOf(model, problem, selections, Math.max(4, mostLevels)), grid };
}

function planOf(model: Model, problem: Problem, selections: readonly Selection[], mostLevels: number): Plan {
  const sign = signOf(problem.side);
  const stages = selections.map(perObject((selection) => stageOf(selection, sign, mostLevels)));
  return {
    model,
    sign,
    discount: problem.objective.discount,
    stages,
    mostLevels,
    tables: tablesOf(model, selections.length),
    meetsNoData: selections.some(({ meetsNoData }) => meetsNoData),
    tail: worstTail(model, problem, selections.length),
  };
}

/** A resample can leave a late step with no outcomes at all; the nearest step with some speaks for it. */
function tablesOf(model: Model, steps: number): OutcomeTable[] {
  const tables: OutcomeTable[] = [];
  for (let step = 0; step < steps; step++)
    tables[step] = step > 0 && tableAt(model, step).next.length === 0 ? tables[step - 1] : tableAt(model, step);
  return tables;
}

/** No return from this step on is worse. */
export function worstTail(
  model: Model,
  { objective, side }: Pick<Problem, 'objective' | 'side'>,
  step: number,
): number {
  const left = effectiveHorizon(model, objective) - step;
  if (left === 0) return 0;
  const least = (kind: 'ending' | 'goingOn'): number =>
    model.tables.reduce(
      (worst, table) => Math.min(worst, signOf(side) * rewardsOf(table)[kind][side === 'lower' ? 0 : 1]),
      0,
    );
  return least('ending') + least('goingOn') * discountedSteps(objective, left);
}

function discountedSteps({ discount }: Objective, steps: number): number {
  return discount === 1 ? steps : (1 - discount ** steps) / (1 - discount);
}
