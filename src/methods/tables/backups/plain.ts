import type { Sign } from '../../../model/objective.js';
import { type Branches, branchesOf } from '../branches.js';
import type { Rows } from '../selection.js';
import { type Backup, noTilts, type Tilts } from './backup.js';

/** Fitted Q evaluation: the logged law of each pair, taken at face value. */
export class PlainBackup implements Backup {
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

  tilts(): Tilts {
    return noTilts(this.pair.length);
  }
}
