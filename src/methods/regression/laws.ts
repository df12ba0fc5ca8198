// The backward pass under a hidden factor, for one fold. Each stratum gets the law m of its remaining return, from its
// rows' own next laws, and the worst law κ(m) for the rows that did not take its arm. Rewards are multiplied by `sign`.
import { END } from '../../model/episodes.js';
import type { Range, Sign } from '../../model/objective.js';
import { NO_TILT, type Strengths, type Tilt, tiltAt } from '../lasting/tilt.js';
import { GRID_NODES, nodesAround, nodesAt, StratumLaw } from './law.js';
import { NO_DATA } from './offers.js';
import { signed, type Phase, worstOutcome } from './phases.js';
import { MOST_PER_LAW, type Stratified, type Stratum } from './strata.js';

/** Past this Γ nothing changes, and infinity would give 0 · ∞. */
export const STRONGEST = 1e9;

export interface Tilting extends Strengths {
  /** Only for a fresh factor, whose laws collapse to their means after their step: each phase's error in those means. */
  readonly errors?: Float64Array;
  readonly sign: Sign;
}

/** The same with no hidden factor. */
export function untilted(tilting: Tilting): Tilting {
  return { ...tilting, gamma: 1, delta: Infinity };
}

export function tiltIn({ isAction, step, gammaPower }: Phase, tilting: Tilting): Tilt {
  return isAction ? tiltAt({ ...tilting, gamma: Math.min(tilting.gamma ** gammaPower, STRONGEST) }, step) : NO_TILT;
}

export function lawsOf(phases: readonly Phase[], fits: readonly Stratified[], tilting: Tilting): PhaseLaws[] {
  const { sign, errors } = tilting;
  const laws: PhaseLaws[] = [];
  const worst = Float64Array.from(fits, ({ extremes }) => signed(extremes, sign).lower);
  const needsWorst = phases.some(({ hasNoData }) => hasNoData);
  for (let index = phases.length - 1; index >= 0; index--) {
    const { returns, step } = phases[index];
    if (needsWorst) {
      const least = worstOutcome(phases, index, sign, (at, row) => laws[at].meanAt(row), worst);
      worst[index] = Math.min(worst[index], least);
    }
    // A fresh factor's laws hold later steps' means, which take any values.
    const values = !errors || step === phases.at(-1)!.step ? returns : undefined;
    const error = errors?.[index] ?? 0;
    laws[index] = new PhaseLaws(phases[index], fits[index], tilting, worst[index], laws[index + 1], values, error);
  }
  return laws;
}

export class PhaseLaws {
  /** By stratum. An offer's own law is that of sign · centre + scale · x, where x has its stratum's. */
  readonly byStratum: readonly StratumLaw[];
  /** The nodes in each. */
  readonly size: number;
  readonly sign: Sign;
  /** Whether the phase before sees only the mean of this phase's laws, give or take `error`. */
  readonly collapses: boolean;
  private readonly possible: Range;

  /** `worst` is the value of having no data. With `values`, the laws lie on those and are exact. */
  constructor(
    readonly phase: Phase,
    readonly fit: Stratified,
    tilting: Tilting,
    readonly worst: number,
    readonly after: PhaseLaws | undefined,
    values: Float64Array | undefined,
    readonly error: number,
  ) {
    const { errors, sign } = tilting;
    const tilt = tiltIn(phase, tilting);
    this.sign = sign;
    this.possible = signed(phase.possible, sign);
    this.collapses = !!errors && phase.isAction;
    const nodes = values && nodesAt(values, sign);
    this.size = nodes?.length ?? GRID_NODES;
    const later = new Float64Array(MOST_PER_LAW);
    this.byStratum = fit.strata.map((stratum) => {
      if (after && (!nodes || after.collapses)) this.writeLaterMeans(stratum, later);
      const law = new StratumLaw(nodes ?? this.nodesFor(stratum, later), !nodes);
      this.fill(law, stratum, later);
      law.finish(tilt, stratum.weight.length);
      return law;
    });
  }

