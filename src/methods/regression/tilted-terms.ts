// The forward pass under a hidden factor, which corrects the laws' errors on the held-out episodes. Given where κ's kinks
// are put, the worst case is the mean of a concave function U of the remaining return, whose slope Ω(y) is a weight:
//
//     term = Σ over phases of   Σ_a π_e(a) · E U  (under m if the row took a, and κ(m) if not)   −  E_m U′
//     Ω′(y) = Ω(y) · π_e(A) · (1 + (1 − π)/π · κ′(m(y)))
//
// and U′, moved by the reward, is the next phase's U. With no hidden factor this is the doubly robust term.
import { END } from '../../model/episodes.js';
import type { PhaseLaws } from './laws.js';
import type { OrderedLog } from './ordered-log.js';
import { NO_DATA } from './offers.js';
import { flow, Utilities, utility } from './utilities.js';
import { oddsAgainst, type Weights } from './weights.js';

/** Adds each held-out episode's term to `terms`. */
export function addTiltedTerms(
  log: OrderedLog,
  laws: readonly PhaseLaws[],
  weights: readonly Weights[],
  terms: Float64Array,
): void {
  let before: Utilities | undefined;
  laws.forEach(
    (own, index) => (before = new PhasePass(log, own, weights[index], before, laws[0].collapses).addTo(terms)),
  );
}

class PhasePass {
  private readonly after: Utilities;
  /** With a slot for each stratum: what is to be spread over its rows. */
  private readonly spread: Utilities;

  constructor(
    private readonly log: OrderedLog,
    private readonly laws: PhaseLaws,
    private readonly weights: Weights,
    private readonly before: Utilities | undefined,
    isFresh: boolean,
  ) {
    const hasFlows = isFresh && laws.after !== undefined;
    this.after = new Utilities(laws, weights.takenOffers, hasFlows);
    this.spread = new Utilities(laws, laws.fit.strata.length, hasFlows);
  }

  addTo(terms: Float64Array): Utilities {
    const { after } = this;
    const { episode } = this.log;
    const { rows, rowOf } = this.laws.phase;
    const { heldOut } = this.laws.fit;
    for (let place = 0; place < heldOut.length; place++)
      terms[episode[rows[heldOut[place]]]] += this.enter(heldOut[place]);
    for (let slot = after.count - 1; slot >= 0; slot--)
      terms[episode[rows[rowOf[after.offer[slot]]]]] += this.leave(slot);
    return after;
  }

