// The forward pass under a hidden factor, which corrects the laws' errors on the held-out episodes. Given where κ's kinks
// are put, the worst case is the mean of a concave function U of the remaining return, whose slope Ω is a weight. The
// shortfall balances those weights on the strata, as weights.ts balances the value's on its basis.
// reference.ts has the equation and the plain version. Read that first.
import { END } from '../../model/episodes.js';
import type { PhaseLaws } from './laws.js';
import { NO_DATA } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { atPoints, type AtPoints, Utilities } from './utilities.js';
import { inversePropensities } from './weights.js';

/** Adds each held-out episode's term to `terms`, at the place that `placeOfRow` gives its rows. */
export function addTiltedTerms(
  log: OrderedLog,
  laws: readonly PhaseLaws[],
  terms: Float64Array,
  placeOfRow: Int32Array,
): void {
  let before: Utilities | undefined;
  for (const own of laws) before = new PhasePass(log, own, before, laws[0].collapses).addTo(terms, placeOfRow);
}

class PhasePass {
  /** U at the nodes of the offer in hand. */
  private readonly current: AtPoints;
  private readonly after: Utilities;
  /** For each stratum and node, the total of need · U over the rows whose U is curved. */
  private readonly shortfall: AtPoints;
  /** For each stratum, totals over those whose U is a line: of need times its slope, and of that times their scale. */
  private readonly straight: Float64Array;
  /** For each stratum, the sampling weight of the rows that took the arm. */
  private readonly takers: Float64Array;
  private readonly inverse: ReturnType<typeof inversePropensities>;

  constructor(
    private readonly log: OrderedLog,
    private readonly laws: PhaseLaws,
    private readonly before: Utilities | undefined,
    isFresh: boolean,
  ) {
    const strata = laws.byStratum.length;
    const taken = takenIn(laws);
    this.current = atPoints(laws.size);
    this.after = new Utilities(laws, taken, before && !laws.collapses ? taken : 0, isFresh && laws.after !== undefined);
    this.shortfall = atPoints(strata * laws.size);
    this.straight = new Float64Array(2 * strata);
    this.takers = new Float64Array(strata);
    this.inverse = inversePropensities(log, laws.phase);
  }

  addTo(terms: Float64Array, placeOfRow: Int32Array): Utilities {
    const { after } = this;
    const { rows, rowOf } = this.laws.phase;
    const { heldOut } = this.laws.fit;
    for (let at = 0; at < heldOut.length; at++) terms[placeOfRow[rows[heldOut[at]]]] += this.enter(heldOut[at]);
    for (let stratum = 0; stratum < this.takers.length; stratum++) this.shareShortfall(stratum);
    for (let slot = after.count - 1; slot >= 0; slot--)
      terms[placeOfRow[rows[rowOf[after.offer[slot]]]]] += this.leave(slot);
    return after;
  }

  /** Returns Σ π_e · E U, and starts U′ for each offer taken. */
  private enter(row: number): number {
    const { laws, before, current } = this;
    if (!before) return this.enterStraight(row, 1);
    const first = before.firstInto[row] - 1;
    if (first < 0) return this.enterStraight(row, 0);
    const end = before.endOfRow(first);
    if (!laws.collapses) return this.enterCurved(row, first, end);

    const mean = laws.meanAt(row);
    const { low, high, highShare } = laws.valuesAround(mean);
    current.utility[0] = current.flow[0] = 0;
    for (let slot = first; slot < end; slot++) {
      before.addAt(current, 0, slot, low, 1 - highShare);
      before.addAt(current, 0, slot, high, highShare);
    }
    return current.utility[0] - current.flow[0] * mean + this.enterStraight(row, current.flow[0]);
  }

