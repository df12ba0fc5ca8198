import { CENSORED } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import {
  AS_LOGGED,
  choicesAt,
  type DecisionRule,
  keyIn,
  type Policy,
  powerBetween,
  ruleAt,
} from '../../model/policy.js';
import { indices } from '../../model/sort.js';
import { findPair, type Model, type OutcomeTable, tableAt, tableFrom } from '../../model/table.js';
import type { Objective } from '../../model/objective.js';
import { branchesOf, CENSORED_SLOT, rewardRanges, STATE_OFFSET } from './branches.js';

/** Some of a table's pairs, in order of state, each with the probability that the policy takes it. */
export interface Rows {
  readonly table: OutcomeTable;
  readonly pair: Int32Array;
  readonly state: Int32Array;
  readonly weight: Float64Array;
  /** For rows moved from another action: that action's pair, and every pair's propensity, of which `weight` is a part. */
  readonly moved?: { readonly from: Int32Array; readonly propensity: Float64Array };
}

/** A decision rule laid over a table: only these rows are ever backed up. */
export interface Selection {
  readonly rule: DecisionRule;
  /** The states that get a value. The rest cannot be reached. */
  readonly states: Int32Array;
  /** Actions that the policy picks itself, which confounding can misrepresent. Their table may be a `whenChosen`, or the movers'. */
  readonly chosen: Rows;
  /** Actions left to current practice. */
  readonly logged: Rows;
  /** For each of `states`, the probability of an action with no data. */
  readonly unseen: Float64Array;
  readonly meetsNoData: boolean;
}

function hasData({ count }: OutcomeTable, pair: number, minCount: number): boolean {
  return count[pair] > 0 && count[pair] >= minCount;
}

/** Every action that a policy could pick where current practice has this selection. */
export function everyChoice({ chosen: { table }, logged }: Selection, minCount = 0): Rows {
  const isKept = (_: number, row: number): boolean => hasData(table, logged.pair[row], minCount);
  const pair = logged.pair.filter(isKept);
  return { table, pair, state: logged.state.filter(isKept), weight: new Float64Array(pair.length).fill(1) };
}

function select(table: OutcomeTable, rule: DecisionRule, minCount: number, states: Int32Array): Selection {
  const [chosen, logged] = [new RowList(), new RowList()];
  const unseen = new Float64Array(states.length);
  const from: number[] = [];
  for (let index = 0; index < states.length; index++) {
    const state = states[index];
    const [firstPair, endPair] = [table.stateStart[state], table.stateStart[state + 1]];
    const key = keyIn(rule, state, 0);
    if (firstPair === endPair || rule.stateStart[key] === rule.stateStart[key + 1]) {
      unseen[index] = 1;
      continue;
    }
    const keep = (pair: number, probability: number): void => {
      if (table.count[pair] === 0) unseen[index] += probability * table.propensity[pair];
      else if (table.propensity[pair] > 0) logged.add(pair, state, probability * table.propensity[pair]);
    };
    const choose = (action: number, probability: number, own?: number): void => {
      const pair = findPair(table, state, action);
      if (pair < 0 || !hasData(table, pair, minCount)) unseen[index] += probability;
      else {
        chosen.add(pair, state, probability);
        if (own !== undefined) from.push(own);
      }
    };
    if (!rule.ownActions) {
      for (const [action, probability] of choicesAt(rule, state)) {
        if (action !== AS_LOGGED) choose(action, probability);
        else for (let pair = firstPair; pair < endPair; pair++) keep(pair, probability);
      }
      continue;
    }
    for (let own = firstPair; own < endPair; own++) {
      for (const [action, probability] of table.propensity[own] > 0 ? choicesAt(rule, state, table.action[own]) : []) {
        if (action === AS_LOGGED) keep(own, probability);
        else choose(action, probability * table.propensity[own], own);
      }
    }
  }
  const rows = {
    chosen: rule.ownActions
      ? {
          ...chosen.of(moversTable(table)(rule.ownActions)),
          moved: { from: Int32Array.from(from), propensity: table.propensity },
        }
      : chosen.of(table.whenChosen ?? table),
    logged: logged.of(table),
  };
  const isCensored = (pair: number): boolean => table.next[table.pairStart[pair]] === CENSORED;
  const meetsNoData =
    unseen.some((weight) => weight > 0) || rows.chosen.pair.some(isCensored) || rows.logged.pair.some(isCensored);
  return { rule, states, ...rows, unseen, meetsNoData };
}

/** Rows that are moved to an action did not take it, so all of their law is tilted. */
const moversTable = perObject((table: OutcomeTable) => {
  requireNoLoggedPropensities(table);
  let made: OutcomeTable | undefined;
  const propensity = new Float64Array(table.action.length);
  return (actionCount: number): OutcomeTable =>
    (made ??= tableFrom(table, { propensity, isOfMovers: true, gammaPower: powerBetween(actionCount) }));
});

