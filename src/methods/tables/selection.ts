import { CENSORED } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { perObject } from '../../model/memo.js';
import { AS_LOGGED, type DecisionRule, type Policy, ruleAt } from '../../model/policy.js';
import { indices } from '../../model/sort.js';
import { findPair, type Model, type OutcomeTable, tableAt } from '../../model/table.js';
import type { Objective } from '../../model/objective.js';
import { branchesOf, STATE_OFFSET } from './branches.js';

/** Some of a table's pairs, in order of state, each with the probability that the policy takes it. */
export interface Rows {
  readonly table: OutcomeTable;
  readonly pair: Int32Array;
  readonly state: Int32Array;
  readonly weight: Float64Array;
}

/** A decision rule laid over a table: only these rows are ever backed up. */
export interface Selection {
  readonly rule: DecisionRule;
  /** The states that get a value. The rest cannot be reached. */
  readonly states: Int32Array;
  /** Actions that the policy picks itself, which confounding can misrepresent. Their table may be a `whenChosen`. */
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
  const chosen = new RowList(table.whenChosen ?? table, Math.min(rule.action.length, table.action.length));
  const logged = new RowList(table, rule.action.includes(AS_LOGGED) ? table.action.length : 0);
  const unseen = new Float64Array(states.length);
  for (let index = 0; index < states.length; index++) {
    const state = states[index];
    const [firstPair, endPair] = [table.stateStart[state], table.stateStart[state + 1]];
    if (firstPair === endPair || rule.stateStart[state] === rule.stateStart[state + 1]) {
      unseen[index] = 1;
      continue;
    }
    for (let entry = rule.stateStart[state]; entry < rule.stateStart[state + 1]; entry++) {
      const probability = rule.probability[entry];
      if (rule.action[entry] === AS_LOGGED) {
        for (let pair = firstPair; pair < endPair; pair++) {
          if (table.count[pair] > 0) logged.add(pair, state, probability * table.propensity[pair]);
          else unseen[index] += probability * table.propensity[pair];
        }
        continue;
      }
      const pair = findPair(table, state, rule.action[entry]);
      if (pair < 0 || !hasData(table, pair, minCount)) unseen[index] += probability;
      else chosen.add(pair, state, probability);
    }
  }
  const rows = { chosen: chosen.rows(), logged: logged.rows() };
  const isCensored = (pair: number): boolean => table.next[table.pairStart[pair]] === CENSORED;
  const meetsNoData =
    unseen.some((weight) => weight > 0) || rows.chosen.pair.some(isCensored) || rows.logged.pair.some(isCensored);
  return { rule, states, ...rows, unseen, meetsNoData };
}

class RowList {
  private readonly pair: Int32Array;
  private readonly state: Int32Array;
  private readonly weight: Float64Array;
  private length = 0;

  constructor(
    private readonly table: OutcomeTable,
    capacity: number,
  ) {
    this.pair = new Int32Array(capacity);
    this.state = new Int32Array(capacity);
    this.weight = new Float64Array(capacity);
  }

  add(pair: number, state: number, weight: number): void {
    this.pair[this.length] = pair;
    this.state[this.length] = state;
    this.weight[this.length++] = weight;
  }

  rows(): Rows {
    const { table, pair, state, weight, length } = this;
    return {
      table,
      pair: pair.subarray(0, length),
      state: state.subarray(0, length),
      weight: weight.subarray(0, length),
    };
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
  const index = model.time === 'pooled' ? 0 : step;
  if (cache.byStep[index]?.rule !== rule) {
    const table = tableAt(model, step);
    if (table.action.length > 0 && table.next.length === 0 && !resampled) {
      throw new InputError(`Every outcome of decision ${index + 1} is unknown, so nothing limits its reward.`);
    }
    cache.byStep[index] =
      model.time === 'pooled' && policy.rules.length === 1
        ? reachableSelection(model, rule, minCount)
        : select(table, rule, minCount, allStates(model));
  }
  return cache.byStep[index];
}

function reachableSelection(model: Model, rule: DecisionRule, minCount: number): Selection {
  const [table] = model.tables;
  const { pairStart, slot } = branchesOf(table);
  const everywhere = select(table, rule, minCount, allStates(model));
  const isTaken = new Uint8Array(table.action.length);
  for (const { pair } of [everywhere.chosen, everywhere.logged]) for (const taken of pair) isTaken[taken] = 1;

  const isReached = new Uint8Array(model.stateCount + STATE_OFFSET).fill(1, 0, STATE_OFFSET);
  const queue = Array.from(allStates(model)).filter((state) => model.start[state] > 0);
  for (const state of queue) isReached[state + STATE_OFFSET] = 1;
  for (let index = 0; index < queue.length && queue.length < model.stateCount; index++) {
    for (let pair = table.stateStart[queue[index]]; pair < table.stateStart[queue[index] + 1]; pair++) {
      for (let branch = pairStart[pair]; isTaken[pair] && branch < pairStart[pair + 1]; branch++) {
        if (isReached[slot[branch]]) continue;
        isReached[slot[branch]] = 1;
        queue.push(slot[branch] - STATE_OFFSET);
      }
    }
  }
  if (queue.length === model.stateCount) return everywhere;
  // No data leads to the worst outcome anywhere, and finding that takes every state's value.
  const reachable = select(table, rule, minCount, Int32Array.from(queue).sort());
  return reachable.meetsNoData ? everywhere : reachable;
}
