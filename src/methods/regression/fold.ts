import type { Sign } from '../../model/objective.js';
import { gathered } from '../../model/sort.js';
import type { HoldOut } from './cross-fitting.js';
import { lawsOf, type Tilting, untilted } from './laws.js';
import { lossSampleOf } from './loss-sample.js';
import type { OrderedLog } from './ordered-log.js';
import { fitOutcomes, type Outcomes } from './outcomes.js';
import { logRowsOf, type Phase, policyValues } from './phases.js';
import { type Stratified, stratified } from './strata.js';
import { addTiltedTerms } from './tilted-terms.js';
import type { Weights } from './weights.js';

/** With this many rows for each term of the basis, the folds' lines all but agree. */
const ROWS_PER_TERM = 20;

/**
 * Learns a policy's outcomes from the episodes outside one fold, when first asked, and applies them to those inside it.
 * It reads only immutable data, and only adds to the totals that it is given, so folds can run in any order.
 */
export class Fold {
  private learnt?: Outcomes[];
  private learntStrata?: Stratified[];

  /** `sign` says only which outcome stands in for no data. */
  constructor(
    private readonly log: OrderedLog,
    private readonly phases: readonly Phase[],
    readonly holdOut: HoldOut,
    private readonly sign: Sign,
  ) {}

  get outcomes(): readonly Outcomes[] {
    return (this.learnt ??= fitOutcomes(this.log, this.phases, this.holdOut, this.sign));
  }

  get strata(): readonly Stratified[] {
    return (this.learntStrata ??= stratified(this.log, this.phases, this.holdOut, this.outcomes));
  }

  /** Adds μ to `means` at each of its own offers, phase by phase. */
  addMeans(means: readonly Float64Array[]): void {
    const { isHeldOut } = this.holdOut;
    this.phases.forEach(({ rows, rowOf }, index) => {
      const [own, into] = [this.outcomes[index].mean, means[index]];
      for (let offer = 0; offer < own.length; offer++) if (isHeldOut[rows[rowOf[offer]]]) into[offer] += own[offer];
    });
  }

  /**
   * Trades the part of its μ that is linear in the balanced basis for the mean over all `foldCount` folds. Balance removes
   * only a line that the folds share, and one fitted pointedly without a row leaves a bias of the order of terms over rows.
   */
  shareLines(means: readonly Float64Array[], weights: readonly Weights[], foldCount: number): void {
    const { isHeldOut } = this.holdOut;
    this.phases.forEach((phase, index) => {
      for (const { offered, taken, ridge } of weights[index].balanced) {
        if (taken.length >= ROWS_PER_TERM * ridge.basis.size) continue;
        const rows = logRowsOf(phase, offered);
        const line = ridge.basis.times(ridge.fit(gathered(this.outcomes[index].mean, taken)), rows);
        line.forEach((own, i) => (means[index][offered[i]] += own * (1 / foldCount - isHeldOut[rows[i]])));
      }
    });
  }

  /** Adds the terms of its own episodes in the loss's sample, whose mean is the bound, and returns their weighted total by the laws alone. */
  addTerms(terms: Float64Array, tilting: Tilting): number {
    const { log, phases, strata } = this;
    const laws = lawsOf(phases, strata, tilting);
    addTiltedTerms(log, laws, terms, lossSampleOf(log).placeOfRow);
    const [{ heldOut }, { rows }] = [strata[0], phases[0]];
    let total = 0;
    for (let at = 0; at < heldOut.length; at++) total += log.weight[rows[heldOut[at]]] * laws[0].meanAt(heldOut[at]);
    return total;
  }

  /** Writes the regressions' own bound from the start of each of its episodes, which no weight has corrected. */
  writeBounds(bounds: Float64Array, tilting: Tilting): void {
    const { log, phases, strata } = this;
    const values = policyValues(phases[0], strata[0].mean);
    const [plain, worst] = [untilted(tilting), tilting].map((own) => lawsOf(phases, strata, own)[0]);
    phases[0].rows.forEach((row, place) => {
      if (!this.holdOut.isHeldOut[row]) return;
      const loss = Math.min(0, worst.meanAt(place) - plain.meanAt(place));
      bounds[log.episode[row]] = values[place] + tilting.sign * loss;
    });
  }
}