/** Tables weigh rows to everybody by their logged propensities, and not to those who took another action. */
export function requireNoLoggedPropensities({ whenChosen }: OutcomeTable): void {
  if (whenChosen)
    throw new InputError(
      'Tables cannot use logged propensities where the action that was taken is read. Fit regressions.',
    );
}

class RowList {
  private readonly pair: number[] = [];
  private readonly state: number[] = [];
  private readonly weight: number[] = [];

  add(pair: number, state: number, weight: number): void {
    this.pair.push(pair);
    this.state.push(state);
    this.weight.push(weight);
  }

  of(table: OutcomeTable): Rows {
    const { pair, state, weight } = this;
    return { table, pair: new Int32Array(pair), state: new Int32Array(state), weight: new Float64Array(weight) };
  }
}

const allStates = perObject((model: Model) => indices(model.stateCount));

/** Selections skip states that the policy cannot reach. In this model every state is a start, so none is skipped. */
export const fromEveryState = perObject((model: Model): Model =>
  model.time === 'pooled' ? { ...model, start: model.start.map(() => 1 / model.stateCount) } : model,
);

/** A grid of bounds shares its selections. Only the latest policy's are kept, which bounds the memory. */
const latest = perObject((_model: Model): { policy?: Policy; minCount?: number; byStep: Selection[] } => ({
  byStep: [],
}));

/** Neighbouring steps that share a table and a rule get the very same object. */
export function selectionAt(
  model: Model,
  policy: Policy,
  { minCount = 0, resampled }: Pick<Objective, 'minCount' | 'resampled'>,
  step: number,
): Selection {
  const cache = latest(model);
  if (cache.policy !== policy || cache.minCount !== minCount) {
    Object.assign(cache, { policy, minCount, byStep: [] });
  }
  const rule = ruleAt(policy, step);
  const index = model.time === 'pooled' ? Math.min(step, model.first ? 1 : 0) : step;
  if (cache.byStep[index]?.rule !== rule) {
    const table = tableAt(model, step);
    if (table.action.length > 0 && table.next.length === 0 && !resampled) {
      throw new InputError(`Every outcome of decision ${index + 1} is unknown, so nothing limits its reward.`);
    }
    const everywhere = select(table, rule, minCount, allStates(model));
    const isStationary = model.time === 'pooled' && policy.rules.length === 1 && !model.first;
    cache.byStep[index] = isStationary ? withinReach(model, everywhere, minCount) : everywhere;
  }
  return cache.byStep[index];
}

/** A state out of reach would cost time, and could keep a long recursion from ever settling. */
function withinReach(model: Model, everywhere: Selection, minCount: number): Selection {
  if (model.start.every((chance) => chance > 0)) return everywhere;
  const reached = closure(successorsOf(model, everywhere), startSlots(model));
  // No data leads to the worst outcome anywhere, and finding that takes every state's value.
  if (reached.has(CENSORED_SLOT)) return everywhere;
  const states = everywhere.states.filter((state) => reached.has(state + STATE_OFFSET));
  return select(model.tables[0], everywhere.rule, minCount, states);
}

export function startSlots({ start }: Model): number[] {
  return [...start.keys()].filter((state) => start[state] > 0).map((state) => state + STATE_OFFSET);
}

/** The slots that can follow each slot of a pooled model. No data may lead to any outcome in the table. */
export function successorsOf(model: Model, { chosen, logged, states, unseen }: Selection): number[][] {
  const { pairStart, slot } = branchesOf(model.tables[0]);
  const successors = Array.from({ length: model.stateCount + STATE_OFFSET }, (): number[] => []);
  for (const { pair, state } of [chosen, logged]) {
    pair.forEach((taken, row) => {
      for (let branch = pairStart[taken]; branch < pairStart[taken + 1]; branch++)
        successors[state[row] + STATE_OFFSET].push(slot[branch]);
    });
  }
  successors[CENSORED_SLOT] = rewardRanges(model.tables[0]).entered;
  states.forEach((state, index) => {
    if (unseen[index] > 0) successors[state + STATE_OFFSET].push(CENSORED_SLOT);
  });
  return successors;
}

/** Adds to `found` all that `edges` lead to from `roots`, going no further from what it holds already. */
export function closure(edges: readonly number[][], roots: readonly number[], found = new Set<number>()): Set<number> {
  const queue = [...roots];
  for (const root of roots) found.add(root);
  for (const from of queue) {
    for (const to of edges[from]) {
      if (found.has(to)) continue;
      found.add(to);
      queue.push(to);
    }
  }
  return found;
}
