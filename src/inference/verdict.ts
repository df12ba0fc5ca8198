import type { Side } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Benchmark, Compared, Estimate, FrontierPoint, Outcome, Tipping, Verdict } from './evaluation.js';
import { interpolated, type Margin, type Probe, tippingPoint } from './tipping.js';

const POINT_TOLERANCE = 1e-6;
/** Sampling error is far larger than this, and the frontier takes many searches. */
const ROUGH_TOLERANCE = 2e-3;
const HUGE_GAMMA = 1e6;

/** The default grid of Γ, and a few more. */
const LADDER = [1.1, 1.25, 1.5, 2, 3, 5, 10, 30, 100, Infinity];

const FRONTIER_DELTAS = [1.25, 1.5, 2, 3, 5, 10, 30, Infinity];
const SURFACE_STEPS = 10;
const SURFACE_DELTAS = [1, 1.25, 1.5, 2, 3, 5, 10, 30, 100, Infinity];
const HORIZONS_SHOWN = 6;

/** A policy under a hidden factor of some strength. */
export interface Point {
  readonly policy: NamedPolicy;
  readonly gamma: number;
  readonly delta: number;
  /** By default both. The other side's figures are then absent. */
  readonly side?: Side;
  /** By default the analysis's own. */
  readonly horizon?: number;
}

export interface Answer extends Point, Compared {
  readonly gap: number;
  /** Its interval took a pass over the resamples. */
  readonly isResampled: boolean;
}

/** One method on one data set, against the baseline. Verdicts ask it for what they need, and run nothing themselves. */
export interface Bounder {
  bounds(points: readonly Point[]): Promise<Answer[]>;
  /** The same with intervals, if sampling error is allowed for. */
  withIntervals(points: readonly Point[]): Promise<Answer[]>;
}

/** Bounds at some points, the first of them at Γ = 1. The others may lack their intervals. */
export type Grid = readonly Answer[];

/** A policy set against the baseline. */
export class Comparison {
  readonly verdict: Verdict['verdict'];
  readonly cause: Verdict['cause'];
  /** The side of the gain that would overturn the verdict. */
  private readonly side: Side;

  /** Differences within `tie` are rounding. */
  constructor(
    private readonly bounder: Bounder,
    readonly grid: Grid,
    private readonly better: Outcome['better'],
    private readonly tie: number,
  ) {
    const { gain } = grid[0];
    const isApart = gain.lower > tie || gain.upper < -tie;
    const worstCase = better === 'higher' ? 'lower' : 'upper';
    this.side = !isApart ? worstCase : gain.lower > tie ? 'lower' : 'upper';
    if (!isApart || this.sureMargin(gain) <= 0) this.cause = largerCause(grid, tie);
    this.verdict = this.cause ? 'undecided' : this.side === worstCase ? 'better' : 'worse';
    if (this.cause) this.side = worstCase;
  }

  get policy(): NamedPolicy {
    return this.grid[0].policy;
  }

  /** The same comparison by another method. */
  by(bounder: Bounder, grid: Grid): Comparison {
    return new Comparison(bounder, grid, this.better, this.tie);
  }

  /** The bounds under one hidden factor, and whether the verdict survives them and their interval. */
  async heldAgainst(gamma: number, delta: number): Promise<Benchmark['atYardstick'][number]> {
    const { policy } = this;
    const answers = await this.bounder.withIntervals([delta, Infinity].map((delta) => ({ policy, gamma, delta })));
    const [verdictHolds, holdsAtAnyDelta] = answers.map(({ gain }) => !this.cause && this.sureMargin(gain) > 0);
    return {
      policy: policy.name,
      ...compared(answers[0]),
      verdictHolds,
      holdsAtAnyDelta,
      atAnyDelta: compared(answers[1]),
    };
  }

