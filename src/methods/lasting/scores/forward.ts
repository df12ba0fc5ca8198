// The transpose of the backward pass. Ω(y, x) is how much the bound falls as F(y|x) rises, and starts as each band's width:
//
//     Ω'(y − reward_i, next_i) += Ω(y, x) · π_e(a) · (π + (1 − π)·κ'(m)) · P̂_i
import { max } from 'd3-array';

import { CENSORED_SLOT, type ValuedOutcome, STATE_OFFSET, worstSeen } from '../../tables/branches.js';
import { imaginedOutcome } from '../../tables/extremes.js';
import { BandReader, Bands } from '../bands.js';
import { type Laws, meanReturns } from '../laws.js';
import type { Plan, RowGroup } from '../plan/plan.js';
import type { StepInput } from '../step.js';
import { kinkOf, NO_TILT, tiltedChance } from '../tilt.js';
import type { Credits, TableCredit } from './credits.js';
import type { Trail, TrailStep } from './trail.js';

/** Where nothing has any chance, Ω grows without limit. It stops here, so that it still multiplies with 0. */
const MOST_OMEGA = 1e250;

/** Returns how far one more row could move the bound where there are no data. */
export function creditLaws(credits: Credits, { plan, first, steps }: Trail): number {
  let omega: Float64Array = new Float64Array((first.nodes.length + 1) * first.slots);
  plan.model.start.forEach((share, state) => weighMean(omega, first, state + STATE_OFFSET, share));
  const imaginedWithNoData = new Float64Array(first.slots);
  for (const taken of steps) {
    const { input, bias, mixed } = taken;
    for (let at = 0; at < bias.length; at++) credits.allowance += omega[at] * bias[at];
    const forward = new ForwardStep(plan, taken, omega);
    for (const [index, group] of input.groups.entries())
      forward.creditRows(group, mixed[index], credits.of(group.table, group.levelled));
    if (plan.meetsNoData) forward.creditNoData(imaginedWithNoData);
    omega = forward.following;
    for (let at = 0; at < omega.length; at++) if (omega[at] > MOST_OMEGA) omega[at] = MOST_OMEGA;
  }
  return max(imaginedWithNoData)!;
}

/** Adds the Ω of `weight` times a slot's mean. */
function weighMean(omega: Float64Array, { nodes, slots }: Laws, slot: number, weight: number): void {
  for (let band = 1; band < nodes.length; band++)
    omega[band * slots + slot] += weight * (nodes[band] - nodes[band - 1]);
}

class ForwardStep {
  /** Ω at the next step. */
  readonly following: Float64Array;
  private readonly input: StepInput;
  private readonly bands: Bands;
  private readonly worst: ValuedOutcome;
  /** By band, Y after the imagined outcome. */
  private readonly imagined: Float64Array;

  constructor(
    { model, sign, tables }: Plan,
    { input, laws }: TrailStep,
    private readonly omega: Float64Array,
  ) {
    const { step, later, discount } = (this.input = input);
    const future = meanReturns(later, discount);
    this.following = new Float64Array((later.nodes.length + 1) * later.slots);
    this.bands = new Bands(laws.nodes, later, discount);
    this.worst = worstSeen(tables[step], sign, future);
    this.imagined = this.bands.after(imaginedOutcome(model, tables[step], sign, future));
  }

  creditRows(group: RowGroup, mixed: Float64Array, { entry, action, imagined, rows }: TableCredit): void {
    const { omega, bands, input } = this;
    const { pair, state, weight, table, isChosen, moved } = group;
    const { slots, pairStart, probability, move } = group.levelled;
    const { a, b } = isChosen ? input.tilt : NO_TILT;
    const { b: steep, pivot } = kinkOf({ a, b });
    const reader = new BandReader(bands, group);
    const onMove = new Float64Array(group.moveCount);
    for (let band = 1; band < bands.nodes.length; band++) {
      const after = reader.read(band);
      const noData = input.worst === undefined ? 0 : bands.certain(band, input.worst);
      for (let row = 0; row < pair.length; row++) {
        const flow = weight[row] * omega[band * slots + state[row] + STATE_OFFSET];
        if (flow === 0) continue;
        const own = pair[row];
        const m = mixed[band * pair.length + row];
        const propensity = table.propensity[own];
        const passed = flow * (propensity + (1 - propensity) * (m <= pivot ? steep : a));
        for (let i = pairStart[own], end = pairStart[own + 1]; i < end; i++) {
          entry[i] += passed * (m - after[move[i]]);
          onMove[move[i]] += passed * probability[i];
        }
        const withRow = m + (this.imagined[band] - m) / (rows[own] + 1);
        imagined[own] += flow * (tiltedChance(withRow, propensity, a, b) - tiltedChance(m, propensity, a, b));
        // Pairs whose rows were all lost have no row here, so each propensity's effect is taken relative to theirs.
        const tilted = tiltedChance(m, 0, a, b);
        if (moved) action[moved.from[row]] += (flow / moved.propensity[moved.from[row]]) * (noData - tilted);
        else action[own] += isChosen ? flow * (tilted - m) : (flow / propensity) * (noData - m);
      }
      reader.handOn(onMove, this.following);
    }
  }

  /** Adds to `imagined`, for each slot, the fall from a row with the worst outcome in place of no data. */
  creditNoData(imagined: Float64Array): void {
    const { omega, bands, worst } = this;
    const { nodes, later, discount } = bands;
    const { states, unseen } = this.input.selection;
    let onWorst = 0;
    for (let band = 1; band < nodes.length; band++) {
      const rise = this.imagined[band] - bands.certain(band, worst.value);
      let total = omega[band * later.slots + CENSORED_SLOT];
      for (let index = 0; index < states.length; index++) {
        if (unseen[index] === 0) continue;
        const flow = unseen[index] * omega[band * later.slots + states[index] + STATE_OFFSET];
        total += flow;
        imagined[states[index] + STATE_OFFSET] += flow * rise;
      }
      if (band === 1 || nodes[band - 1] + bands.rounding < worst.value)
        onWorst = total / (nodes[band] - nodes[band - 1]);
    }
    // No data is the mean of the worst outcome. Where that is a node it takes the slope just below, which at a kink is
    // too steep, but a step's return cannot weigh more than its discount.
    weighMean(this.following, later, worst.slot, discount * Math.min(onWorst, discount ** this.input.step));
  }
}
