import type { Sign } from '../problem.js';
import { type Runs, runsOf } from '../runs.js';
import type { Rows } from '../selection.js';
import { type Backup, noTilts, type Tilts } from './backup.js';

/** Fitted Q evaluation: the logged law of each pair, taken at face value. */
export class PlainBackup implements Backup {
  private readonly runs: Runs;
  private readonly pair: Int32Array;

  constructor(
    rows: Pick<Rows, 'table' | 'pair'>,
    private readonly sign: Sign,
  ) {
    this.runs = runsOf(rows.table);
    this.pair = rows.pair;
  }

  run(future: Float64Array, q: Float64Array): number {
    const { pair, sign } = this;
    const { pairStart, slot, mass, meanReward } = this.runs;
    for (let row = 0; row < pair.length; row++) {
      let value = sign * meanReward[pair[row]];
      for (let run = pairStart[pair[row]], end = pairStart[pair[row] + 1]; run < end; run++) {
        value += mass[run] * future[slot[run]];
      }
      q[row] = value;
    }
    return 0;
  }

  tilts(): Tilts {
    return noTilts(this.pair.length);
  }
}
