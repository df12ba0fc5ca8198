import type { Range } from '../../model/objective.js';
import type { Tilt } from '../lasting/tilt.js';

const INNER_NODES = 24;
/** The inner nodes reach this many deviations from the mean, and are closest within `DENSE` of it. */
const REACH = 5;
const DENSE = 1.5;
/** Keeps nodes apart, as a share of the range. */
const MARGIN = 1e-5;

/** A law on ascending nodes. Interval j runs from node j to node j + 1. */
export class Law {
  readonly mass: Float64Array;
  readonly tiltedMass: Float64Array;
  /** For each interval: m, the chance of lying below it; κ(m); and κ′(m). */
  readonly below: Float64Array;
  readonly tiltedBelow: Float64Array;
  readonly slope: Float64Array;
  /** 1 over each interval's width. */
  readonly density: Float64Array;
  /** For each node, the factor by which κ multiplies its mass. */
  readonly ratio: Float64Array;
  mean = 0;
  square = 0;
  tiltedMean = 0;
  tiltedSquare = 0;
  /** The mean that `tiltedBelow` gives, which need not be a law. */
  boundingMean = 0;
  /** ∫ m·(1 − m). */
  spread = 0;

  private constructor(readonly nodes: Float64Array) {
    const { length } = nodes;
    const store = new Float64Array(7 * length);
    const part = (index: number): Float64Array => store.subarray(index * length, (index + 1) * length);
    [this.mass, this.tiltedMass, this.below, this.tiltedBelow, this.slope, this.density, this.ratio] = [
      0, 1, 2, 3, 4, 5, 6,
    ].map(part);
    for (let j = 0; j + 1 < length; j++) this.density[j] = 1 / (nodes[j + 1] - nodes[j]);
  }

  static on(values: Float64Array): Law {
    return new Law(values.length > 1 ? values : Float64Array.of(values[0], values[0] + 1 + Math.abs(values[0])));
  }

  /** Nodes that span `range`, and move continuously with the mean and the deviation. */
  static around(anyMean: number, anyDeviation: number, { lower, upper }: Range): Law {
    const margin = MARGIN * (upper - lower + Math.abs(lower) + Math.abs(upper)) || 1;
    const mean = Math.max(lower, Math.min(upper, anyMean));
    const unit = DENSE * Math.max(anyDeviation, margin);
    const [first, last] = [lower - mean, upper + margin - mean].map((gap) =>
      Math.asinh(Math.max(-REACH / DENSE, Math.min(REACH / DENSE, gap / unit))),
    );
    const nodes = new Float64Array(INNER_NODES + 2);
    for (let j = 0; j < INNER_NODES; j++)
      nodes[j + 1] = mean + unit * Math.sinh(first + ((last - first) * j) / (INNER_NODES - 1));
    nodes[0] = lower - margin;
    nodes[INNER_NODES + 1] = upper + 2 * margin;
    return new Law(nodes);
  }

  /** The interval that holds x, or the nearest. */
  intervalOf(x: number): number {
    const { nodes } = this;
    let low = 0;
    for (let high = nodes.length - 2; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (nodes[middle] <= x) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** An atom is split between its two neighbours so that its mean stays. κ is concave, so that only widens a bound. */
  addOne(x: number, weight: number): void {
    const j = this.intervalOf(x);
    const upper = weight * Math.max(0, Math.min(1, (x - this.nodes[j]) * this.density[j]));
    this.mass[j] += weight - upper;
    this.mass[j + 1] += upper;
  }

  /** Adds the law of origin + scale · x, where x has `plain` parts of another law and `tilted` parts of its κ. */
  addMixture(other: Law, origin: number, scale: number, plain: number, tilted: number): void {
    const { nodes, mass, density } = this;
    const { nodes: from, mass: plainMass, tiltedMass } = other;
    const last = nodes.length - 2;
    for (let k = 0, j = 0; k < from.length; k++) {
      const x = origin + scale * from[k];
      const weight = plain * plainMass[k] + tilted * tiltedMass[k];
      while (j < last && x >= nodes[j + 1]) j++;
      const fraction = (x - nodes[j]) * density[j];
      const upper = fraction <= 0 ? 0 : fraction >= 1 ? weight : weight * fraction;
      mass[j] += weight - upper;
      mass[j + 1] += upper;
    }
  }

  /**
   * Any mixture of κ's two lines lies above κ, and so gives a valid bound. Near the kink, at m = τ, the `rows` behind m
   * cannot tell which is lower. Blending them there keeps the bound continuous in Γ.
   */
  finish({ a, b }: Tilt, rows: number): this {
    const { nodes, mass, tiltedMass, below, tiltedBelow, slope, ratio } = this;
    const total = mass.reduce((sum, part) => sum + part, 0);
    const kink = b > a ? (1 - a) / (b - a) : 0.5;
    const blur = Math.min(kink, Math.sqrt((kink * (1 - kink)) / rows));
    let [m, tilted] = [0, 0];
    for (let j = 0; j < nodes.length; j++) {
      const [before, tiltedBefore] = [m, tilted];
      mass[j] /= total;
      m = j + 1 < nodes.length ? m + mass[j] : 1;
      // Half an imagined row below everything: a tail too thin for the rows to show gets the lowest node.
      const steepShare = Math.max(0, Math.min(1, 0.5 + (kink - (rows * m + 0.5) / (rows + 1)) / blur));
      below[j] = m;
      slope[j] = a + steepShare * (b - a);
      tiltedBelow[j] = steepShare * b * m + (1 - steepShare) * (1 - a * (1 - m));
      tilted = j + 1 < nodes.length ? Math.max(tilted, Math.min(1, tiltedBelow[j])) : 1;
      tiltedMass[j] = tilted - tiltedBefore;
      ratio[j] = a + (b - a) * Math.max(0, Math.min(1, (kink - before) / Math.max(mass[j], 0.5 / rows)));
      this.mean += mass[j] * nodes[j];
      this.square += mass[j] * nodes[j] ** 2;
      this.tiltedMean += tiltedMass[j] * nodes[j];
      this.tiltedSquare += tiltedMass[j] * nodes[j] ** 2;
    }
    this.boundingMean = nodes[nodes.length - 1];
    for (let j = 0; j + 1 < nodes.length; j++) {
      this.boundingMean -= (nodes[j + 1] - nodes[j]) * tiltedBelow[j];
      this.spread += (nodes[j + 1] - nodes[j]) * below[j] * (1 - below[j]);
    }
    return this;
  }
}