  async tipping(delta: number): Promise<Tipping> {
    const hasInterval = this.grid[0].gain.ciLower !== undefined;
    if (this.cause) return hasInterval ? { tippingGamma: 1, tippingGammaCi: 1 } : { tippingGamma: 1 };
    const tippingGamma = await this.root(delta, POINT_TOLERANCE);
    if (!hasInterval) return { tippingGamma };
    return { tippingGamma, tippingGammaCi: Math.min(tippingGamma, await this.sureRoot(delta)) };
  }

  /** The same, interpolated between fixed values of Γ. Many groups then share each pass, where searches would not. */
  async roughTipping(delta: number): Promise<Tipping> {
    if (this.cause) return this.tipping(delta);
    const { bounder, policy, side } = this;
    const known = [this.grid[0]];
    for (const gamma of LADDER) {
      const answer =
        this.gridAt(delta).find((own) => own.gamma === gamma) ??
        (await bounder.withIntervals([{ policy, gamma, delta, side }]))[0];
      known.push(answer);
      if (this.margin(answer.gain[side]) <= 0) break;
    }
    const root = (marginOf: (gain: Estimate) => number): Promise<number> => {
      const probes = known.map(({ gamma, gain }) => ({ gamma, margin: marginOf(gain) }));
      return this.search(async (gamma) => interpolated(probes, gamma), POINT_TOLERANCE, probes);
    };
    const tippingGamma = await root((gain) => this.margin(gain[side]));
    if (known[0].gain.ciLower === undefined) return { tippingGamma };
    return { tippingGamma, tippingGammaCi: Math.min(tippingGamma, await root((gain) => this.sureMargin(gain))) };
  }

  /**
   * `known` is the tipping point at one Δ. A frontier that is to be plotted also passes through the `marked` values of Δ,
   * and allows for sampling error unless each probe would take a pass over the resamples.
   */
  async frontier(known: FrontierPoint, marked?: readonly number[]): Promise<FrontierPoint[]> {
    if (this.verdict === 'undecided') return [];
    const deltas = [...new Set([...FRONTIER_DELTAS, known.delta, ...(marked ?? [])])].sort((a, b) => a - b);
    const withIntervals = marked && known.gammaCi !== undefined && !this.grid[0].isResampled;
    const points = await Promise.all(
      deltas.map(async (delta): Promise<FrontierPoint> => {
        if (delta === known.delta) return known;
        const gamma = await this.root(delta, ROUGH_TOLERANCE);
        return withIntervals
          ? { delta, gamma, gammaCi: Math.min(gamma, await this.sureRoot(delta)) }
          : { delta, gamma };
      }),
    );
    if (!withIntervals) return points;
    // What survives one Δ survives a smaller, which rough roots alone need not show.
    return points.map((point, at) =>
      point === known ? point : { ...point, gammaCi: Math.max(...points.slice(at).map(({ gammaCi }) => gammaCi!)) },
    );
  }

  async surface(largestGamma: number): Promise<Verdict['surface']> {
    const { policy, side } = this;
    const gammas = Array.from({ length: SURFACE_STEPS + 1 }, (_, step) => largestGamma ** (step / SURFACE_STEPS));
    const answers = await this.bounder.bounds(
      gammas.flatMap((gamma) => SURFACE_DELTAS.map((delta) => ({ policy, gamma, delta, side }))),
    );
    const values = answers.map(({ gain }) => gain[side]);
    return { gamma: gammas, delta: SURFACE_DELTAS, values: gammas.map(() => values.splice(0, SURFACE_DELTAS.length)) };
  }

  async overHorizon(last: number, gamma: number, delta: number): Promise<Verdict['overHorizon']> {
    const { policy, bounder } = this;
    const evenly = Array.from(
      { length: HORIZONS_SHOWN },
      (_, at) => 1 + Math.round((at * (last - 1)) / (HORIZONS_SHOWN - 1)),
    );
    const gains = [];
    for (const horizon of new Set(evenly)) {
      const [nominal] = await bounder.withIntervals([{ policy, horizon, gamma: 1, delta }]);
      const [{ gain }] = await bounder.bounds([{ policy, horizon, gamma, delta }]);
      gains.push({ horizon, nominal: nominal.gain, confounded: { lower: gain.lower, upper: gain.upper } });
    }
    return { gamma, gains };
  }

