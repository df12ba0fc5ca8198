import { lowerBound } from './search.js';

/**
 * What a log identifies, stored sparsely: for each (state, action) pair with data, its propensity π̂(a|x) and the law
 * P̂(i|x,a) of its outcomes. An outcome is a distinct (reward, next state or end).
 */
export interface OutcomeTable {
  /** State `x` owns the pairs from `stateStart[x]` up to `stateStart[x + 1]`, in order of action. */
  readonly stateStart: Int32Array;
  readonly action: Int32Array;
  readonly propensity: Float64Array;
  /** The rows, or the weight, behind each pair. */
  readonly count: Float64Array;
  /** Pair `k` owns the outcomes from `pairStart[k]` up to `pairStart[k + 1]`, by next state and then reward. */
  readonly pairStart: Int32Array;
  readonly probability: Float64Array;
  readonly reward: Float64Array;
  /** A state, `END`, or `CENSORED` for a state with no data. */
  readonly next: Int32Array;
}

export type Time = 'pooled' | 'per-step';

export interface Model {
  readonly stateCount: number;
  readonly actionCount: number;
  readonly start: Float64Array;
  readonly time: Time;
  /** One table when steps are pooled, otherwise one for each logged step. */
  readonly tables: readonly OutcomeTable[];
}

export function tableAt(model: Model, step: number): OutcomeTable {
  return model.tables[model.time === 'pooled' ? 0 : step];
}

/** The index of a pair, or −1 if it has no data. */
export function findPair({ stateStart, action }: OutcomeTable, state: number, wanted: number): number {
  const pair = lowerBound(action, wanted, stateStart[state], stateStart[state + 1]);
  return pair < stateStart[state + 1] && action[pair] === wanted ? pair : -1;
}

export function rewardRange({ tables }: Model): [least: number, greatest: number] {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { reward } of tables) {
    for (let i = 0; i < reward.length; i++) {
      if (reward[i] < least) least = reward[i];
      if (reward[i] > greatest) greatest = reward[i];
    }
  }
  return [least, greatest];
}
