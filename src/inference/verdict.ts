import type { Range } from '../model/objective.js';
import type { Side } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Answer, Answers, Bounder } from './bounder.js';
import type { Verdict } from './evaluation.js';
import type { GridCell } from './grid.js';
import { type Probe, tippingPoint } from './tipping.js';

const POINT_TOLERANCE = 1e-6;
/** Each probe of these two costs a whole bootstrap or is one of many, and their noise is far larger than this. */
const ROUGH_TOLERANCE = 2e-3;
const HUGE_GAMMA = 1e6;
const FRONTIER_DELTAS = [1.25, 1.5, 2, 3, 5, 10, 30, Infinity];
const SURFACE_STEPS = 10;
const SURFACE_DELTAS = [1, 1.25, 1.5, 2, 3, 5, 10, 30, 100, Infinity];

/** A policy set against current practice. */
export class Comparison {
  readonly verdict: Verdict['verdict'];
  /** The bound that would overturn the verdict. */
  private readonly side: Side;

  /** `grid` includes Γ = 1. Differences within `tie` are rounding. */
  constructor(
    private readonly bounder: Bounder,
    readonly policy: NamedPolicy,
    private readonly logged: Answers,
    private readonly grid: readonly GridCell[],
    private readonly tie: number,
  ) {
    const { lower, upper } = grid.find(({ gamma }) => gamma === 1)!.answers;
    this.side = logged.lower.value - upper.value > tie ? 'upper' : 'lower';
    this.verdict = this.side === 'upper' ? 'worse' : this.margin(lower.value) > 0 ? 'better' : 'undecided';
  }

  holdsWithin(range: Range): boolean {
    return this.verdict !== 'undecided' && this.margin(range[this.side]) > 0;
  }

  /** With `allowances`, the margin must also exceed an amount that is interpolated between them. */
  async tippingGamma(delta: number, tolerance = POINT_TOLERANCE, allowances: readonly Probe[] = []): Promise<number> {
    const { bounder, policy, side } = this;
    const marginAt = async (gamma: number): Promise<number> =>
      this.margin((await bounder.values([{ policy, gamma, delta, side }]))[0]) - interpolated(allowances, gamma);
    const known = this.probes(delta, ({ value }) => this.margin(value));
    const root = await tippingPoint(
      marginAt,
      tolerance,
      known.map(({ gamma, margin }) => ({ gamma, margin: margin - interpolated(allowances, gamma) })),
    );
    // A bound that meets current practice only in the limit comes within rounding of it at some huge Γ.
    return root > HUGE_GAMMA && (await marginAt(Infinity)) > -2 * this.tie ? Infinity : root;
  }

  /** Where the paired interval for the difference reaches 0, which is never past `tippingGamma`. */
  async tippingGammaCi(delta: number, tippingGamma: number): Promise<number | undefined> {
    const { bounder, policy, side } = this;
    const { limit } = bounder;
    if (!limit) return undefined;
    const rival = this.logged[side === 'lower' ? 'upper' : 'lower'].replicates;
    const sure = ({ value, replicates }: Answer): number =>
      limit(
        'lower',
        this.margin(value),
        replicates.map((replicate, index) => this.margin(replicate, rival[index])),
      );
    const sureAt = async (...gammas: number[]): Promise<Probe[]> => {
      const answers = await bounder.withReplicates(gammas.map((gamma) => ({ policy, gamma, delta, side })));
      return answers.map((answer, index) => ({ gamma: gammas[index], margin: sure(answer) }));
    };
    const known = this.probes(delta, sure);
    // A pass over the resamples is dear. A good guess lets a single one, at two values of Γ, close the bracket.
    const guess = await this.tippingGamma(
      delta,
      ROUGH_TOLERANCE / 10,
      this.probes(delta, (answer) => this.margin(answer.value) - sure(answer)),
    );
    if (guess > 1 && guess < Infinity) {
      known.push(
        ...(await sureAt(Math.max(1, guess * (1 - 0.45 * ROUGH_TOLERANCE)), guess * (1 + 0.45 * ROUGH_TOLERANCE))),
      );
    }
    return Math.min(
      tippingGamma,
      await tippingPoint(async (gamma) => (await sureAt(gamma))[0].margin, ROUGH_TOLERANCE, known),
    );
  }

  /** `exact` is the tipping point already known at one Δ. */
  async frontier(exact: { delta: number; gamma: number }): Promise<Verdict['frontier']> {
    if (this.verdict === 'undecided') return [];
    const deltas = [...new Set([...FRONTIER_DELTAS, exact.delta])].sort((a, b) => a - b);
    return Promise.all(
      deltas.map(async (delta) =>
        delta === exact.delta ? exact : { delta, gamma: await this.tippingGamma(delta, ROUGH_TOLERANCE) },
      ),
    );
  }

  async surface(largestGamma: number): Promise<Verdict['surface']> {
    const { policy, side } = this;
    const gammas = Array.from({ length: SURFACE_STEPS + 1 }, (_, step) => largestGamma ** (step / SURFACE_STEPS));
    const values = await this.bounder.values(
      gammas.flatMap((gamma) => SURFACE_DELTAS.map((delta) => ({ policy, gamma, delta, side }))),
    );
    return { gamma: gammas, delta: SURFACE_DELTAS, values: gammas.map(() => values.splice(0, SURFACE_DELTAS.length)) };
  }

  private margin(bound: number, rival = this.logged[this.side === 'lower' ? 'upper' : 'lower'].value): number {
    return (this.side === 'lower' ? bound - rival : rival - bound) - this.tie;
  }

  /** What the grid already says at this Δ. At Γ = 1, Δ makes no difference. */
  private probes(delta: number, marginOf: (answer: Answer) => number): Probe[] {
    return this.grid
      .filter((cell) => cell.delta === delta || cell.gamma === 1)
      .map(({ gamma, answers }) => ({ gamma, margin: marginOf(answers[this.side]) }));
  }
}

/** Linear in 1/Γ between probes in order of Γ from 1, and constant past the last. */
function interpolated(probes: readonly Probe[], gamma: number): number {
  const before = probes.findLast((probe) => probe.gamma <= gamma);
  const after = probes.find((probe) => probe.gamma > gamma);
  if (!before || !after) return before?.margin ?? 0;
  return (
    before.margin +
    ((after.margin - before.margin) * (1 / before.gamma - 1 / gamma)) / (1 / before.gamma - 1 / after.gamma)
  );
}
