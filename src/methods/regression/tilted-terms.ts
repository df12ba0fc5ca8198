// The forward pass under a hidden factor, which corrects the laws' errors on the held-out episodes. Given where κ's kinks
// are put, the worst case is the mean of a concave function U of the remaining return, whose slope Ω(y) is a weight:
//
//     term = Σ over phases of   Σ_a π_e(a) · E U  (under m if the row took a, and κ(m) if not)   −  E_m U′
//     Ω′(y) = Ω(y) · π_e(A) · (1 + (1 − π)/π · κ′(m(y)))  +  its stratum's shortfall(y) / the rows that took the arm
//
// and U′, moved by the reward, is the next phase's U. Where the row's own action matters, the second term of Ω′ has the
// movers' π_e in place of the row's. The shortfall balances the weights on the strata, as weights.ts
// balances the value's on its basis. reference.ts has the plain version.
import { END } from '../../model/episodes.js';
import type { PhaseLaws } from './laws.js';
import { NO_DATA } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { type AtNodes, Utilities } from './utilities.js';
import { inversePropensities } from './weights.js';

/** Adds each held-out episode's term to `terms`. */
export function addTiltedTerms(log: OrderedLog, laws: readonly PhaseLaws[], terms: Float64Array): void {
  let before: Utilities | undefined;
  for (const own of laws) before = new PhasePass(log, own, before, laws[0].collapses).addTo(terms);
}

class PhasePass implements AtNodes {
  readonly utility: Float64Array;
  readonly flow: Float64Array;
  private readonly after: Utilities;
  /** With a slot for each stratum: the weight that its rows need, less what those that took the arm carry. */
  private readonly shortfall: Utilities;
  /** For each stratum, the sampling weight of the rows that took the arm. */
  private readonly takers: Float64Array;
  /** For each stratum, totals over the other rows whose U is straight: of its slope, and of that times their scale. */
  private readonly straight: Float64Array;
  private readonly inverse: ReturnType<typeof inversePropensities>;

