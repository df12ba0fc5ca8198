// The worst case of one pair, for outcomes with logged probabilities P̂ and values y.
//
// Take a level of the hidden factor with prior p and, given the action, posterior w < p. Matching the log makes the law
// P̂ + (1 − w)·D at that level and P̂ − w·D at the other, so the true law is P̂ + (p − w)·D. With up_i and down_i the
// distances from P̂_i to the ends of box(P̂_i, Δ):
//
//   minimise Σ D_i·y_i   subject to   Σ D_i = 0,
//   −min(down_i/(1 − w), up_i/w)  ≤  D_i  ≤  min(up_i/(1 − w), down_i/w)
//
// That is a continuous knapsack. `worstDirection` is the plain solution, which the fast kernels are tested against.
import { roomAbove, roomBelow } from '../../../model/odds.js';

/** Stands in for w = 0, so that no room at all stays 0 when divided by it. */
const NEAR_ZERO = 1e-300;

/** The D that lowers the mean most: outcomes below a pivot rise to their limits, and those above it fall to theirs. */
export function worstDirection(logged: Float64Array, values: Float64Array, w: number, delta: number): Float64Array {
  const rise = logged.map((q) => reach(roomAbove(q, delta), roomBelow(q, delta), 1 / (1 - w), 1 / w));
  const direction = logged.map((q) => -reach(roomBelow(q, delta), roomAbove(q, delta), 1 / (1 - w), 1 / w));
  let spare = -direction.reduce((sum, fall) => sum + fall, 0);
  for (const i of [...values.keys()].sort((a, b) => values[a] - values[b])) {
    const given = Math.min(spare, rise[i] - direction[i]);
    direction[i] += given;
    spare -= given;
  }
  return direction;
}

/** The w of the level whose posterior is below its prior; the other level's is 1 − w. */
export function rarerPosterior(prior: number, posterior: number): number {
  return Math.max(NEAR_ZERO, posterior <= prior ? posterior : 1 - posterior);
}

/** The limit on D_i one way: min(the room that way / (1 − w), the room the opposite way / w). */
export function reach(roomAlong: number, roomAgainst: number, overRest: number, overW: number): number {
  const along = roomAlong * overRest;
  const against = roomAgainst * overW;
  return along < against ? along : against;
}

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
