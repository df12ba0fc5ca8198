import type { PhaseLaws } from './laws.js';

/** U and the flow, at some points. */
export interface AtPoints {
  readonly utility: Float64Array;
  readonly flow: Float64Array;
}

/**
 * For each offer taken in one phase, in a slot of its own, the concave function U′ of the remaining return whose slope is
 * the episode's weight. The slots are in order of row, and a row has at most two: its action, and "as logged".
 *
 * U′ is its stratum's part, from the shortfall, plus its own. Where U was a line, its own is plain · x + tilted · ∫κ′,
 * which takes two numbers and no pass over the nodes. Elsewhere it is a curve.
 */
export class Utilities {
  count = 0;
  readonly offer: Int32Array;
  readonly plain: Float64Array;
  readonly tilted: Float64Array;
  /** For each row of the next phase, 1 more than the first slot that leads to it. */
  readonly firstInto: Int32Array;

  // Each of these has a run of nodes for each curve or stratum. A slot with no curve has the first, which is 0.
  private readonly curves: AtPoints;
  private readonly shared: AtPoints;
  /** ∫κ′. */
  private readonly integral: Float64Array;
  private readonly curveStart: Int32Array;
  private curveCount = 0;
  // Their means under m.
  private readonly curveMean: Float64Array;
  private readonly sharedMean: Float64Array;
  private readonly integralMean: Float64Array;
  /** One slot's U′ at every node. */
  private readonly whole: Float64Array;

  /** Only a fresh factor has flows: the weight that goes on from an outcome at each node. */
  constructor(
    private readonly laws: PhaseLaws,
    slots: number,
    curves: number,
    readonly hasFlows: boolean,
  ) {
    const { size, byStratum } = laws;
    this.offer = new Int32Array(slots);
    this.plain = new Float64Array(slots);
    this.tilted = new Float64Array(slots);
    this.firstInto = new Int32Array(laws.after?.phase.rows.length ?? 0);
    this.curves = atPoints((curves + 1) * size, hasFlows);
    this.shared = atPoints(byStratum.length * size, hasFlows);
    this.integral = new Float64Array(byStratum.length * size);
    this.curveStart = new Int32Array(slots);
    this.curveMean = new Float64Array(slots);
    this.sharedMean = new Float64Array(byStratum.length);
    this.integralMean = new Float64Array(byStratum.length);
    this.whole = new Float64Array(size);
  }

  /** Gives a slot the curve whose slope is U's times plain + tilted · κ′. */
  setCurve(slot: number, stratum: number, from: AtPoints, plain: number, tilted: number): void {
    const start = (this.curveStart[slot] = ++this.curveCount * this.laws.size);
    this.curveMean[slot] = this.integrate(stratum, from.utility, plain, tilted, this.curves.utility, start);
    if (this.hasFlows) this.passOn(stratum, from.flow, plain, tilted, this.curves.flow, start);
  }

  /** Gives all of a stratum's slots the part whose slope is that of the `shortfall` times share · κ′. */
  setShared(stratum: number, shortfall: AtPoints, share: number): void {
    const start = stratum * this.laws.size;
    this.sharedMean[stratum] = this.integrate(stratum, shortfall.utility, 0, share, this.shared.utility, start);
    if (this.hasFlows) this.passOn(stratum, shortfall.flow, 0, share, this.shared.flow, start);
    this.whole.set(this.laws.byStratum[stratum].nodes);
    this.integralMean[stratum] = this.integrate(stratum, this.whole, 0, 1, this.integral, start);
  }

  /** Returns the mean under m of what it writes. That is 0 at the top, since κ′ can be huge at the bottom. */
  private integrate(
    stratum: number,
    utility: Float64Array,
    plain: number,
    tilted: number,
    into: Float64Array,
    start: number,
  ): number {
    const { slope, below } = this.laws.byStratum[stratum];
    let value = 0;
    let mean = 0;
    for (let j = this.laws.size - 2; j >= 0; j--) {
      const rise = (utility[j + 1] - utility[j]) * (plain + tilted * slope[j]);
      into[start + j] = value -= rise;
      mean -= rise * below[j];
    }
    return mean;
  }

  private passOn(
    stratum: number,
    flow: Float64Array,
    plain: number,
    tilted: number,
    into: Float64Array,
    start: number,
  ): void {
    const { ratio } = this.laws.byStratum[stratum];
    for (let j = 0; j < ratio.length; j++) into[start + j] = flow[j] * (plain + tilted * ratio[j]);
  }