  /** The Γ at which the gain, less an allowance, reaches 0. */
  private async root(delta: number, tolerance: number, allowance = (_gamma: number): number => 0): Promise<number> {
    const { bounder, policy, side } = this;
    const probeOf = ({ gamma, gain }: Answer): Probe => ({ gamma, margin: this.margin(gain[side]) - allowance(gamma) });
    const marginAt = async (gamma: number): Promise<number> =>
      probeOf((await bounder.bounds([{ policy, gamma, delta, side }]))[0]).margin;
    return this.search(marginAt, tolerance, this.gridAt(delta).map(probeOf));
  }

  /** The Γ at which the gain's interval reaches 0. */
  private async sureRoot(delta: number): Promise<number> {
    const { bounder, policy, side } = this;
    const ask = (...gammas: number[]): Promise<Answer[]> =>
      bounder.withIntervals(gammas.map((gamma) => ({ policy, gamma, delta, side })));
    const probeOf = ({ gamma, gain }: Answer): Probe => ({ gamma, margin: this.sureMargin(gain) });
    const known: Answer[] = [];
    for (const point of this.gridAt(delta)) {
      known.push(point.gain.ciLower === undefined ? (await ask(point.gamma))[0] : point);
      if (probeOf(known.at(-1)!).margin <= 0) break;
    }
    if (known[0].isResampled) {
      // A pass is dear, and an interval's reach changes slowly with Γ. So bounds alone make a guess for one pass to bracket.
      const reaches = known.map(({ gamma, gain }) => ({
        gamma,
        margin: this.margin(gain[side]) - this.sureMargin(gain),
      }));
      const guess = await this.root(delta, ROUGH_TOLERANCE / 10, (gamma) => interpolated(reaches, gamma));
      const nudge = 1 + 0.45 * ROUGH_TOLERANCE;
      if (guess < Infinity) known.push(...(await ask(Math.max(1, guess / nudge), guess * nudge)));
    }
    return this.search(async (gamma) => probeOf((await ask(gamma))[0]).margin, ROUGH_TOLERANCE, known.map(probeOf));
  }

  private async search(marginAt: Margin, tolerance: number, known: readonly Probe[]): Promise<number> {
    const root = await tippingPoint(marginAt, tolerance, known);
    // A bound that meets the baseline only in the limit comes within rounding of it at some huge Γ.
    return root > HUGE_GAMMA && (await marginAt(Infinity)) > -2 * this.tie ? Infinity : root;
  }

  /** The grid at one Δ, in order of Γ. At Γ = 1, Δ makes no difference. */
  private gridAt(delta: number): Answer[] {
    return this.grid.filter((point) => point.delta === delta || point.gamma === 1);
  }

  private margin(gain: number): number {
    return (this.side === 'lower' ? gain : -gain) - this.tie;
  }

  private sureMargin(gain: Estimate): number {
    return this.margin((this.side === 'lower' ? gain.ciLower : gain.ciUpper) ?? gain[this.side]);
  }
}

/** With no hidden factor, only missing data part a gain's bounds, and the rest of its interval is sampling error. */
function largerCause(grid: Grid, tie: number): Verdict['cause'] {
  const { lower, upper, ciLower = lower, ciUpper = upper } = grid[0].gain;
  const missingData = upper - lower;
  const sampling = ciUpper - ciLower - missingData;
  // Policies that no hidden factor can part act alike, whatever margin the interval keeps.
  const actAlike = grid.length > 1 && grid.every(({ gain }) => Math.max(-gain.lower, gain.upper) <= tie);
  if (actAlike || Math.max(missingData, sampling) <= tie) return 'no difference';
  return missingData > sampling ? 'missing data' : 'sampling error';
}

export function estimateOf({ lower, upper, ciLower, ciUpper }: Estimate): Estimate {
  return { lower, upper, ciLower, ciUpper };
}

export function compared(answer: Compared): Compared {
  return { ...estimateOf(answer), gain: answer.gain, ratio: answer.ratio };
}