  /** The mean of F = Σ π_e · [π·m + (1 − π)·κ(m)] at a row, with all that μ knows of the row beyond its stratum. */
  meanAt(row: number): number {
    const { offerStart, policyProbability } = this.phase;
    let mean = 0;
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++)
      mean += policyProbability[offer] * this.meanOf(offer);
    return mean;
  }

  private meanOf(offer: number): number {
    const { stratumOf, strata, mean, scale } = this.fit;
    if (stratumOf[offer] === NO_DATA) return this.worst;
    const law = this.byStratum[stratumOf[offer]];
    const plain = this.phase.untilted[offer];
    const x = plain * law.mean + (1 - plain) * law.tiltedMean;
    return this.sign * (mean[offer] - strata[stratumOf[offer]].level) + scale[offer] * x;
  }

  /** The variance of F at a row, about its `mean`. */
  private varianceAt(row: number, mean: number): number {
    if (this.collapses) return this.error * this.error;
    const { offerStart, policyProbability, untilted: share } = this.phase;
    const { stratumOf, scale } = this.fit;
    let variance = 0;
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const apart = policyProbability[offer] === 1 ? 0 : this.meanOf(offer) - mean;
      variance += policyProbability[offer] * apart * apart;
      if (stratumOf[offer] === NO_DATA) continue;
      const law = this.byStratum[stratumOf[offer]];
      const plain = share[offer];
      const between = plain * (law.mean - law.tiltedMean) * (law.mean - law.tiltedMean);
      variance +=
        policyProbability[offer] *
        scale[offer] *
        scale[offer] *
        (plain * law.variance + (1 - plain) * (law.tiltedVariance + between));
    }
    return variance;
  }

  /** The two values that stand for a fitted one: `error` to each side, or as far as the rewards allow, with its mean. */
  valuesAround(mean: number): { low: number; high: number; highShare: number } {
    const { lower, upper } = this.possible;
    const down = Math.max(0, Math.min(this.error, mean - lower));
    const up = Math.max(0, Math.min(this.error, upper - mean));
    return { low: mean - down, high: mean + up, highShare: down && down / (down + up) };
  }

  /** For each offer that a stratum learns from, the mean of its next row's F. */
  private writeLaterMeans({ next }: Stratum, later: Float64Array): void {
    for (let i = 0; i < next.length; i++) later[i] = next[i] === END ? 0 : this.after!.meanAt(next[i]);
  }

  /** Puts the nodes where the law is, however far Γ has moved it. */
  private nodesFor({ weight, next, shrink, shift, range }: Stratum, later: Float64Array): number[] {
    const { sign, after } = this;
    let mass = 0;
    let total = 0;
    let square = 0;
    for (let i = 0; i < weight.length; i++) {
      const variance = next[i] === END ? 0 : after!.varianceAt(next[i], later[i]);
      const x = (sign * shift[i] + later[i]) * shrink[i];
      mass += weight[i];
      total += weight[i] * x;
      square += weight[i] * (x * x + variance * shrink[i] * shrink[i]);
    }
    const mean = total / mass;
    return nodesAround(mean, Math.sqrt(Math.max(0, square / mass - mean * mean)), signed(range, sign));
  }

  private fill(law: StratumLaw, { weight, next, shrink, shift }: Stratum, later: Float64Array): void {
    const { sign, after } = this;
    for (let i = 0; i < weight.length; i++) {
      const earned = sign * shift[i];
      if (next[i] === END) law.addAtom(earned * shrink[i], weight[i]);
      else if (after!.collapses) {
        const { low, high, highShare } = after!.valuesAround(later[i]);
        law.addAtom((earned + low) * shrink[i], weight[i] * (1 - highShare));
        law.addAtom((earned + high) * shrink[i], weight[i] * highShare);
      } else after!.addTo(law, next[i], earned, shrink[i], weight[i]);
    }
  }

  /** Adds a row's F, moved by `shift` and then multiplied by `shrink`, to a law of the phase before. */
  private addTo(law: StratumLaw, row: number, shift: number, shrink: number, weight: number): void {
    const { offerStart, policyProbability, untilted: share } = this.phase;
    const { stratumOf, centre, scale } = this.fit;
    for (let offer = offerStart[row]; offer < offerStart[row + 1]; offer++) {
      const own = weight * policyProbability[offer];
      if (own === 0) continue;
      if (stratumOf[offer] === NO_DATA) law.addAtom((shift + this.worst) * shrink, own);
      else {
        const origin = (shift + this.sign * centre[offer]) * shrink;
        const plain = own * share[offer];
        law.addMixture(this.byStratum[stratumOf[offer]], origin, scale[offer] * shrink, plain, own - plain);
      }
    }
  }
}
