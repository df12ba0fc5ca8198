import type { TableEffects } from '../../../model/influence.js';
import type { Sign } from '../../../model/objective.js';
import type { OutcomeTable } from '../../../model/table.js';
import { type Branches, branchesOf, STATE_OFFSET } from '../branches.js';
import type { Rows } from '../selection.js';
import { Hinges } from './hinges.js';
import type { OutcomeRoom, Pivots } from './pivots.js';

/** Near enough to 0 that a room is proportional to it. */
const RARE = 1e-9;

/** What one step offers besides its outcomes' values: the worst one seen, and the imagined row's. */
interface StepValues {
  readonly future: Float64Array;
  readonly worst: number;
  readonly imagined: number;
}

interface Settled extends TableEffects {
  /** The most that one more row in each pair could take from the bound. */
  readonly imagined: Float64Array;
  /** What leaving rows out takes from it, and the most that confounding could. */
  readonly allowance: number;
  readonly allowanceLimit: number;
}

/**
 * One table's account of the forward pass. Every figure is a sum over steps, weighted by the flow: the discounted
 * chance, in the worst case, of taking the pair at that step. Values are negated for an upper bound.
 */
export class Ledger {
  private readonly branches: Branches;
  /** For each branch: the value of where it leads. */
  private readonly future: Float64Array;
  /** For each pair: the flow itself, the mean, and the mean less the imagined outcome. */
  private readonly flow: Float64Array;
  private readonly mean: Float64Array;
  private readonly overImagined: Float64Array;
  /** For each pair: the derivative in its propensity. */
  private readonly action: Float64Array;
  /** For each pair, over the confounded steps alone: the mean less Q, and less the worst outcome. */
  private readonly loss: Float64Array;
  private readonly overWorst: Float64Array;
  /** Likewise, the pivot q less the imagined outcome. */
  private readonly pivot: Float64Array;
  /** For each outcome, over those steps: (q − y)₊ and (y − q)₊. */
  private readonly below: Hinges;
  private readonly above: Hinges;
  private isConfounded = false;

  constructor(
    private readonly table: OutcomeTable,
    private readonly sign: Sign,
    private readonly room: OutcomeRoom,
    /** Each pair's effective number of rows. */
    readonly rows: Float64Array,
  ) {
    this.branches = branchesOf(table);
    this.future = new Float64Array(this.branches.slot.length);
    [this.flow, this.mean, this.overImagined, this.action, this.loss, this.overWorst, this.pivot] = Array.from(
      { length: 7 },
      () => new Float64Array(rows.length),
    );
    this.below = new Hinges(table.reward, sign);
    this.above = new Hinges(table.reward, sign > 0 ? -1 : 1);
  }

  /** Enters the pairs that the policy picks. With `pivots`, they are confounded. */
  enterChosen({ pair, state, weight, moved }: Rows, visits: Float64Array, values: StepValues, pivots?: Pivots): void {
    for (let row = 0; row < pair.length; row++) {
      const flow = weight[row] * visits[state[row] + STATE_OFFSET];
      if (flow === 0) continue;
      const mean = this.enter(pair[row], flow, values);
      if (pivots) this.enterHidden(pivots, row, flow, mean, values);
      if (!moved) continue;
      const from = moved.from[row];
      this.action[from] += (flow / moved.propensity[from]) * ((pivots ? pivots.q[row] : mean) - values.worst);
    }
  }

  /** Current practice takes each pair with its propensity. A pair with no outcomes has the worst, and so no entry. */
  enterLogged({ pair, state, weight }: Rows, visits: Float64Array, values: StepValues): void {
    for (let row = 0; row < pair.length; row++) {
      const flow = weight[row] * visits[state[row] + STATE_OFFSET];
      if (flow === 0) continue;
      const mean = this.enter(pair[row], flow, values);
      this.action[pair[row]] += (flow / this.table.propensity[pair[row]]) * (mean - values.worst);
    }
  }

  /** Enters a pair at face value, and returns its mean. */
  private enter(pair: number, flow: number, { future, imagined }: StepValues): number {
    const { pairStart, slot, mass, meanReward } = this.branches;
    let mean = this.sign * meanReward[pair];
    for (let branch = pairStart[pair], end = pairStart[pair + 1]; branch < end; branch++) {
      mean += mass[branch] * future[slot[branch]];
      this.future[branch] += flow * future[slot[branch]];
    }
    this.flow[pair] += flow;
    this.mean[pair] += flow * mean;
    this.overImagined[pair] += flow * (mean - imagined);
    return mean;
  }

