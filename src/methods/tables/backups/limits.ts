import { roomAbove, roomBelow } from '../../../model/odds.js';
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

  /** The least true probability of an outcome with this logged one. */
  low(logged: number): number {
    if (this.isProportional) return this.alpha * logged;
    const { delta, shift, overRest, overW } = this;
    return logged - shift * reach(roomBelow(logged, delta), roomAbove(logged, delta), overRest, overW);
  }

  high(logged: number): number {
    if (this.isProportional) return this.beta * logged;
    const { delta, shift, overRest, overW } = this;
    return logged + shift * reach(roomAbove(logged, delta), roomBelow(logged, delta), overRest, overW);
  }
}
