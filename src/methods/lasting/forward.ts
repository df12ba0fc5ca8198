// The transpose of the backward pass. Ω(y, x) is how much the bound falls as F(y|x) rises, and starts as each band's width:
//
//     Ω'(y − reward_i, next_i) += Ω(y, x) · π_e(a) · (π + (1 − π)·κ'(m)) · P̂_i
import { type Outcome, STATE_OFFSET, worstSeen } from '../tables/branches.js';
import { imaginedOutcome } from '../tables/extremes.js';
import type { Account, Accounts } from './accounts.js';
import type { NoisyLaws } from './allowance.js';
import { END_SLOT, type Laws, means, Overlap } from './laws.js';
import type { Plan } from './plan.js';
import { BandReader } from './stage.js';
import { CENSORED_SLOT } from './step.js';
import { kinkOf, NO_TILT, type Tilt, tilted } from './tilt.js';

/** Where nothing has any chance, Ω grows without limit. It stops here, so that it still multiplies with 0. */
const MOST_OMEGA = 1e250;

/** One band of one step, as a part's rows see it. */
interface Band {
  readonly omega: Float64Array;
  /** The distribution function of having no data, and of the imagined outcome. */
  readonly noData: number;
  readonly imagined: number;
}

export class ForwardPass {
  /** For each slot, the fall from a row with the worst outcome in place of no data. */
  readonly imaginedWithNoData: Float64Array;
  private omega: Float64Array;
  /** The weight on each move, in the band in hand. */
  private pull = new Float64Array(0);

  constructor(
    private readonly accounts: Accounts,
    private readonly plan: Plan,
    { nodes, slots }: Laws,
  ) {
    this.imaginedWithNoData = new Float64Array(slots);
    this.omega = new Float64Array((nodes.length + 1) * slots);
    for (let band = 1; band < nodes.length; band++) {
      const width = nodes[band] - nodes[band - 1];
      plan.model.start.forEach((share, state) => (this.omega[band * slots + STATE_OFFSET + state] = width * share));
    }
  }

  take(step: number, tilt: Tilt, { laws: { nodes, slots }, bias, mixed }: NoisyLaws, later: Laws): void {
    for (let at = 0; at < bias.length; at++) this.accounts.allowance += this.omega[at] * bias[at];
    const { model, sign, discount, stages, tables, meetsNoData } = this.plan;
    const future = means(later, discount);
    const worst = worstSeen(tables[step], sign, future);
    const imagined = imaginedOutcome(model, tables[step], sign, future);
    const overlap = new Overlap(later, nodes, discount);
    const readers = stages[step].parts.map((part) => new BandReader(part, overlap));
    const following = new Float64Array((later.nodes.length + 1) * slots);
    const afterImagined = overlap.after(imagined);
    let onWorst = 0;
    for (let band = 1; band < nodes.length; band++) {
      const at = {
        omega: this.omega.subarray(band * slots, (band + 1) * slots),
        noData: meetsNoData ? overlap.point(band, worst.value) : 0,
        imagined: afterImagined(band),
      };
      for (const [index, reader] of readers.entries()) {
        reader.shift(band);
        const ofBand = mixed[index].subarray(band * reader.part.rows.pair.length);
        this.credit(
          reader,
          ofBand,
          this.accounts.of(reader.part.rows.table, reader.part.moves, step),
          reader.part.isChosen ? tilt : NO_TILT,
          at,
        );
        this.passOn(reader, overlap, band, following);
      }
      if (!meetsNoData) continue;
      const weight = this.creditNoData(step, at);
      if (band === 1 || nodes[band - 1] + overlap.rounding < worst.value)
        onWorst = weight / (nodes[band] - nodes[band - 1]);
    }
    // No data is the mean of the worst outcome. Where that is a node it takes the slope just below, which at a kink is
    // too steep, but a step's return cannot weigh more than its discount.
    spreadOverMean(following, later, worst, discount * Math.min(onWorst, discount ** step));
    for (let index = 0; index < following.length; index++)
      if (following[index] > MOST_OMEGA) following[index] = MOST_OMEGA;
    this.omega = following;
  }

  private credit({ part, after }: BandReader, mixed: Float64Array, account: Account, { a, b }: Tilt, band: Band): void {
    const { pair, state, weight, table } = part.rows;
    const { pairStart, probability, move } = part.moves;
    const { entry, action, imagined, rows } = account;
    const { omega } = band;
    const pull = this.pull.length < after.length ? (this.pull = new Float64Array(after.length)) : this.pull;
    const { b: steep, pivot } = kinkOf({ a, b });
    for (let row = 0; row < pair.length; row++) {
      const flow = weight[row] * omega[state[row] + STATE_OFFSET];
      if (flow === 0) continue;
      const own = pair[row];
      const m = mixed[row];
      const propensity = table.propensity[own];
      const passed = flow * (propensity + (1 - propensity) * (m <= pivot ? steep : a));
      for (let i = pairStart[own], end = pairStart[own + 1]; i < end; i++) {
        entry[i] += passed * (after[move[i]] - m);
        pull[move[i]] += passed * probability[i];
      }
      const bent = tilted(m, propensity, a, b);
      imagined[own] += flow * (tilted(m + (band.imagined - m) / (rows[own] + 1), propensity, a, b) - bent);
      // Pairs whose rows were all lost have no row here, so each propensity's effect is taken relative to theirs.
      action[own] += part.isChosen ? flow * (m - tilted(m, 0, a, b)) : (flow / propensity) * (m - band.noData);
    }
  }

  private passOn({ part, reached }: BandReader, overlap: Overlap, band: number, following: Float64Array): void {
    const { pull } = this;
    const width = overlap.later.slots;
    for (let index = 0; index < part.shifts.length; index++) {
      const { reward, base, slots } = part.shifts[index];
      pull[base + END_SLOT] = 0;
      if (slots.length === 0) continue;
      overlap.find(band, reward, reached[index]);
      for (let covered = 0; covered < overlap.count; covered++) {
        const [share, from] = [overlap.share[covered], (overlap.first + covered) * width];
        for (let at = 0; at < slots.length; at++) following[from + slots[at]] += share * pull[base + slots[at]];
      }
      for (let at = 0; at < slots.length; at++) pull[base + slots[at]] = 0;
    }
  }

  /** Returns the band's weight on having no data. */
  private creditNoData(step: number, { omega, noData, imagined }: Band): number {
    const { states, unseen } = this.plan.stages[step].selection;
    let total = omega[CENSORED_SLOT];
    for (let index = 0; index < states.length; index++) {
      if (unseen[index] === 0) continue;
      const slot = states[index] + STATE_OFFSET;
      total += unseen[index] * omega[slot];
      this.imaginedWithNoData[slot] += unseen[index] * omega[slot] * (imagined - noData);
    }
    return total;
  }
}

function spreadOverMean(omega: Float64Array, { nodes, slots }: Laws, { slot }: Outcome, weight: number): void {
  for (let band = 1; band < nodes.length; band++)
    omega[band * slots + slot] += weight * (nodes[band] - nodes[band - 1]);
}