  /** U is the line through 0 with this slope. */
  private enterStraight(row: number, slope: number): number {
    const { laws, after, straight } = this;
    const { rows, offerStart, policyProbability, isTaken } = laws.phase;
    const { stratumOf, centre, scale } = laws.fit;
    const sampling = this.log.weight[rows[row]];
    let term = 0;
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const stratum = stratumOf[offer];
      const slot = isTaken[offer] ? this.newSlot(offer, stratum, sampling) : -1;
      if (slope === 0) continue;
      const probability = policyProbability[offer];
      if (stratum === NO_DATA) {
        term += probability * laws.worst;
        continue;
      }
      const law = laws.byStratum[stratum];
      let need = probability;
      if (slot >= 0) {
        need = -this.oddsOf(offer, law.dispersion > 0 ? slope : 0);
        after.plain[slot] = slope * probability;
        after.tilted[slot] = slope * -need;
      }
      term += probability * (laws.sign * centre[offer] + scale[offer] * (slot >= 0 ? law.mean : law.boundingMean));
      straight[2 * stratum] += sampling * need * slope;
      straight[2 * stratum + 1] += sampling * need * slope * scale[offer];
    }
    return slope * term;
  }

  /** U is the sum of these slots of the phase before. */
  private enterCurved(row: number, first: number, end: number): number {
    const { laws, current } = this;
    const { rows, offerStart, policyProbability, isTaken } = laws.phase;
    const { stratumOf, centre, scale } = laws.fit;
    const sampling = this.log.weight[rows[row]];
    let term = 0;
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const stratum = stratumOf[offer];
      const probability = policyProbability[offer];
      for (let j = 0; j < laws.size; j++) current.utility[j] = current.flow[j] = 0;
      if (stratum === NO_DATA) {
        for (let slot = first; slot < end; slot++) this.before!.addAt(current, 0, slot, laws.worst, 1);
        term += probability * current.utility[0];
        continue;
      }
      const { nodes, below, tiltedBelow, dispersion } = laws.byStratum[stratum];
      for (let slot = first; slot < end; slot++)
        this.before!.addOver(current, slot, nodes, laws.sign * centre[offer], scale[offer]);
      let need = probability;
      if (isTaken[offer]) {
        need = -this.oddsOf(offer, spreadOf(current.utility, below) / (dispersion * scale[offer]) || 0);
        this.after.setCurve(this.newSlot(offer, stratum, sampling), stratum, current, probability, -need);
      }
      term += probability * meanUnder(current.utility, isTaken[offer] ? below : tiltedBelow);
      this.addToShortfall(stratum, sampling * need);
    }
    return term;
  }

  private newSlot(offer: number, stratum: number, sampling: number): number {
    this.takers[stratum] += sampling;
    this.after.offer[this.after.count] = offer;
    return this.after.count++;
  }

  /** For a taken offer whose row has this weight. */
  private oddsOf(offer: number, weight: number): number {
    return this.laws.phase.moverProbability[offer] * (this.inverse(offer, weight) - 1);
  }

  private addToShortfall(stratum: number, need: number): void {
    const { utility, flow } = this.current;
    const { shortfall } = this;
    const start = stratum * utility.length;
    for (let j = 0; j < utility.length; j++) shortfall.utility[start + j] += need * utility[j];
    for (let j = 0; this.after.hasFlows && j < flow.length; j++) shortfall.flow[start + j] += need * flow[j];
  }

  private shareShortfall(stratum: number): void {
    const { current, shortfall, straight } = this;
    const { nodes } = this.laws.byStratum[stratum];
    for (let j = 0; j < nodes.length; j++) {
      current.utility[j] = shortfall.utility[stratum * nodes.length + j] + straight[2 * stratum + 1] * nodes[j];
      current.flow[j] = shortfall.flow[stratum * nodes.length + j] + straight[2 * stratum];
    }
    this.after.setShared(stratum, current, 1 / this.takers[stratum]);
  }

  /** Returns −E_m U′, plus U′ at the reward if the episode ends. */
  private leave(slot: number): number {
    const { after, current } = this;
    const { next, rowOf } = this.laws.phase;
    const to = next[rowOf[after.offer[slot]]];
    current.utility[0] = 0;
    if (to === END) after.addAt(current, 0, slot, 0, 1);
    else after.firstInto[to] = slot + 1;
    return current.utility[0] - after.meanOf(slot);
  }
}

function takenIn({ phase: { offerStart, isTaken }, fit: { heldOut } }: PhaseLaws): number {
  let taken = 0;
  for (let at = 0; at < heldOut.length; at++)
    for (let offer = offerStart[heldOut[at]]; offer < offerStart[heldOut[at] + 1]; offer++) taken += isTaken[offer];
  return taken;
}

/** E U, from the chance of lying below each interval. */
function meanUnder(utility: Float64Array, below: readonly number[]): number {
  let mean = utility[utility.length - 1];
  for (let j = 0; j + 1 < utility.length; j++) mean -= (utility[j + 1] - utility[j]) * below[j];
  return mean;
}

/** ∫Ω · m(1 − m). Ω's size is its mean there, where the errors that it multiplies lie. */
function spreadOf(utility: Float64Array, below: readonly number[]): number {
  let spread = 0;
  for (let j = 0; j + 1 < utility.length; j++) spread += (utility[j + 1] - utility[j]) * below[j] * (1 - below[j]);
  return spread;
}
