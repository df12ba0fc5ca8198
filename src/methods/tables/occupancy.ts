import { branchesOf, CENSORED_SLOT, STATE_OFFSET } from './branches.js';
import { type Rows, selectionAt } from './selection.js';
import type { Policy } from '../../model/policy.js';
import type { Model } from '../../model/table.js';
import { PlainBackup } from './backups/plain.js';
import type { Knapsack } from './backups/backup.js';

export interface Occupancy {
  readonly step: number;
  /** The chance of being in each state at this step, at `state + STATE_OFFSET`. It is overwritten by later steps. */
  readonly present: Float64Array;
  /** The step's expected reward, over the paths that still have data. */
  readonly reward: number;
  /** The chance of having met no data by this step's decision. Such paths are followed no further. */
  readonly noData: number;
  /** The chance of going on after this step. */
  readonly running: number;
}

/** Follows a policy forward through the logged laws, taken at face value. */
export function* occupancies(model: Model, policy: Policy, steps: number, minCount = 0): Generator<Occupancy> {
  let present = new Float64Array(model.stateCount + STATE_OFFSET);
  let following = new Float64Array(present.length);
  present.set(model.start, STATE_OFFSET);
  let noData = 0;
  for (let step = 0; step < steps; step++) {
    const { chosen, logged, states, unseen } = selectionAt(model, policy, { minCount }, step);
    noData += present[CENSORED_SLOT];
    for (let index = 0; index < states.length; index++) noData += unseen[index] * present[states[index] + STATE_OFFSET];
    following.fill(0);
    let reward = 0;
    for (const rows of [chosen, logged]) {
      followRows(rows, 1, present, following);
      const { meanReward } = branchesOf(rows.table);
      for (let row = 0; row < rows.pair.length; row++) {
        reward += rows.weight[row] * present[rows.state[row] + STATE_OFFSET] * meanReward[rows.pair[row]];
      }
    }
    let running = following[CENSORED_SLOT];
    for (let index = STATE_OFFSET; index < following.length; index++) running += following[index];
    yield { step, present, reward, noData, running };
    [present, following] = [following, present];
  }
}

/** Adds to `following` the discounted chance of each slot that `rows` lead to from `present`, by default as logged. */
export function followRows(
  rows: Rows,
  discount: number,
  present: Float64Array,
  following: Float64Array,
  laws: Knapsack = new PlainBackup(rows, 1),
): void {
  for (let row = 0; row < rows.pair.length; row++) {
    const flow = discount * rows.weight[row] * present[rows.state[row] + STATE_OFFSET];
    if (flow !== 0) laws.follow(row, flow, following);
  }
}
