// The forward pass under a hidden factor, which corrects the laws' errors on the held-out episodes. Given where κ's kinks
// are put, the worst case is the mean of a concave function U of the remaining return, whose slope Ω(y) is a weight:
//
//     term = Σ over stages of   Σ_a π_e(a) · E U  (under m if the row took a, and κ(m) if not)   −  E_m U′
//     Ω′(y) = Ω(y) · π_e(A) · (1 + (1 − π)/π · κ′(m(y)))
//
// and U′, moved by the reward, is the next stage's U. With no hidden factor this is the doubly robust term.
import { END } from '../../model/episodes.js';
import type { Law } from './law.js';
import type { Laws } from './laws.js';
import type { OrderedLog } from './ordered-log.js';
import { MOST_NODES, NO_DATA } from './stages.js';
import { oddsAgainst, type Weights } from './weights.js';

/** U′ for each taken option of one stage, by row. A row has at most two: its action, and "as logged". */
class Utilities {
  count = 0;
  readonly option: Int32Array;
  /** The row's place among the held-out rows. */
  readonly place: Int32Array;
  /** At `slot * MOST_NODES + node`: first U′'s rise over each interval, and then U′ itself, which is 0 at the top. */
  readonly values: Float64Array;
  /** For a fresh factor, the weight that goes on from an outcome at each node. */
  readonly flows: Float64Array;
  /** Whether it is other than 0. */
  readonly isLive: Uint8Array;
  /** For each row of the next stage, 1 more than the first slot of the row that leads to it. */
  readonly firstInto: Int32Array;

  constructor(slots: number, nextRows: number, isFresh: boolean) {
    this.option = new Int32Array(slots);
    this.place = new Int32Array(slots);
    this.values = new Float64Array(slots * MOST_NODES);
    this.flows = new Float64Array(isFresh ? slots * MOST_NODES : 0);
    this.isLive = new Uint8Array(slots);
    this.firstInto = new Int32Array(nextRows);
  }
}

/** Adds each held-out episode's term to `terms`. */
export function addTiltedTerms(log: OrderedLog, laws: Laws, weights: readonly Weights[], terms: Float64Array): void {
  let before: Utilities | undefined;
  for (let index = 0; index < laws.stages.length; index++)
    before = new StagePass(log, laws, index, weights[index], terms, before).run();
}

/** U and the flow at the nodes of the option in hand. */
const utility = new Float64Array(MOST_NODES);
const flow = new Float64Array(MOST_NODES);

class StagePass {
  private readonly after: Utilities;
  /** By stratum: what is to be spread over its rows. */
  private readonly spreadRise: Float64Array;
  private readonly spreadFlow: Float64Array;
  private readonly isSpread: Uint8Array;
  private readonly isFresh: boolean;

  constructor(
    private readonly log: OrderedLog,
    private readonly laws: Laws,
    private readonly index: number,
    private readonly weights: Weights,
    private readonly terms: Float64Array,
    private readonly before?: Utilities,
  ) {
    const strata = laws.laws[index].length;
    const nextRows = laws.stages[index + 1]?.rows.length ?? 0;
    this.isFresh = laws.confounding.isFresh && nextRows > 0;
    this.after = new Utilities(weights.takenOptions, nextRows, this.isFresh);
    this.spreadRise = new Float64Array(strata * MOST_NODES);
    this.spreadFlow = new Float64Array(strata * MOST_NODES);
    this.isSpread = new Uint8Array(strata);
  }

  run(): Utilities {
    const { log, laws, index, after, terms } = this;
    const { rows } = laws.stages[index];
    const { heldOut } = laws.fits[index];
    for (let place = 0; place < heldOut.length; place++) terms[log.episode[rows[heldOut[place]]]] += this.enter(place);
    for (let slot = after.count - 1; slot >= 0; slot--)
      terms[log.episode[rows[heldOut[after.place[slot]]]]] += this.leave(slot);
    return after;
  }

