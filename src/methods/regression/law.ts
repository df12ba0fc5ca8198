import type { Range, Sign } from '../../model/objective.js';
import type { Tilt } from '../lasting/tilt.js';
import { MOST_NODES } from './phases.js';

const INNER_NODES = 24;
/** The nodes of a law whose values are many: the inner ones, and one at each end of its range. */
export const GRID_NODES = INNER_NODES + 2;
/** The inner nodes reach this many deviations from the mean, and are closest within `DENSE` of it. */
const REACH = 5;
const DENSE = 1.5;
/** Keeps nodes apart, as a share of the range. */
const MARGIN = 1e-5;

/** Small typed arrays take far longer to make. A copy of this holds doubles from the start, so loops see one kind of array. */
const ZEROS = Array.from(new Float64Array(MOST_NODES).fill(0.5)).fill(0);

/** Nodes that span `range`, and move continuously with the mean and the deviation. */
export function nodesAround(anyMean: number, deviation: number, { lower, upper }: Range): number[] {
  const nodes = ZEROS.slice(0, GRID_NODES);
  const margin = MARGIN * (upper - lower) + 1e-9 * Math.abs(lower) || 1;
  const mean = Math.max(lower, Math.min(upper, anyMean));
  const unit = DENSE * Math.max(deviation, margin);
  const first = Math.asinh(Math.max(-REACH / DENSE, (lower - mean) / unit));
  const last = Math.asinh(Math.min(REACH / DENSE, (upper + margin - mean) / unit));
  const growth = Math.exp((last - first) / (INNER_NODES - 1));
  for (let j = 1, power = Math.exp(first); j <= INNER_NODES; j++, power *= growth) {
    nodes[j] = mean + (unit * (power - 1 / power)) / 2;
  }
  nodes[0] = lower - margin;
  nodes[INNER_NODES + 1] = upper + 2 * margin;
  return nodes;
}

/** Nodes at just these values, or their negatives. */
export function nodesAt(values: Float64Array, sign: Sign): number[] {
  const nodes = ZEROS.slice(0, Math.max(2, values.length));
  values.forEach((value, j) => (nodes[sign > 0 ? j : values.length - 1 - j] = sign * value));
  if (values.length === 1) nodes[1] = nodes[0] + 1 + Math.abs(nodes[0]);
  return nodes;
}

/** One stratum's law m on ascending nodes, and its worst law κ(m). Interval j lies between nodes j and j + 1. */
export class StratumLaw {
  readonly mass: number[];
  readonly tiltedMass: number[];
  /** The factor by which κ multiplies a node's mass. */
  readonly ratio: number[];
  /** For each interval: m, the chance of lying below it; κ(m); κ′(m); and 1 over its width. */
  readonly below: number[];
  readonly tiltedBelow: number[];
  readonly slope: number[];
  readonly density: number[];
  // These are unknown until it is finished.
  mean = NaN;
  variance = NaN;
  tiltedMean = NaN;
  tiltedVariance = NaN;
  /** The mean by `tiltedBelow`, which is not made to rise to 1 as `tiltedMass` is. */
  boundingMean = NaN;
  /** ∫m(1 − m). */
  dispersion = NaN;

  constructor(
    readonly nodes: readonly number[],
    private readonly hasFarEnds: boolean,
  ) {
    const zeros = (): number[] => ZEROS.slice(0, nodes.length);
    this.mass = zeros();
    this.tiltedMass = zeros();
    this.ratio = zeros();
    this.below = zeros();
    this.tiltedBelow = zeros();
    this.slope = zeros();
    this.density = zeros();
    for (let j = 0; j + 1 < nodes.length; j++) this.density[j] = 1 / (nodes[j + 1] - nodes[j]);
  }

  /** The interval that holds x, or the nearest. */
  intervalOf(x: number): number {
    const { nodes } = this;
    let low = 0;
    for (let left = nodes.length - 1; left > 1; left -= left >> 1)
      low += +(nodes[low + (left >> 1)] <= x) * (left >> 1);
    return low;
  }

  /** An atom is split between its two neighbours so that its mean stays. κ is concave, so that only widens a bound. */
  addAtom(x: number, weight: number): void {
    const j = this.intervalOf(x);
    split(this.mass, j, (x - this.nodes[j]) * this.density[j], weight);
  }

  /** Adds the law of origin + scale · x, where x has `plain` parts of another law and `tilted` parts of its κ. */
  addMixture(other: StratumLaw, origin: number, scale: number, plain: number, tilted: number): void {
    const { nodes, density, mass } = this;
    const { nodes: atoms, mass: plainMass, tiltedMass } = other;
    const last = nodes.length - 2;
    for (let k = 0, j = 0; k < atoms.length; k++) {
      const x = origin + scale * atoms[k];
      while (j < last && x >= nodes[j + 1]) j++;
      split(mass, j, (x - nodes[j]) * density[j], plain * plainMass[k] + tilted * tiltedMass[k]);
    }
  }

  /**
   * Any mixture of κ's two lines lies above κ, and so gives a valid bound. Near the kink the `rows` behind m cannot tell
   * which is lower, and blending them there keeps the bound continuous in Γ.
   */
  finish({ a, b }: Tilt, rows: number): void {
    const { nodes, mass, tiltedMass, below, tiltedBelow, slope, ratio } = this;
    const top = nodes.length - 1;
    const kink = b > a ? (1 - a) / (b - a) : 0.5;
    const blur = Math.min(kink, Math.sqrt((kink * (1 - kink)) / rows));
    // Where the kink lies in a tail too thin for the rows to show, the others all go to the lowest node.
    const mostSteep = Math.min(1, 4 * kink * (rows + 2) - 1);
    const total = mass.reduce((sum, part) => sum + part);
    this.mean = this.variance = this.tiltedMean = this.tiltedVariance = this.dispersion = 0;
    this.boundingMean = nodes[top];
    for (let j = 0, m = 0, tilted = 0; j <= top; j++) {
      mass[j] /= total;
      ratio[j] = a + (b - a) * Math.max(0, Math.min(1, (kink - m) / Math.max(mass[j], 0.5 / rows)));
      below[j] = m = j < top ? m + mass[j] : 1;
      const steepShare = Math.max(0, Math.min(mostSteep, 0.5 + (kink - m) / blur));
      slope[j] = a + steepShare * (b - a);
      tiltedBelow[j] = steepShare * b * m + (1 - steepShare) * (1 - a * (1 - m));
      tiltedMass[j] = (j < top ? Math.max(tilted, Math.min(1, tiltedBelow[j])) : 1) - tilted;
      tilted += tiltedMass[j];
      this.mean += mass[j] * nodes[j];
      this.tiltedMean += tiltedMass[j] * nodes[j];
      if (j === top) break;
      this.boundingMean -= (nodes[j + 1] - nodes[j]) * tiltedBelow[j];
      this.dispersion += (nodes[j + 1] - nodes[j]) * m * (1 - m);
    }
    // Mass split off to a far end would swell the variance, and so coarsen every earlier phase's nodes.
    const inset = +this.hasFarEnds;
    for (let j = 0; j <= top; j++) {
      const x = nodes[Math.max(inset, Math.min(top - inset, j))];
      this.variance += mass[j] * (x - this.mean) ** 2;
      this.tiltedVariance += tiltedMass[j] * (x - this.tiltedMean) ** 2;
    }
  }
}

function split(mass: number[], j: number, fraction: number, weight: number): void {
  const upper = fraction <= 0 ? 0 : fraction >= 1 ? weight : weight * fraction;
  mass[j] += weight - upper;
  mass[j + 1] += upper;
}
