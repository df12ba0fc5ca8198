import { roomAbove, roomBelow } from '../../../model/odds.js';
import type { Sign } from '../../../model/objective.js';
import { outcomeValue } from '../branches.js';
import type { Rows } from '../selection.js';
import { reach } from './knapsack.js';
import { indices, sortByValue } from '../../../model/sort.js';

/** The last step's order is nearly right, so insertion sort serves rows of up to this many outcomes. */
const SHORT_ROW = 512;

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
  /** Each pair's outcomes in order of value, and their values in that order. */
  private readonly outcome: Int32Array;
  private readonly value: Float64Array;
  /** By outcome, its room above and below. */
  private readonly up: Float64Array;
  private readonly down: Float64Array;

  constructor(
    private readonly rows: Rows,
    private readonly sign: Sign,
    delta: number,
  ) {
    const { probability, pairStart } = rows.table;
    const size = probability.length;
    this.mean = new Float64Array(rows.pair.length);
    this.outcome = indices(size);
    this.value = new Float64Array(size);
    this.up = new Float64Array(size);
    this.down = new Float64Array(size);
    for (const pair of rows.pair) {
      for (let i = pairStart[pair]; i < pairStart[pair + 1]; i++) {
        this.up[i] = roomAbove(probability[i], delta);
        this.down[i] = roomBelow(probability[i], delta);
      }
    }
  }

  /** Takes in a step's values, starting from the last step's order. */
  sort(row: number, future: Float64Array): void {
    const { outcome, value, sign } = this;
    const { table, pair } = this.rows;
    const from = table.pairStart[pair[row]];
    const to = table.pairStart[pair[row] + 1];
    let mean = 0;
    for (let i = from; i < to; i++) {
      value[i] = outcomeValue(table, outcome[i], sign, future);
      mean += table.probability[outcome[i]] * value[i];
    }
    this.mean[row] = mean;
    sortByValue(value, outcome, from, to, SHORT_ROW);
  }

  /** Solves the row's knapsack for the rarer posterior `w`. */
  solve(row: number, w: number): void {
    const { outcome, value, up, down } = this;
    const overW = 1 / w;
    const overRest = 1 / (1 - w);
    // Close in from both ends, always from the side that has moved less mass.
    const { table, pair } = this.rows;
    let low = table.pairStart[pair[row]];
    let high = table.pairStart[pair[row] + 1] - 1;
    const base = value[low];
    let alongMass = 0;
    let alongValue = 0;
    let againstMass = 0;
    let againstValue = 0;
    let surplus = 0;
    while (low < high) {
      const gain = reach(up[outcome[low]], down[outcome[low]], overRest, overW);
      const drop = reach(down[outcome[high]], up[outcome[high]], overRest, overW);
      const gains = surplus + gain <= drop;
      const i = gains ? low++ : high--;
      const roomAlong = gains ? up[outcome[i]] : -down[outcome[i]];
      surplus += gains ? gain : -drop;
      if (roomAlong * overRest === (gains ? gain : -drop)) {
        alongMass += roomAlong;
        alongValue += roomAlong * (value[i] - base);
      } else {
        const roomAgainst = gains ? down[outcome[i]] : -up[outcome[i]];
        againstMass += roomAgainst;
        againstValue += roomAgainst * (value[i] - base);
      }
    }
    this.along = Math.max(0, alongMass * (value[low] - base) - alongValue);
    this.against = Math.max(0, againstMass * (value[low] - base) - againstValue);
  }
}
