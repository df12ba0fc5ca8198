import { roomAbove, roomBelow } from '../../model/odds.js';
import { rarerPosterior, reach } from './knapsack.js';

/** The range of an outcome's true probability under one tilt. */
export class OutcomeLimits {
  low = 0;
  high = 0;
  private readonly shift: number;
  private readonly overW: number;
  private readonly overRest: number;

  constructor(
    prior: number,
    posterior: number,
    private readonly delta: number,
  ) {
    const w = rarerPosterior(prior, posterior);
    this.shift = Math.abs(prior - posterior);
    this.overW = 1 / w;
    this.overRest = 1 / (1 - w);
  }

  /**
   * At Δ = ∞ the limits can be taken as α and β times the logged probability, which is confounded FQE. A huge β would
   * only magnify rounding, so it is left to the general form.
   */
  factors(): { alpha: number; beta: number } | undefined {
    if (this.delta < Infinity || this.overW > 1e4) return undefined;
    return { alpha: 1 - this.shift * this.overRest, beta: 1 + this.shift * this.overW };
  }

  /** Sets `low` and `high` for an outcome with this logged probability. */
  of(probability: number): void {
    const { delta, shift, overRest, overW } = this;
    const down = roomBelow(probability, delta);
    const up = roomAbove(probability, delta);
    this.low = probability - shift * reach(down, up, overRest, overW);
    this.high = probability + shift * reach(up, down, overRest, overW);
  }
}