  /** Returns Σ π_e · E U, and starts U′ for each offer taken. */
  private enter(row: number): number {
    const { laws, before, after } = this;
    const { offerStart, share, isTaken, arm } = laws.phase;
    const { stratumOf, centre: centres, scale: scales } = laws.fit;
    const first = before ? before.firstInto[row] - 1 : -1;
    const end = first < 0 ? first : before!.endOfRow(first);
    const isCurved = first >= 0 && !laws.collapses;

    // At the start, and after a fresh factor's step, U is the straight line of this slope.
    let line = before ? 0 : 1;
    let term = 0;
    if (first >= 0 && laws.collapses) {
      const mean = laws.momentsAt(row).mean;
      const { low, high, highShare } = laws.valuesAround(mean);
      term = (1 - highShare) * this.arriving(first, end, low);
      line = (1 - highShare) * flow[0];
      term += highShare * this.arriving(first, end, high);
      line += highShare * flow[0];
      term -= line * mean;
    }
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const stratum = stratumOf[offer];
      if (isTaken[offer]) after.offer[after.count++] = offer;
      if (!isCurved && line === 0) continue;
      const centre = laws.sign * centres[offer];
      const scale = scales[offer];
      if (stratum === NO_DATA)
        term += share[offer] * (isCurved ? this.arriving(first, end, laws.worst) : line * laws.worst);
      else if (!isCurved && !isTaken[offer] && this.weights.spreadShare[arm[offer]] === 0) {
        term += share[offer] * line * (centre + scale * laws.byStratum[stratum].boundingMean);
      } else {
        const { nodes } = laws.byStratum[stratum];
        for (let j = 0; j < nodes.length; j++) {
          utility[j] = line * (centre + scale * nodes[j]);
          flow[j] = line;
        }
        for (let slot = first; isCurved && slot < end; slot++) before!.addOver(slot, nodes, centre, scale);
        term += share[offer] * (isTaken[offer] ? this.take(offer, stratum) : this.pass(offer, stratum));
      }
    }
    return term;
  }

  /** U at one value, from these slots of the phase before. */
  private arriving(first: number, end: number, value: number): number {
    utility[0] = flow[0] = 0;
    for (let slot = first; slot < end; slot++) this.before!.addAt(slot, value);
    return utility[0];
  }

  /** E U for a row that did not take the arm. */
  private pass(offer: number, stratum: number): number {
    const { rows, rowOf, share, arm } = this.laws.phase;
    const { byStratum, size } = this.laws;
    const { tiltedBelow } = byStratum[stratum];
    let mean = utility[size - 1];
    for (let j = 0; j + 1 < size; j++) mean -= (utility[j + 1] - utility[j]) * tiltedBelow[j];
    const spread = share[offer] * this.weights.spreadShare[arm[offer]];
    if (spread > 0) this.addWeight(this.spread, stratum, stratum, 0, spread * this.log.weight[rows[rowOf[offer]]]);
    return mean;
  }

  /** E U for a row that took it. */
  private take(offer: number, stratum: number): number {
    const { phase, byStratum, size, fit } = this.laws;
    const { below, spread: lawSpread } = byStratum[stratum];
    let mean = utility[size - 1];
    let rise = 0;
    for (let j = 0; j + 1 < size; j++) {
      const m = below[j];
      const part = (utility[j + 1] - utility[j]) * m;
      mean -= part;
      rise += part * (1 - m);
    }
    const share = phase.share[offer];
    const odds = this.weights.stretch[phase.arm[offer]] * oddsAgainst(phase, offer);
    // The cap is on Ω's mean over the law's spread, where the errors that it multiplies lie.
    const weight = (share * (1 + odds) * rise) / (lawSpread * fit.scale[offer]);
    const kept = weight > this.weights.cap[stratum] ? this.weights.cap[stratum] / weight : 1;
    this.addWeight(this.after, this.after.count - 1, stratum, share * kept, share * kept * odds);
    if (kept < 1) {
      const spread = share * (1 - kept) * this.log.weight[phase.rows[phase.rowOf[offer]]];
      this.addWeight(this.spread, stratum, stratum, spread, spread * odds);
    }
    return mean;
  }

  /** Adds Ω · (plain + tilted · κ′) to a slot. */
  private addWeight(into: Utilities, slot: number, stratum: number, plain: number, tilted: number): void {
    const { byStratum, size } = this.laws;
    const { slope, ratio } = byStratum[stratum];
    const { values, flows } = into;
    into.isLive[slot] = 1;
    for (let j = 0; j + 1 < size; j++) {
      values[slot * size + j] += (utility[j + 1] - utility[j]) * (plain + tilted * slope[j]);
    }
    if (!into.hasFlows) return;
    for (let j = 0; j < size; j++) flows[slot * size + j] += flow[j] * (plain + tilted * ratio[j]);
  }

  /** Completes one U′. Returns −E_m U′, plus U′ at the reward if the episode ends. */
  private leave(slot: number): number {
    const { after, spread } = this;
    const { phase, fit, byStratum, size } = this.laws;
    const { values, flows } = after;
    const stratum = fit.stratumOf[after.offer[slot]];
    if (!after.isLive[slot] && !spread.isLive[stratum]) return 0;
    const { below } = byStratum[stratum];
    const part = 1 / this.weights.takers[stratum];
    let term = 0;
    for (let j = size - 2, value = 0; j >= 0; j--) {
      const rise = values[slot * size + j] + part * spread.values[stratum * size + j];
      values[slot * size + j] = value -= rise;
      term += rise * below[j];
    }
    if (after.hasFlows && spread.isLive[stratum]) {
      for (let j = 0; j < size; j++) flows[slot * size + j] += part * spread.flows[stratum * size + j];
    }
    const to = phase.next[phase.rowOf[after.offer[slot]]];
    if (to !== END) {
      after.firstInto[to] = slot + 1;
      return term;
    }
    utility[0] = 0;
    after.addAt(slot, 0);
    return term + utility[0];
  }
}