  /** E_m U′. */
  meanOf(slot: number): number {
    const { fit, byStratum } = this.laws;
    const offer = this.offer[slot];
    const stratum = fit.stratumOf[offer];
    const own = this.plain[slot] * byStratum[stratum].mean + this.tilted[slot] * this.integralMean[stratum];
    return this.sharedMean[stratum] + this.curveMean[slot] + fit.scale[offer] * own;
  }

  /** One past the last slot of the row whose first is `slot`. */
  endOfRow(slot: number): number {
    const { rowOf } = this.laws.phase;
    return slot + 1 < this.count && rowOf[this.offer[slot + 1]] === rowOf[this.offer[slot]] ? slot + 2 : slot + 1;
  }

  /** Adds `share` of U′ and of the flow, at the row's reward plus `rest`, to one place. Beyond the nodes U′ goes straight on. */
  addAt({ utility, flow }: AtPoints, place: number, slot: number, rest: number, share: number): void {
    const { byStratum, fit, size } = this.laws;
    const stratum = fit.stratumOf[this.offer[slot]];
    const law = byStratum[stratum];
    const x = this.position(slot, rest);
    const j = law.intervalOf(x);
    const fraction = (x - law.nodes[j]) * law.density[j];
    const at = stratum * size + j;
    const own = this.curveStart[slot] + j;
    const plain = this.plain[slot];
    const tilted = this.tilted[slot];
    const ofLine = fit.scale[this.offer[slot]] * (plain * x + tilted * between(this.integral, at, fraction));
    utility[place] +=
      share * (ofLine + between(this.shared.utility, at, fraction) + between(this.curves.utility, own, fraction));
    if (!this.hasFlows) return;
    const within = Math.max(0, Math.min(1, fraction));
    const ratio = law.ratio[j] + within * (law.ratio[j + 1] - law.ratio[j]);
    flow[place] +=
      share * (plain + tilted * ratio + between(this.shared.flow, at, within) + between(this.curves.flow, own, within));
  }

  /** The same at centre + scale · x, for each of the ascending `points` x and in its place. */
  addOver(into: AtPoints, slot: number, points: readonly number[], centre: number, scale: number): void {
    if (this.hasFlows) {
      for (let k = 0; k < points.length; k++) this.addAt(into, k, slot, centre + scale * points[k], 1);
      return;
    }
    const { byStratum, fit, size } = this.laws;
    const { nodes, density } = byStratum[fit.stratumOf[this.offer[slot]]];
    const { utility } = into;
    const whole = this.atNodes(slot);
    const origin = this.position(slot, centre);
    const ratio = scale / fit.scale[this.offer[slot]];
    for (let k = 0, j = 0; k < points.length; k++) {
      const x = origin + ratio * points[k];
      while (j + 2 < size && x >= nodes[j + 1]) j++;
      utility[k] += between(whole, j, (x - nodes[j]) * density[j]);
    }
  }

  private atNodes(slot: number): Float64Array {
    const { whole, integral } = this;
    const { byStratum, fit, size } = this.laws;
    const stratum = fit.stratumOf[this.offer[slot]];
    const { nodes } = byStratum[stratum];
    const shared = this.shared.utility;
    const curves = this.curves.utility;
    const start = stratum * size;
    const own = this.curveStart[slot];
    const plain = fit.scale[this.offer[slot]] * this.plain[slot];
    const tilted = fit.scale[this.offer[slot]] * this.tilted[slot];
    if (plain === 0 && tilted === 0) for (let j = 0; j < size; j++) whole[j] = shared[start + j] + curves[own + j];
    else for (let j = 0; j < size; j++) whole[j] = shared[start + j] + plain * nodes[j] + tilted * integral[start + j];
    return whole;
  }

  /** The row's reward plus `rest`, in its stratum's units. */
  private position(slot: number, rest: number): number {
    const { phase, fit, sign } = this.laws;
    const offer = this.offer[slot];
    return (sign * (phase.reward[phase.rowOf[offer]] - fit.centre[offer]) + rest) / fit.scale[offer];
  }
}

export function atPoints(count: number, hasFlows = true): AtPoints {
  return { utility: new Float64Array(count), flow: new Float64Array(hasFlows ? count : 0) };
}

function between(values: Float64Array, at: number, fraction: number): number {
  return values[at + 1] - (1 - fraction) * (values[at + 1] - values[at]);
}
