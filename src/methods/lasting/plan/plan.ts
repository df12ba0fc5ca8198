// How one side of a policy's bound is computed. Nothing in a plan depends on Γ or Δ, so the bound is continuous in both.
import { min, range, sum } from 'd3-array';

import { perObject } from '../../../model/memo.js';
import { type Objective, type Side, type Sign, signOf } from '../../../model/objective.js';
import type { Model, OutcomeTable } from '../../../model/table.js';
import type { Query } from '../../method.js';
import { END_SLOT } from '../../tables/branches.js';
import { effectiveHorizon, tableWithOutcomes } from '../../tables/recursion.js';
import { fromEveryState, type Rows, type Selection, selectionAt } from '../../tables/selection.js';
import { leastRewards, type LevelledTable, onLevels } from './rewards.js';

/** Operations in one pass. */
export const MOST_WORK = 2e8;
/** A large table may always take this many bands at each step. */
const BANDS_ALLOWED = 64;
/** A band and a level of reward cost about as much as this many outcomes, before their slots. */
const [BAND_COST, LEVEL_COST] = [60, 8];

export interface PlanQuery extends Omit<Query, 'gamma' | 'delta'> {
  /** In place of `MOST_WORK`, for a table that is itself only an approximation. */
  readonly mostWork?: number;
}

/** The steps that are followed, which all plans for a query share. */
export interface Outline {
  readonly model: Model;
  readonly sign: Sign;
  readonly discount: number;
  readonly selections: readonly Selection[];
  /** At each step, the table whose worst outcome stands in for no data. */
  readonly tables: readonly OutcomeTable[];
  readonly meetsNoData: boolean;
  /** The return after the last step: 0, or the worst possible if the horizon goes on. */
  readonly tail: number;
  readonly mostWork: number;
}

export interface Plan extends Outline {
  /** The most levels that a table's rewards are put on. */
  readonly mostLevels: number;
  /** Each step's rows. */
  readonly groups: readonly (readonly RowGroup[])[];
  /** Each step's nodes. Without them the nodes are the returns themselves. */
  readonly grid?: readonly Float64Array[];
  /** Whether the value of having no data is then a node too, or is split between its neighbours. */
  readonly keepsWorst?: boolean;
  readonly imagined?: ImaginedRow;
}

/** One more row, which makes up `share` of a pair. */
export interface ImaginedRow {
  readonly table: OutcomeTable;
  readonly pair: number;
  readonly share: number;
}

export interface Plans {
  /** Absent if the horizon is too long for the laws to be followed. */
  readonly plan?: Plan;
  /** A coarser plan for the scores, where one would serve. */
  readonly forScores?: Plan;
  /** If the limit on work stopped the grid short: its estimated error, as a share of the distance from FQE's signed value. */
  readonly coarse?: { readonly error: number; readonly nominal: number };
}

/** Some moves, by their reward, which is negated for an upper bound. A move is a level of reward and a next slot. */
export interface MoveSet {
  /** Every move is below this. */
  readonly moveCount: number;
  readonly endings: readonly { readonly reward: number; readonly move: number }[];
  /** The moves that go on are `base` plus each of `slots`. */
  readonly shifts: readonly { readonly reward: number; readonly base: number; readonly slots: Int32Array }[];
}

/** The pairs that a policy chooses at a step, or those that it leaves to current practice, with the moves they make. */
export interface RowGroup extends Rows, MoveSet {
  readonly isChosen: boolean;
  readonly levelled: LevelledTable;
  /** The operations that they add to a band, roughly. */
  readonly cost: number;
}

export function outlineOf(
  model: Model,
  { policy, objective, side, mostWork = MOST_WORK }: PlanQuery,
  steps: number,
): Outline {
  const selections = range(steps).map((step) => selectionAt(fromEveryState(model), policy, objective, step));
  return {
    model,
    sign: signOf(side),
    discount: objective.discount,
    selections,
    tables: range(steps).map((step) => tableWithOutcomes(model, step)),
    meetsNoData: selections.some(({ meetsNoData }) => meetsNoData),
    tail: worstTail(model, objective, side, steps),
    mostWork,
  };
}

/** No return from this step on is worse, with the rewards negated for an upper bound. */
export function worstTail(model: Model, objective: Objective, side: Side, step: number): number {
  const { discount } = objective;
  const left = effectiveHorizon(model, objective) - step;
  if (left === 0) return 0;
  const rewards = model.tables.map((table) => leastRewards(table, signOf(side)));
  const least = (kind: 'ending' | 'goingOn'): number =>
    Math.min(
      0,
      min(rewards, (own) => own[kind])!,
    );
  return least('ending') + least('goingOn') * (discount === 1 ? left : (1 - discount ** left) / (1 - discount));
}

/** By default it keeps every reward and every return. */
export function planOf(outline: Outline, mostLevels = Infinity, grid?: readonly Float64Array[]): Plan {
  const groups = outline.selections.map(perObject((selection) => groupsOf(selection, outline.sign, mostLevels)));
  return { ...outline, mostLevels, groups, grid };
}

export function groupsOf({ chosen, logged }: Selection, sign: Sign, mostLevels: number): RowGroup[] {
  return [chosen, logged]
    .filter(({ pair }) => pair.length > 0)
    .map((rows) => groupOf(rows, rows === chosen, sign, onLevels(rows.table, mostLevels)));
}

function groupOf(
  { table, pair, state, weight, moved }: Rows,
  isChosen: boolean,
  sign: Sign,
  levelled: LevelledTable,
): RowGroup {
  const { levels, slots, pairStart, move } = levelled;
  const isUsed = new Uint8Array(levels.length * slots);
  let cost = 0;
  for (const own of pair) {
    for (let i = pairStart[own]; i < pairStart[own + 1]; i++) isUsed[move[i]] = 1;
    cost += pairStart[own + 1] - pairStart[own];
  }
  const endings: MoveSet['endings'][number][] = [];
  const shifts: MoveSet['shifts'][number][] = [];
  const used = new Int32Array(slots);
  for (let level = 0, base = 0; level < levels.length; level++, base += slots) {
    const reward = sign * levels[level];
    let count = 0;
    for (let slot = 0; slot < slots; slot++) if (isUsed[base + slot] && slot !== END_SLOT) used[count++] = slot;
    if (isUsed[base + END_SLOT]) endings.push({ reward, move: base + END_SLOT });
    if (count > 0) shifts.push({ reward, base, slots: used.slice(0, count) });
    if (isUsed[base + END_SLOT] || count > 0) cost += LEVEL_COST + count;
  }
  return { table, pair, state, weight, moved, isChosen, levelled, moveCount: isUsed.length, endings, shifts, cost };
}

/** The operations that one band takes at each step, and the most that a pass may take. Limits count work, never time. */
export function workOf({ selections, groups, mostWork }: Plan): { perBand: number[]; most: number } {
  const perBand = selections.map(
    ({ states }, step) => BAND_COST + states.length + sum(groups[step], ({ cost }) => cost),
  );
  return { perBand, most: Math.max(mostWork, BANDS_ALLOWED * sum(perBand)) };
}
