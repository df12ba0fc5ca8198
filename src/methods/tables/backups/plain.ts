import type { Sign } from '../../../model/objective.js';
import { type Branches, branchesOf } from '../branches.js';
import type { Rows } from '../selection.js';
import type { Knapsack } from './backup.js';

/** Fitted Q evaluation: the logged law of each pair, taken at face value. */
export class PlainBackup implements Knapsack {
  private readonly branches: Branches;
  private readonly pair: Int32Array;

  constructor(
    rows: Pick<Rows, 'table' | 'pair'>,
    private readonly sign: Sign,
  ) {
    this.branches = branchesOf(rows.table);
    this.pair = rows.pair;
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pair, sign } = this;
    const { pairStart, slot, mass, meanReward } = this.branches;
    for (let row = 0; row < pair.length; row++) {
      let value = sign * meanReward[pair[row]];
      for (let branch = pairStart[pair[row]], end = pairStart[pair[row] + 1]; branch < end; branch++) {
        value += mass[branch] * future[slot[branch]];
      }
      q[row] = value;
    }
    return 0;
  }

  follow(row: number, flow: number, following: Float64Array): void {
    const { pairStart, slot, mass } = this.branches;
    for (let branch = pairStart[this.pair[row]], end = pairStart[this.pair[row] + 1]; branch < end; branch++) {
      following[slot[branch]] += flow * mass[branch];
    }
  }
}
