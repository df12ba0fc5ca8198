// The backward pass under a hidden factor, for one fold. Each stratum gets the law m of its remaining return, from its
// rows' own next laws, and the worst law κ(m) for the rows that did not take its arm. Rewards are multiplied by `sign`.
import { END } from '../../model/episodes.js';
import type { Sign } from '../../model/objective.js';
import { NO_TILT, type Tilt } from '../lasting/tilt.js';
import { Law } from './law.js';
import type { OrderedLog } from './ordered-log.js';
import type { Outcomes, Stratum } from './outcomes.js';
import { NO_DATA, signed, type Stage, worstOutcome } from './stages.js';

export interface Confounding {
  readonly tilt: Tilt;
  readonly confoundedSteps: number;
  /** Each law collapses to its mean after its step. */
  readonly isFresh: boolean;
  readonly sign: Sign;
}

export class Laws {
  /** By stage and stratum. */
  readonly laws: Law[][] = [];
  /** The value of having no data, by stage. */
  readonly worst: Float64Array;
  /** The mean square that goes with the last `meanAt`. */
  private square = 0;

  constructor(
    private readonly log: OrderedLog,
    readonly stages: readonly Stage[],
    readonly fits: readonly Outcomes[],
    readonly confounding: Confounding,
  ) {
    const { sign, tilt, confoundedSteps } = confounding;
    this.worst = Float64Array.from(fits, ({ extremes }) => signed(extremes, sign).lower);
    const firstWithNoData = stages.findIndex(({ hasNoData }) => hasNoData);
    for (let index = stages.length - 1; index >= 0; index--) {
      const { isAction, step } = stages[index];
      if (firstWithNoData >= 0 && index >= firstWithNoData) {
        const least = worstOutcome(stages, index, sign, (at, row) => this.meanAt(at, row), this.worst);
        this.worst[index] = Math.min(this.worst[index], least);
      }
      const own = isAction && step < confoundedSteps ? tilt : NO_TILT;
      this.laws[index] = fits[index].strata.map((stratum) => this.lawOf(index, stratum, own));
    }
  }

  /** An option's law is that of centre + scale · x, where x has its stratum's. */
  centre(index: number, option: number): number {
    const { scale, mean } = this.fits[index];
    return scale ? this.confounding.sign * mean[option] : 0;
  }

  scale(index: number, option: number): number {
    const { scale } = this.fits[index];
    return scale ? scale[option] : 1;
  }

  /** Whether the stage before sees only the mean of this stage's laws. */
  collapses(index: number): boolean {
    return this.confounding.isFresh && this.stages[index].isAction;
  }

  /** The mean of F = Σ π_e · [π·m + (1 − π)·κ(m)] at a row. */
  meanAt(index: number, row: number): number {
    const { optionStart, share, chance } = this.stages[index];
    const { stratumOf } = this.fits[index];
    let mean = 0;
    let square = 0;
    for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
      let own = this.worst[index];
      let variance = 0;
      if (stratumOf[option] !== NO_DATA) {
        const law = this.laws[index][stratumOf[option]];
        const scale = this.scale(index, option);
        const x = law.tiltedMean + chance[option] * (law.mean - law.tiltedMean);
        own = this.centre(index, option) + scale * x;
        variance = scale * scale * (law.tiltedSquare + chance[option] * (law.square - law.tiltedSquare) - x * x);
      }
      mean += share[option] * own;
      square += share[option] * (own * own + variance);
    }
    this.square = square;
    return mean;
  }

  private lawOf(index: number, stratum: Stratum, tilt: Tilt): Law {
    const { rows, rowOf, next, reward } = this.stages[index];
    const { sign } = this.confounding;
    const law = this.emptyLaw(index, stratum);
    for (const option of stratum.training) {
      const row = rowOf[option];
      const weight = this.log.weight[rows[row]];
      const shift = sign * reward[row] - this.centre(index, option);
      const shrink = 1 / this.scale(index, option);
      if (next[row] === END) law.addOne(shift * shrink, weight);
      else if (this.collapses(index + 1)) law.addOne((shift + this.meanAt(index + 1, next[row])) * shrink, weight);
      else this.addLaw(law, index + 1, next[row], shift, shrink, weight);
    }
    return law.finish(tilt, stratum.training.length);
  }

  /** Adds the law F of a row of stage `index`, moved by `shift` and then multiplied by `shrink`. */
  private addLaw(law: Law, index: number, row: number, shift: number, shrink: number, weight: number): void {
    const { optionStart, share, chance } = this.stages[index];
    const { stratumOf } = this.fits[index];
    for (let option = optionStart[row]; option < optionStart[row + 1]; option++) {
      const own = weight * share[option];
      if (stratumOf[option] === NO_DATA) law.addOne((shift + this.worst[index]) * shrink, own);
      else {
        const origin = (shift + this.centre(index, option)) * shrink;
        law.addMixture(
          this.laws[index][stratumOf[option]],
          origin,
          this.scale(index, option) * shrink,
          own * chance[option],
          own * (1 - chance[option]),
        );
      }
    }
  }

  /** On the return's own values if they are few, and otherwise on nodes that follow the law wherever Γ moves it. */
  private emptyLaw(index: number, { training, least, greatest }: Stratum): Law {
    const { rows, rowOf, next, reward, returns, step } = this.stages[index];
    const { sign, isFresh } = this.confounding;
    if (returns && (!isFresh || step === this.stages.at(-1)!.step)) {
      return Law.on(sign > 0 ? returns : returns.map((value) => -value).reverse());
    }
    let [mass, mean, square] = [0, 0, 0];
    for (const option of training) {
      const row = rowOf[option];
      const weight = this.log.weight[rows[row]];
      const later = next[row] === END ? 0 : this.meanAt(index + 1, next[row]);
      const variance = next[row] === END || this.collapses(index + 1) ? 0 : this.square - later * later;
      const scale = this.scale(index, option);
      const x = (sign * reward[row] + later - this.centre(index, option)) / scale;
      mass += weight;
      mean += weight * x;
      square += weight * (x * x + variance / (scale * scale));
    }
    mean /= mass;
    return Law.around(
      mean,
      Math.sqrt(Math.max(0, square / mass - mean * mean)),
      signed({ lower: least, upper: greatest }, sign),
    );
  }
}
