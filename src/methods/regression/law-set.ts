import type { Range } from '../../model/objective.js';
import type { Tilt } from '../lasting/tilt.js';

const INNER_NODES = 24;
/** The nodes of a law whose values are many: the inner ones, and one at each end of its range. */
export const SPREAD_NODES = INNER_NODES + 2;
/** The inner nodes reach this many deviations from the mean, and are closest within `DENSE` of it. */
const REACH = 5;
const DENSE = 1.5;
/** Keeps nodes apart, as a share of the range. */
const MARGIN = 1e-5;

/** The figures of a whole law, at `law * FIGURES +` these. `BOUNDING_MEAN` is from `tiltedBelow`, and `SPREAD` is ∫m(1 − m). */
export const [MEAN, VARIANCE, TILTED_MEAN, TILTED_VARIANCE, BOUNDING_MEAN, SPREAD, FIGURES] = [0, 1, 2, 3, 4, 5, 6];

/** Laws on `size` ascending nodes each. Node j of a law, and the interval above it, are at `law * size + j`. */
export class LawSet {
  readonly nodes: Float64Array;
  readonly mass: Float64Array;
  readonly tiltedMass: Float64Array;
  /** The factor by which κ multiplies a node's mass. */
  readonly ratio: Float64Array;
  /** For each interval: m, the chance of lying below it; κ(m); κ′(m); and 1 over its width. */
  readonly below: Float64Array;
  readonly tiltedBelow: Float64Array;
  readonly slope: Float64Array;
  readonly density: Float64Array;
  readonly figures: Float64Array;
  private hasFarEnds = false;

  constructor(
    count: number,
    readonly size: number,
  ) {
    // One allocation costs a third of nine.
    const store = new Float64Array(count * (8 * size + FIGURES));
    let used = 0;
    const part = (): Float64Array => store.subarray(used, (used += count * size));
    this.nodes = part();
    this.mass = part();
    this.tiltedMass = part();
    this.ratio = part();
    this.below = part();
    this.tiltedBelow = part();
    this.slope = part();
    this.density = part();
    this.figures = store.subarray(used);
  }

  placeAt(law: number, values: Float64Array): void {
    this.nodes.set(values, law * this.size);
    this.measure(law);
  }

  /** Nodes that span `range`, and move continuously with the mean and the deviation. */
  placeAround(law: number, anyMean: number, deviation: number, { lower, upper }: Range): void {
    const { nodes } = this;
    const base = law * this.size;
    const margin = MARGIN * (upper - lower) + 1e-9 * Math.abs(lower) || 1;
    const mean = Math.max(lower, Math.min(upper, anyMean));
    const unit = DENSE * Math.max(deviation, margin);
    const first = Math.asinh(Math.max(-REACH / DENSE, (lower - mean) / unit));
    const last = Math.asinh(Math.min(REACH / DENSE, (upper + margin - mean) / unit));
    const growth = Math.exp((last - first) / (INNER_NODES - 1));
    for (let j = 1, power = Math.exp(first); j <= INNER_NODES; j++, power *= growth) {
      nodes[base + j] = mean + (unit * (power - 1 / power)) / 2;
    }
    this.hasFarEnds = true;
    nodes[base] = lower - margin;
    nodes[base + INNER_NODES + 1] = upper + 2 * margin;
    this.measure(law);
  }

  private measure(law: number): void {
    const { nodes, density, size } = this;
    for (let j = law * size; j < (law + 1) * size - 1; j++) density[j] = 1 / (nodes[j + 1] - nodes[j]);
  }

  /** The interval that holds x, or the nearest. */
  intervalOf(law: number, x: number): number {
    const { nodes, size } = this;
    let low = law * size;
    for (let left = size - 1; left > 1; left -= left >> 1) low += +(nodes[low + (left >> 1)] <= x) * (left >> 1);
    return low;
  }

  /** An atom is split between its two neighbours so that its mean stays. κ is concave, so that only widens a bound. */
  addAtom(law: number, x: number, weight: number): void {
    const j = this.intervalOf(law, x);
    const upper = weight * Math.max(0, Math.min(1, (x - this.nodes[j]) * this.density[j]));
    this.mass[j] += weight - upper;
    this.mass[j + 1] += upper;
  }

  /** Adds the law of origin + scale · x, where x has `plain` parts of a law of another set and `tilted` parts of its κ. */
  addMixture(
    law: number,
    other: LawSet,
    source: number,
    origin: number,
    scale: number,
    plain: number,
    tilted: number,
  ): void {
    const { nodes, mass, density, size } = this;
    const { nodes: from, mass: plainMass, tiltedMass } = other;
    const last = (law + 1) * size - 2;
    for (let k = source * other.size, end = k + other.size, j = law * size; k < end; k++) {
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
   * Any mixture of κ's two lines lies above κ, and so gives a valid bound. Near the kink the `rows` behind m cannot tell
   * which is lower, and blending them there keeps the bound continuous in Γ.
   */
  finish(law: number, { a, b }: Tilt, rows: number): void {
    const { nodes, mass, tiltedMass, below, tiltedBelow, slope, ratio, figures } = this;
    const first = law * this.size;
    const top = first + this.size - 1;
    const at = law * FIGURES;
    const kink = b > a ? (1 - a) / (b - a) : 0.5;
    const blur = Math.min(kink, Math.sqrt((kink * (1 - kink)) / rows));
    // Where the kink lies in a tail too thin for the rows to show, the others all go to the lowest node.
    const mostSteep = Math.min(1, 4 * kink * (rows + 2) - 1);
    let total = 0;
    for (let j = first; j <= top; j++) total += mass[j];
    figures[at + BOUNDING_MEAN] = nodes[top];
    for (let j = first, m = 0, tilted = 0; j <= top; j++) {
      mass[j] /= total;
      ratio[j] = a + (b - a) * Math.max(0, Math.min(1, (kink - m) / Math.max(mass[j], 0.5 / rows)));
      below[j] = m = j < top ? m + mass[j] : 1;
      const steepShare = Math.max(0, Math.min(mostSteep, 0.5 + (kink - m) / blur));
      slope[j] = a + steepShare * (b - a);
      tiltedBelow[j] = steepShare * b * m + (1 - steepShare) * (1 - a * (1 - m));
      tiltedMass[j] = (j < top ? Math.max(tilted, Math.min(1, tiltedBelow[j])) : 1) - tilted;
      tilted += tiltedMass[j];
      figures[at + MEAN] += mass[j] * nodes[j];

      figures[at + TILTED_MEAN] += tiltedMass[j] * nodes[j];

      if (j === top) break;
      figures[at + BOUNDING_MEAN] -= (nodes[j + 1] - nodes[j]) * tiltedBelow[j];
      figures[at + SPREAD] += (nodes[j + 1] - nodes[j]) * m * (1 - m);
    }
    // Mass split off to a far end would swell the variance, and so coarsen every earlier phase's nodes.
    const inset = +this.hasFarEnds;
    for (let j = first; j <= top; j++) {
      const x = nodes[Math.max(first + inset, Math.min(top - inset, j))];
      figures[at + VARIANCE] += mass[j] * (x - figures[at + MEAN]) ** 2;
      figures[at + TILTED_VARIANCE] += tiltedMass[j] * (x - figures[at + TILTED_MEAN]) ** 2;
    }
  }
}