  /** Returns Σ π_e · E U, and starts U′ for each option taken. */
  private enter(place: number): number {
    const { laws, index, before, after } = this;
    const { optionStart, share, isTaken } = laws.stages[index];
    const { stratumOf, heldOut } = laws.fits[index];
    const row = heldOut[place];
    const first = before ? before.firstInto[row] - 1 : -1;
    let end = first + 1;
    if (first >= 0 && end < before!.count && before!.place[end] === before!.place[first]) end++;

    // At the start, and after a fresh factor's step, U is the straight line of this slope.
    let line = before ? 0 : 1;
    let term = 0;
    if (first >= 0 && laws.collapses(index)) {
      const mean = laws.meanAt(index, row);
      utility[0] = flow[0] = 0;
      for (let slot = first; slot < end; slot++) this.pull(slot, ORIGIN, mean, 0, true);
      line = flow[0];
      term = utility[0] - line * mean;
    }
    const isCurved = first >= 0 && !laws.collapses(index);

    for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
      const slot = isTaken[option] ? after.count++ : -1;
      if (slot >= 0) {
        after.option[slot] = option;
        after.place[slot] = place;
      }
      if (!isCurved && line === 0) continue;
      const law = stratumOf[option] === NO_DATA ? undefined : laws.laws[index][stratumOf[option]];
      const nodes = law ? law.nodes : ORIGIN;
      const centre = law ? laws.centre(index, option) : laws.worst[index];
      const scale = laws.scale(index, option);
      if (law && !isCurved && slot < 0 && this.weights.spreadShare[stratumOf[option]] === 0) {
        term += share[option] * line * (centre + scale * law.boundingMean);
        continue;
      }
      for (let j = 0; j < nodes.length; j++) {
        utility[j] = line * (centre + scale * nodes[j]);
        flow[j] = line;
      }
      for (let from = first; isCurved && from < end; from++) this.pull(from, nodes, centre, scale, this.isFresh);
      if (!law) term += share[option] * utility[0];
      else term += slot < 0 ? this.pass(option, law) : this.take(option, law, slot);
    }
    return term;
  }

  /** Adds one U′ of the stage before, at its reward + centre + scale · nodes, to `utility`; and its flow to `flow`. */
  private pull(slot: number, nodes: Float64Array, centre: number, scale: number, withFlow: boolean): void {
    const { laws } = this;
    const index = this.index - 1;
    const { option: options, values, flows } = this.before!;
    const option = options[slot];
    const { reward, rowOf } = laws.stages[index];
    const law = laws.laws[index][laws.fits[index].stratumOf[option]];
    const shrink = 1 / laws.scale(index, option);
    const origin = (laws.confounding.sign * reward[rowOf[option]] + centre - laws.centre(index, option)) * shrink;
    const { nodes: grid, density } = law;
    const base = slot * MOST_NODES;
    const last = grid.length - 2;
    for (let k = 0, j = 0; k < nodes.length; k++) {
      const x = origin + scale * shrink * nodes[k];
      while (j < last && x >= grid[j + 1]) j++;
      const fraction = (x - grid[j]) * density[j];
      utility[k] += values[base + j + 1] - (1 - fraction) * (values[base + j + 1] - values[base + j]);
      if (withFlow)
        flow[k] += flows[base + j] + Math.max(0, Math.min(1, fraction)) * (flows[base + j + 1] - flows[base + j]);
    }
  }

  /** For a row that did not take the arm. */
  private pass(option: number, law: Law): number {
    const { rows, rowOf, share } = this.laws.stages[this.index];
    const stratum = this.laws.fits[this.index].stratumOf[option];
    const { tiltedBelow, nodes } = law;
    const top = nodes.length - 1;
    let mean = utility[top];
    for (let j = 0; j < top; j++) mean -= (utility[j + 1] - utility[j]) * tiltedBelow[j];
    const spread = share[option] * this.weights.spreadShare[stratum] * this.log.weight[rows[rowOf[option]]];
    if (spread > 0) {
      this.isSpread[stratum] = 1;
      this.addTilted(law, 0, spread, this.spreadRise, this.spreadFlow, stratum);
    }
    return share[option] * mean;
  }

  /** For a row that took it. */
  private take(option: number, law: Law, slot: number): number {
    const stage = this.laws.stages[this.index];
    const stratum = this.laws.fits[this.index].stratumOf[option];
    const { below, nodes } = law;
    const top = nodes.length - 1;
    let mean = utility[top];
    let rise = 0;
    for (let j = 0; j < top; j++) {
      const part = (utility[j + 1] - utility[j]) * below[j];
      mean -= part;
      rise += part * (1 - below[j]);
    }
    const share = stage.share[option];
    const odds = this.weights.stretch[stratum] * oddsAgainst(stage, option);
    // The cap is on Ω's mean over the law's spread, where the errors that it multiplies lie.
    const weight = (share * (1 + odds) * rise) / (law.spread * this.laws.scale(this.index, option));
    const kept = weight > this.weights.cap[stratum] ? this.weights.cap[stratum] / weight : 1;
    this.after.isLive[slot] = 1;
    this.addTilted(law, share * kept, share * kept * odds, this.after.values, this.after.flows, slot);
    if (kept < 1) {
      const spread = share * (1 - kept) * this.log.weight[stage.rows[stage.rowOf[option]]];
      this.isSpread[stratum] = 1;
      this.addTilted(law, spread, spread * odds, this.spreadRise, this.spreadFlow, stratum);
    }
    return share * mean;
  }

  /** Adds Ω · (plain + tilted · κ′). */
  private addTilted(
    law: Law,
    plain: number,
    tilted: number,
    rises: Float64Array,
    flows: Float64Array,
    slot: number,
  ): void {
    const { slope, ratio, nodes } = law;
    const base = slot * MOST_NODES;
    for (let j = 0; j + 1 < nodes.length; j++)
      rises[base + j] += (utility[j + 1] - utility[j]) * (plain + tilted * slope[j]);
    if (this.isFresh) for (let j = 0; j < nodes.length; j++) flows[base + j] += flow[j] * (plain + tilted * ratio[j]);
  }

  /** Completes one U′. Returns −E_m U′, plus U′ at the reward if the episode ends. */
  private leave(slot: number): number {
    const { laws, index, after } = this;
    const { values, flows } = after;
    const option = after.option[slot];
    const stratum = laws.fits[index].stratumOf[option];
    if (!after.isLive[slot] && !this.isSpread[stratum]) return 0;
    const { rowOf, next, reward } = laws.stages[index];
    const law = laws.laws[index][stratum];
    const { nodes, below, density } = law;
    const base = slot * MOST_NODES;
    const from = stratum * MOST_NODES;
    const part = 1 / this.weights.takers[stratum];
    let term = 0;
    for (let j = nodes.length - 2; j >= 0; j--) {
      const rise = values[base + j] + part * this.spreadRise[from + j];
      values[base + j] = values[base + j + 1] - rise;
      term += rise * below[j];
    }
    if (this.isFresh) for (let j = 0; j < nodes.length; j++) flows[base + j] += part * this.spreadFlow[from + j];
    const row = rowOf[option];
    if (next[row] !== END) {
      after.firstInto[next[row]] = slot + 1;
      return term;
    }
    const x = (laws.confounding.sign * reward[row] - laws.centre(index, option)) / laws.scale(index, option);
    const j = law.intervalOf(x);
    return term + values[base + j] + (x - nodes[j]) * density[j] * (values[base + j + 1] - values[base + j]);
  }
}

/** The nodes of a point mass. */
const ORIGIN = Float64Array.of(0);
