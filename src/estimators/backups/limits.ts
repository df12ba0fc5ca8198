import { roomAbove, roomBelow } from '../../model/odds.js';
import { rarerPosterior, reach } from './knapsack.js';

/** The range of each outcome's true probability, under one tilt at a time. */
export class OutcomeLimits {
  /**
   * At Δ = ∞ the limits can be taken as α and β times the logged probability, which is confounded FQE. A huge β would
   * only magnify rounding, so that is left to the general form.
   */
  isProportional = false;
  alpha = NaN;
  beta = NaN;
  private shift = NaN;
  private overW = NaN;
  private overRest = NaN;

  constructor(private readonly delta: number) {}

  tilt(prior: number, posterior: number): this {
    const w = rarerPosterior(prior, posterior);
    this.shift = Math.abs(prior - posterior);
    this.overW = 1 / w;
    this.overRest = 1 / (1 - w);
    this.alpha = 1 - this.shift * this.overRest;
    this.beta = 1 + this.shift * this.overW;
    this.isProportional = this.delta === Infinity && w >= 1e-4;
    return this;
  }

  /** Writes the limits for `probability[i + offset]` at each `i` in [from, to), and returns the sum of the lower ones. */
  write(
    probability: Float64Array,
    offset: number,
    from: number,
    to: number,
    low: Float64Array,
    high: Float64Array,
  ): number {
    const { delta, shift, overRest, overW, alpha, beta, isProportional } = this;
    let total = 0;
    for (let i = from; i < to; i++) {
      const logged = probability[i + offset];
      if (isProportional) {
        total += low[i] = alpha * logged;
        high[i] = beta * logged;
        continue;
      }
      const down = roomBelow(logged, delta);
      const up = roomAbove(logged, delta);
      total += low[i] = logged - shift * reach(down, up, overRest, overW);
      high[i] = logged + shift * reach(up, down, overRest, overW);
    }
    return total;
  }
}
