// The plain sequential regression, backward from the last phase. Run the whole recursion within each fold, or outcomes leak.
import { type Examples, MOST_EXAMPLES, type Predictor, evenSample } from '../../learners/examples.js';
import { fitMean } from '../../learners/least-squares.js';
import type { Range, Sign } from '../../model/objective.js';
import { examplesFor, type HoldOut } from './cross-fitting.js';
import { armsOf, those } from './offers.js';
import type { OrderedLog } from './ordered-log.js';
import { logRowsOf, type Phase, policyValues, targetsOf, worstOutcome } from './phases.js';

/** What one fold learns of a phase. Values are in the rewards' own sign. */
export interface Outcomes {
  /** For each offer, μ: the mean return from here on. */
  readonly mean: Float64Array;
  /** The worst and the best outcome, one of which is the value of having no data. */
  readonly extremes: Range;
}

/** An arm with fewer rows than this leans on the others. */
const ENOUGH_ALONE = 2000;

/** `sign` says only which outcome is the worst. */
export function fitOutcomes(log: OrderedLog, phases: readonly Phase[], holdOut: HoldOut, sign: Sign): Outcomes[] {
  const fits: Outcomes[] = [];
  const values: Float64Array[] = [];
  const [lowest, highest] = [new Float64Array(phases.length), new Float64Array(phases.length)];
  for (let index = phases.length - 1; index >= 0; index--) {
    const phase = phases[index];
    lowest[index] = worstOutcome(phases, index, 1, (at, row) => values[at][row], lowest);
    highest[index] = worstOutcome(phases, index, -1, (at, row) => -values[at][row], highest);
    // Fitted values fall short of the extremes, so a return of two values takes those themselves.
    const extremes = phase.returns?.length === 2 ? phase.possible : { lower: lowest[index], upper: -highest[index] };
    const mean = new Float64Array(phase.arm.length).fill(sign > 0 ? extremes.lower : extremes.upper);
    new PhaseLearner(log, phase, holdOut, targetsOf(phase, values[index + 1])).fitMeans(mean);
    values[index] = policyValues(phase, mean);
    fits[index] = { mean, extremes };
  }
  return fits;
}

/** Regressions of r + V′ over the offers of one phase. */
export class PhaseLearner {
  /** Each arm's offers, and those of them to learn from. */
  readonly arms: readonly { readonly offered: Int32Array; readonly training: Int32Array }[];

  constructor(
    private readonly log: OrderedLog,
    private readonly phase: Phase,
    private readonly holdOut: HoldOut,
    private readonly target: Float64Array,
  ) {
    const { rows, rowOf } = phase;
    this.arms = armsOf(phase).map(({ offered, taken }) => {
      const outside = those(taken, (offer) => holdOut.isHeldOut[rows[rowOf[offer]]] === 0);
      // An arm that only this fold took has nothing else to be learnt from.
      return { offered, training: (outside.length > 0 ? outside : taken).subarray(0, MOST_EXAMPLES) };
    });
  }

  /** Overwrites `mean` at each offer with data. */
  fitMeans(mean: Float64Array): void {
    const { arms, target } = this;
    const { rowOf, possible } = this.phase;
    // Each arm's own level comes out first, or columns that predict the action would be credited with its effect.
    for (const { offered, training } of arms) {
      const level = training.reduce((sum, offer) => sum + target[rowOf[offer]], 0) / training.length;
      for (let i = 0; i < offered.length; i++) mean[offered[i]] = level;
    }
    if (arms.length > 1 && arms.some(({ training }) => training.length < ENOUGH_ALONE)) {
      const pooled = evenSample(Int32Array.from(arms.flatMap(({ training }) => [...training])));
      const shared = fitMean(this.examplesOf(pooled), this.residuals(pooled, mean), true);
      for (const { offered } of arms) this.add(mean, offered, shared, possible);
    }
    for (const { offered, training } of arms) {
      this.add(mean, offered, fitMean(this.examplesOf(training), this.residuals(training, mean)), possible);
    }
  }

  examplesOf(offers: Int32Array): Examples {
    return examplesFor(this.log, this.holdOut, this.phase.columns, logRowsOf(this.phase, offers));
  }

  residuals(offers: Int32Array, mean: Float64Array): Float64Array {
    const { rowOf } = this.phase;
    const residuals = new Float64Array(offers.length);
    for (let i = 0; i < offers.length; i++) residuals[i] = this.target[rowOf[offers[i]]] - mean[offers[i]];
    return residuals;
  }

  /** Adds a prediction at these offers, and keeps each sum within a range. */
  add(to: Float64Array, offers: Int32Array, predict: Predictor, { lower, upper }: Range): void {
    const values = predict(logRowsOf(this.phase, offers));
    for (let i = 0; i < offers.length; i++) to[offers[i]] = Math.max(lower, Math.min(upper, to[offers[i]] + values[i]));
  }
}