  private enterHidden(pivots: Pivots, row: number, flow: number, mean: number, values: StepValues): void {
    const pair = pivots.rows.pair[row];
    this.isConfounded = true;
    if (this.table.propensity[pair] >= 1) return;
    const low = pivots.low[row];
    const high = pivots.high[row];
    this.loss[pair] += flow * (mean - pivots.q[row]);
    this.overWorst[pair] += flow * (mean - values.worst);
    this.pivot[pair] += flow * (low - values.imagined);
    const { pairStart, branchStart, slot } = this.branches;
    for (let branch = pairStart[pair], end = pairStart[pair + 1]; branch < end; branch++) {
      const later = values.future[slot[branch]];
      this.below.add(branchStart[branch], branchStart[branch + 1], high - later, flow);
      this.above.add(branchStart[branch], branchStart[branch + 1], later - low, flow);
    }
  }

  /** Closes the account. */
  settle(): Settled {
    const { table, room, action, rows } = this;
    const outcome = this.below.values;
    const imagined = new Float64Array(rows.length);
    let [allowance, allowanceLimit] = [0, 0];
    for (let pair = 0; pair < rows.length; pair++) {
      if (this.flow[pair] === 0) continue;
      const share = 1 / (rows[pair] + 1);
      const others = 1 - table.propensity[pair];
      let drop = share * this.overImagined[pair];
      let meanHidden = 0;
      if (this.isConfounded && others > 0) {
        const loss = this.loss[pair];
        const { unbiased, meanEffect } = this.settleHidden(pair, others);
        meanHidden = meanEffect;
        if (!table.isOfMovers) action[pair] += loss / others;
        allowance += Math.max(0, unbiased - loss);
        allowanceLimit += Math.max(0, others * this.overWorst[pair] - loss);
        // The imagined row takes its share from the other rows, and the confounder inflates it as far as it can.
        const inflated = others * room.up(share) * this.pivot[pair] - share * loss;
        drop += Math.min(inflated, (1 - share) * others * this.overImagined[pair] - loss);
      }
      imagined[pair] = drop;
      this.addPlain(pair, outcome, this.mean[pair] + meanHidden);
    }
    return { outcome, action, imagined, allowance, allowanceLimit };
  }

  /** For a single decision: the least that one more row in the pair, with the reward `best`, would add to the bound. */
  leastRise(pair: number, best: number): number {
    const discounted = this.isConfounded ? ((1 - this.table.propensity[pair]) * this.room.down(RARE)) / RARE : 0;
    return ((1 - discounted) * (this.flow[pair] * best - this.mean[pair])) / (this.rows[pair] + 1);
  }

  /** Leaves each outcome's effect through the loss in `below`. Returns their mean, and the loss with rows left out. */
  private settleHidden(pair: number, others: number): { unbiased: number; meanEffect: number } {
    const { room, below, above, overWorst } = this;
    const { probability, pairStart } = this.table;
    const { pairStart: firstBranch, branchStart } = this.branches;
    const rows = this.rows[pair];
    if (rows <= 1 + RARE) {
      // There is no other row to take a pivot from, so it is the worst outcome.
      below.values.fill(0, pairStart[pair], pairStart[pair + 1]);
      return { unbiased: ((others * room.down(RARE)) / RARE) * overWorst[pair], meanEffect: 0 };
    }
    for (let branch = firstBranch[pair]; branch < firstBranch[pair + 1]; branch++) {
      below.total(branchStart[branch], branchStart[branch + 1]);
      above.total(branchStart[branch], branchStart[branch + 1]);
    }
    const [under, over] = [below.values, above.values];
    let unbiased = 0;
    let meanEffect = 0;
    for (let i = pairStart[pair], end = pairStart[pair + 1]; i < end; i++) {
      room.leaveOut(probability[i], rows);
      unbiased += room.unbiasedUp * under[i] + room.unbiasedDown * over[i];
      under[i] = -others * (room.upSlope * under[i] + room.downSlope * over[i]);
      meanEffect += probability[i] * under[i];
    }
    return { unbiased: others * unbiased, meanEffect };
  }

  /** Adds each outcome's own value, less `centre`. */
  private addPlain(pair: number, outcome: Float64Array, centre: number): void {
    const { pairStart, branchStart } = this.branches;
    const { reward } = this.table;
    const flow = this.sign * this.flow[pair];
    for (let branch = pairStart[pair]; branch < pairStart[pair + 1]; branch++) {
      const shared = this.future[branch] - centre;
      for (let i = branchStart[branch], end = branchStart[branch + 1]; i < end; i++)
        outcome[i] += flow * reward[i] + shared;
    }
  }
}
