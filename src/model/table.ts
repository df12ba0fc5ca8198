import { bisectLeft } from 'd3-array';

import { remembered } from './memo.js';

/**
 * What a log identifies, stored sparsely: for each (state, action) pair with data, its propensity π̂(a|x) and the law
 * P̂(i|x,a) of its outcomes. An outcome is a distinct (reward, next state or end).
 */
export interface OutcomeTable {
  /** State `x` owns the pairs from `stateStart[x]` up to `stateStart[x + 1]`, in order of action. */
  readonly stateStart: Int32Array;
  readonly action: Int32Array;
  readonly propensity: Float64Array;
  /** The rows behind each pair's law. */
  readonly count: Float64Array;
  /** The total weight of each pair's rows, lost ones included. */
  readonly weight: Float64Array;
  /**
   * Pair `k` owns the outcomes from `pairStart[k]` up to `pairStart[k + 1]`, by next state and then reward. It has none
   * if all its rows were lost.
   */
  readonly pairStart: Int32Array;
  readonly probability: Float64Array;
  readonly reward: Float64Array;
  /** A state, `END`, or `CENSORED` for a state with no data. */
  readonly next: Int32Array;
  /**
   * With logged propensities, the same pairs and outcomes for a policy that picks the action itself. The logger saw more
   * than the state, so rows are weighted by their inverse propensities. A pair's propensity is the least of its rows':
   * the room for confounding only shrinks as π grows, so that leaves enough for every row.
   */
  readonly whenChosen?: OutcomeTable;
  /** For a table made from one of the log's own: that one, whose pairs and outcomes it has in order, once or more. */
  readonly origin?: OutcomeTable;
  /** The power of Γ that limits how those who did not take a pair's action differ from those who did. By default 1. */
  readonly gammaPower?: number;
  /** Set if it serves only rows that are moved from another action, so that every propensity is 0. */
  readonly isOfMovers?: boolean;
  /** Set if its propensities and weights are those of a group's first rows. */
  readonly isOfMembers?: boolean;
}

export type Time = 'pooled' | 'per-step';

export interface Model {
  readonly stateCount: number;
  readonly actionCount: number;
  readonly start: Float64Array;
  readonly time: Time;
  /** One table when steps are pooled, otherwise one for each logged step. */
  readonly tables: readonly OutcomeTable[];
  /** For a group that reads the action, the first step's table: its propensities are the members' shares. */
  readonly first?: OutcomeTable;
  /** For a model made from the log's own: that one. Its states come first. */
  readonly origin?: Model;
}

export function tableAt(model: Model, step: number): OutcomeTable {
  return step === 0 && model.first ? model.first : model.tables[model.time === 'pooled' ? 0 : step];
}

/** The same laws with other propensities, or under another power of Γ. */
export function tableFrom(table: OutcomeTable, changes: Partial<OutcomeTable>): OutcomeTable {
  return { ...table, origin: table.origin ?? table, ...changes };
}

/** Adds up what several tables have for each pair or outcome on the tables that they were made from, in place. */
export function byOrigin(
  all: Iterable<readonly [OutcomeTable, Float64Array]>,
  size: 'action' | 'next',
): Map<OutcomeTable, Float64Array> {
  const totals = new Map<OutcomeTable, Float64Array>();
  for (const [table, values] of all) {
    const origin = table.origin ?? table;
    if (origin === table && !totals.has(origin)) totals.set(origin, values);
    else {
      const { length } = origin[size];
      const total = remembered(totals, origin, () => new Float64Array(length));
      for (let at = 0; at < values.length; at++) total[at % length] += values[at];
    }
  }
  return totals;
}

/** The index of a pair, or −1 if it has no data. */
export function findPair({ stateStart, action }: OutcomeTable, state: number, wanted: number): number {
  const pair = bisectLeft(action, wanted, stateStart[state], stateStart[state + 1]);
  return pair < stateStart[state + 1] && action[pair] === wanted ? pair : -1;
}

export function rewardRange({
  tables,
}: {
  tables: readonly Pick<OutcomeTable, 'reward'>[];
}): [least: number, greatest: number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { reward } of tables) {
    for (let i = 0; i < reward.length; i++) {
      if (reward[i] < least) least = reward[i];
      if (reward[i] > greatest) greatest = reward[i];
    }
  }
  return [least, greatest];
}