  constructor(
    private readonly log: OrderedLog,
    private readonly laws: PhaseLaws,
    private readonly before: Utilities | undefined,
    isFresh: boolean,
  ) {
    const { heldOut, strata } = laws.fit;
    const { offerStart, isTaken } = laws.phase;
    let taken = 0;
    for (const row of heldOut)
      for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) taken += isTaken[offer];
    const hasFlows = isFresh && laws.after !== undefined;
    this.utility = new Float64Array(laws.size);
    this.flow = new Float64Array(laws.size);
    this.after = new Utilities(laws, taken, hasFlows);
    this.shortfall = new Utilities(laws, strata.length, hasFlows);
    this.takers = new Float64Array(strata.length);
    this.straight = new Float64Array(2 * strata.length);
    this.inverse = inversePropensities(log, laws.phase);
  }

  addTo(terms: Float64Array): Utilities {
    const { after, straight } = this;
    const { episode } = this.log;
    const { rows, rowOf } = this.laws.phase;
    const { heldOut } = this.laws.fit;
    for (let place = 0; place < heldOut.length; place++)
      terms[episode[rows[heldOut[place]]]] += this.enter(heldOut[place]);
    this.laws.byStratum.forEach(({ nodes }, stratum) => {
      this.setLine(nodes, straight[2 * stratum], 0, straight[2 * stratum + 1]);
      this.addWeight(this.shortfall, stratum, stratum, 0, 1);
    });
    for (let slot = after.count - 1; slot >= 0; slot--)
      terms[episode[rows[rowOf[after.offer[slot]]]]] += this.leave(slot);
    return after;
  }

  /** Returns Σ π_e · E U, and starts U′ for each offer taken. */
  private enter(row: number): number {
    const { laws, before, after, flow } = this;
    const { rows, offerStart, policyProbability, isTaken } = laws.phase;
    const { stratumOf, centre: centres, scale: scales } = laws.fit;
    const first = before ? before.firstInto[row] - 1 : -1;
    const end = first < 0 ? first : before!.endOfRow(first);
    const isCurved = first >= 0 && !laws.collapses;
    const sampling = this.log.weight[rows[row]];

    // At the start, and after a fresh factor's step, U is the straight line of this slope.
    let line = before ? 0 : 1;
    let term = 0;
    if (first >= 0 && laws.collapses) {
      const mean = laws.meanAt(row);
      const { low, high, highShare } = laws.valuesAround(mean);
      term = (1 - highShare) * this.arriving(first, end, low);
      line = (1 - highShare) * flow[0];
      term += highShare * this.arriving(first, end, high);
      line += highShare * flow[0];
      term -= line * mean;
    }
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const stratum = stratumOf[offer];
      const probability = policyProbability[offer];
      if (isTaken[offer]) {
        after.offer[after.count++] = offer;
        this.takers[stratum] += sampling;
      }
      if (!isCurved && line === 0) continue;
      const centre = laws.sign * centres[offer];
      const scale = scales[offer];
      if (stratum === NO_DATA) {
        term += probability * (isCurved ? this.arriving(first, end, laws.worst) : line * laws.worst);
      } else if (!isCurved && !isTaken[offer]) {
        term += probability * line * (centre + scale * laws.byStratum[stratum].boundingMean);
        this.straight[2 * stratum] += sampling * probability * line;
        this.straight[2 * stratum + 1] += sampling * probability * line * scale;
      } else {
        const { nodes } = laws.byStratum[stratum];
        this.setLine(nodes, line, line * centre, line * scale);
        for (let slot = first; isCurved && slot < end; slot++) before!.addOver(this, slot, nodes, centre, scale);
        const mean = isTaken[offer] ? this.take(offer, stratum, sampling) : this.pass(stratum, sampling * probability);
        term += probability * mean;
      }
    }
    return term;
  }

  private setLine(nodes: Float64Array, weight: number, intercept: number, slope: number): void {
    const { utility, flow } = this;
    for (let j = 0; j < nodes.length; j++) {
      utility[j] = intercept + slope * nodes[j];
      flow[j] = weight;
    }
  }

  /** U at one value, from these slots of the phase before. */
  private arriving(first: number, end: number, value: number): number {
    this.utility[0] = this.flow[0] = 0;
    for (let slot = first; slot < end; slot++) this.before!.addAt(this, slot, value);
    return this.utility[0];
  }

  /** E U for a row that did not take the arm. */
  private pass(stratum: number, weight: number): number {
    const { utility } = this;
    const { byStratum, size } = this.laws;
    const { tiltedBelow } = byStratum[stratum];
    let mean = utility[size - 1];
    for (let j = 0; j + 1 < size; j++) mean -= (utility[j + 1] - utility[j]) * tiltedBelow[j];
    this.addWeight(this.shortfall, stratum, stratum, 0, weight);
    return mean;
  }

  /** E U for a row that took it. */
  private take(offer: number, stratum: number, sampling: number): number {
    const { utility } = this;
    const { phase, byStratum, size, fit } = this.laws;
    const { below, dispersion } = byStratum[stratum];
    let mean = utility[size - 1];
    let rise = 0;
    for (let j = 0; j + 1 < size; j++) {
      const m = below[j];
      const part = (utility[j + 1] - utility[j]) * m;
      mean -= part;
      rise += part * (1 - m);
    }
    // Ω's size is its mean over m(1 − m), where the errors that it multiplies lie.
    const odds = this.inverse(offer, rise / (dispersion * fit.scale[offer]) || 0) - 1;
    const movers = phase.moverProbability[offer] * odds;
    this.addWeight(this.after, this.after.count - 1, stratum, phase.policyProbability[offer], movers);
    if (movers > 0) this.addWeight(this.shortfall, stratum, stratum, 0, -sampling * movers);
    return mean;
  }

  /** Adds Ω · (plain + tilted · κ′) to a slot. */
  private addWeight(into: Utilities, slot: number, stratum: number, plain: number, tilted: number): void {
    const { utility, flow } = this;
    const { byStratum, size } = this.laws;
    const { slope, ratio } = byStratum[stratum];
    const { values, flows } = into;
    for (let j = 0; j + 1 < size; j++) {
      values[slot * size + j] += (utility[j + 1] - utility[j]) * (plain + tilted * slope[j]);
    }
    if (!into.hasFlows) return;
    for (let j = 0; j < size; j++) flows[slot * size + j] += flow[j] * (plain + tilted * ratio[j]);
  }

  /** Completes one U′. Returns −E_m U′, plus U′ at the reward if the episode ends. */
  private leave(slot: number): number {
    const { after, shortfall } = this;
    const { phase, fit, byStratum, size } = this.laws;
    const { values, flows } = after;
    const stratum = fit.stratumOf[after.offer[slot]];
    const { below } = byStratum[stratum];
    const part = 1 / this.takers[stratum];
    let term = 0;
    for (let j = size - 2, value = 0; j >= 0; j--) {
      const rise = values[slot * size + j] + part * shortfall.values[stratum * size + j];
      values[slot * size + j] = value -= rise;
      term += rise * below[j];
    }
    for (let j = 0; after.hasFlows && j < size; j++)
      flows[slot * size + j] += part * shortfall.flows[stratum * size + j];
    const to = phase.next[phase.rowOf[after.offer[slot]]];
    if (to !== END) {
      after.firstInto[to] = slot + 1;
      return term;
    }
    this.utility[0] = 0;
    after.addAt(this, slot, 0);
    return term + this.utility[0];
  }
}
