import { roomAbove, roomBelow } from '../../../model/odds.js';
import type { Sign } from '../../../model/objective.js';
import { outcomeValue, STATE_OFFSET } from '../branches.js';
import type { Rows } from '../selection.js';
import { reach } from './knapsack.js';

/** Insertion sort gives way to a general sort after this many moves for each outcome. */
const INSERTION_BUDGET = 16;

/**
 * Rows kept in order of value, for the s-rectangular search. It solves each knapsack at many posteriors in one step, and
 * needs `along` and `against`, which the other kernels do not give.
 */
export class SortedRows {
  /**
   * Set by `solve`: the optimum of −Σ D·value is `along/(1 − w) + against/w`. With the pivot and each outcome's
   * binding limit held fixed, the same expression bounds it from above at every other w.
   */
  along = 0;
  against = 0;
  readonly mean: Float64Array;
  private readonly rowStart: Int32Array;
  private readonly outcome: Int32Array;
  private readonly value: Float64Array;
  private readonly up: Float64Array;
  private readonly down: Float64Array;

  constructor(
    private readonly rows: Rows,
    private readonly sign: Sign,
    private readonly delta: number,
  ) {
    const { table, pair } = rows;
    const rowStart = (this.rowStart = new Int32Array(pair.length + 1));
    pair.forEach((k, row) => (rowStart[row + 1] = rowStart[row] + table.pairStart[k + 1] - table.pairStart[k]));
    const outcome = (this.outcome = new Int32Array(rowStart[pair.length]));
    pair.forEach((k, row) => {
      for (let i = rowStart[row]; i < rowStart[row + 1]; i++) outcome[i] = table.pairStart[k] + i - rowStart[row];
    });
    this.mean = new Float64Array(pair.length);
    this.value = new Float64Array(outcome.length);
    this.up = new Float64Array(outcome.length);
    this.down = new Float64Array(outcome.length);
    this.setRooms(0, outcome.length);
  }

  /** Takes in a step's values, starting from the last step's order. */
  sort(row: number, future: Float64Array): void {
    const { outcome, value, up, down, sign } = this;
    const { reward, next, probability } = this.rows.table;
    const [from, to] = [this.rowStart[row], this.rowStart[row + 1]];
    let budget = INSERTION_BUDGET * (to - from);
    let mean = 0;
    for (let i = from; i < to; i++) {
      if (budget < 0) return this.sortAfresh(row, future);
      const moved = outcome[i];
      const movedValue = sign * reward[moved] + future[next[moved] + STATE_OFFSET];
      const movedUp = up[i];
      const movedDown = down[i];
      mean += probability[moved] * movedValue;
      let place = i;
      for (; place > from && value[place - 1] > movedValue; place--) {
        outcome[place] = outcome[place - 1];
        value[place] = value[place - 1];
        up[place] = up[place - 1];
        down[place] = down[place - 1];
      }
      outcome[place] = moved;
      value[place] = movedValue;
      up[place] = movedUp;
      down[place] = movedDown;
      budget -= i - place;
    }
    this.mean[row] = mean;
  }

  /** Solves the row's knapsack for the rarer posterior `w`. */
  solve(row: number, w: number): void {
    const { value, up, down } = this;
    const overW = 1 / w;
    const overRest = 1 / (1 - w);
    // Close in from both ends, always from the side that has moved less mass.
    let low = this.rowStart[row];
    let high = this.rowStart[row + 1] - 1;
    const base = value[low];
    let alongMass = 0;
    let alongValue = 0;
    let againstMass = 0;
    let againstValue = 0;
    let surplus = 0;
    while (low < high) {
      const gain = reach(up[low], down[low], overRest, overW);
      const drop = reach(down[high], up[high], overRest, overW);
      const gains = surplus + gain <= drop;
      const i = gains ? low++ : high--;
      const roomAlong = gains ? up[i] : -down[i];
      surplus += gains ? gain : -drop;
      if (roomAlong * overRest === (gains ? gain : -drop)) {
        alongMass += roomAlong;
        alongValue += roomAlong * (value[i] - base);
      } else {
        const roomAgainst = gains ? down[i] : -up[i];
        againstMass += roomAgainst;
        againstValue += roomAgainst * (value[i] - base);
      }
    }
    this.along = Math.max(0, alongMass * (value[low] - base) - alongValue);
    this.against = Math.max(0, againstMass * (value[low] - base) - againstValue);
  }

  private sortAfresh(row: number, future: Float64Array): void {
    const valueOf = (outcome: number): number => outcomeValue(this.rows.table, outcome, this.sign, future);
    this.outcome.subarray(this.rowStart[row], this.rowStart[row + 1]).sort((a, b) => valueOf(a) - valueOf(b));
    this.setRooms(this.rowStart[row], this.rowStart[row + 1]);
    this.sort(row, future);
  }

  private setRooms(from: number, to: number): void {
    for (let i = from; i < to; i++) {
      const probability = this.rows.table.probability[this.outcome[i]];
      this.up[i] = roomAbove(probability, this.delta);
      this.down[i] = roomBelow(probability, this.delta);
    }
  }
}
