// How one side of a policy's bound is computed. Nothing in a plan depends on Γ or Δ, so the bound is continuous in both.
import { max, min } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { type Side, type Sign, signOf } from '../../model/objective.js';
import { type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { Query } from '../method.js';
import { STATE_OFFSET } from '../tables/branches.js';
import { effectiveHorizon } from '../tables/recursion.js';
import { fromEveryState, type Selection, selectionAt } from '../tables/selection.js';
import { greatestReturn, leastReturn, rewardsOf } from './rewards.js';
import { type Extent, hasLightTails, spaced } from './spacing.js';
import { type Stage, stageOf } from './stage.js';
import type { ImaginedRow } from './step.js';

/** Levels times slots, which is the length of a working array. */
export const MOST_MOVES = 2 ** 24;

export type Problem = Omit<Query, 'gamma' | 'delta'>;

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
  /** Whether the value of having no data is then a node too, or is split between its neighbours. */
  readonly keepsWorst?: boolean;
  readonly imagined?: ImaginedRow;
}

export function selectionsOf(model: Model, { policy, objective }: Problem, steps: number): Selection[] {
  return Array.from({ length: steps }, (_, step) => selectionAt(fromEveryState(model), policy, objective, step));
}

export function planOf(model: Model, problem: Problem, selections: readonly Selection[], mostLevels = Infinity): Plan {
  const sign = signOf(problem.side);
  return {
    model,
    sign,
    discount: problem.objective.discount,
    stages: selections.map(perObject((selection) => stageOf(selection, sign, mostLevels))),
    mostLevels,
    tables: tablesOf(model, selections.length),
    meetsNoData: selections.some(({ meetsNoData }) => meetsNoData),
    tail: worstTail(model, problem, problem.side, selections.length),
  };
}

/** A plan with `nodes` nodes at the first step, and fewer where less of the return is left. */
export function gridPlan(model: Model, problem: Problem, selections: readonly Selection[], nodes: number): Plan {
  const { discount } = problem.objective;
  const extents = extentsOf(model, problem, selections.length);
  const spans = extents.map(({ least, greatest }, step) => discount ** step * (greatest - least));
  // An error of (span/nodes)² at each step is least in total with nodes in proportion to span^(2/3).
  const nodesFor = (span: number): number =>
    Math.max(4, Math.ceil(nodes * Math.min(1, span / spans[0] || 1) ** (2 / 3)));
  // Levels cost more than nodes: every step pays for each of them in every band.
  const rewardSpan = max(model.tables.map(rewardsOf), ({ least, greatest }) => greatest - least)!;
  const levels = nodesFor(rewardSpan / Math.min(3, selections.length));
  const mostLevels = Math.max(4, Math.min(levels, Math.floor(MOST_MOVES / (model.stateCount + STATE_OFFSET))));
  const grid = extents.map((extent, step) => spaced(extent, nodesFor(spans[step])));
  return { ...planOf(model, problem, selections, mostLevels), grid };
}

/**
 * Without a discount, even levels add up to a lattice, and on its points a reward is split once, not twice. That takes far
 * fewer levels, but more nodes, so it suits rewards with light tails in episodes that seldom end.
 */
export function suitsLattice(model: Model, { objective }: Problem, steps: number): boolean {
  const rewards = rewardsOf(model.tables[0]);
  const seldomEnds = steps * (1 - rewards.shareGoingOn) <= 2;
  return (
    model.time === 'pooled' &&
    objective.discount === 1 &&
    rewards.least < rewards.greatest &&
    hasLightTails(rewards) &&
    seldomEnds
  );
}

/** A plan on that lattice, about as accurate as `gridPlan` with the same `nodes` is over ten steps. */
export function latticePlan(model: Model, problem: Problem, selections: readonly Selection[], nodes: number): Plan {
  const rewards = rewardsOf(model.tables[0]);
  const gaps = Math.ceil(nodes / 8);
  const spacing = (rewards.greatest - rewards.least) / gaps;
  const grid = extentsOf(model, problem, selections.length).map(({ least, greatest }, step) => {
    const origin = signOf(problem.side) * rewards.least * (selections.length - step);
    const [first, last] = [Math.floor((least - origin) / spacing), Math.ceil((greatest - origin) / spacing)];
    return new Float64Array(last - first + 1).map((_, node) => origin + (first + node) * spacing);
  });
  return { ...planOf(model, problem, selections, gaps + 1), grid };
}

/** Roughly where each step's returns lie. Only the accuracy depends on it. */
function extentsOf(model: Model, problem: Problem, steps: number): Extent[] {
  const { discount } = problem.objective;
  const sign = signOf(problem.side);
  const tail = worstTail(model, problem, problem.side, steps);
  const extents: Extent[] = [];
  let later = { least: tail, greatest: tail, centre: tail, scale: 0 };
  for (const table of tablesOf(model, steps).reverse()) {
    const { centre, scale, shareGoingOn } = rewardsOf(table);
    const goingOn = discount * shareGoingOn;
    later = {
      least: leastReturn(table, sign, discount * later.least),
      greatest: greatestReturn(table, sign, discount * later.greatest),
      centre: sign * centre + goingOn * later.centre,
      scale: scale + goingOn * (later.scale + 2 * (1 - shareGoingOn) * Math.abs(later.centre)),
    };
    extents.push(later);
  }
  return extents.reverse();
}

/** A resample can leave a late step with no outcomes at all; the nearest step with some speaks for it. */
function tablesOf(model: Model, steps: number): OutcomeTable[] {
  const tables: OutcomeTable[] = [];
  for (let step = 0; step < steps; step++)
    tables[step] = step > 0 && tableAt(model, step).next.length === 0 ? tables[step - 1] : tableAt(model, step);
  return tables;
}

/** No return from this step on is worse, with the rewards negated for an upper bound. */
export function worstTail(model: Model, { objective }: Pick<Problem, 'objective'>, side: Side, step: number): number {
  const { discount } = objective;
  const left = effectiveHorizon(model, objective) - step;
  if (left === 0) return 0;
  const least = (kind: 'ending' | 'goingOn'): number =>
    Math.min(
      0,
      min(model.tables, (table) => signOf(side) * rewardsOf(table)[kind][side === 'lower' ? 0 : 1])!,
    );
  return least('ending') + least('goingOn') * (discount === 1 ? left : (1 - discount ** left) / (1 - discount));
}
