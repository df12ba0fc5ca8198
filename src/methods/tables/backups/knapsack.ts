// A level with prior p and posterior w < p makes a pair's true law P̂ + (p − w)·D, where ΣD = 0 and the boxes of Δ
// limit each D_i. The worst D is a continuous knapsack: start every D_i at its floor and fill from the lowest value.

/** Stands in for w = 0, so that no room at all stays 0 when divided by it. */
const NEAR_ZERO = 1e-300;

/** The w of the level whose posterior is below its prior; the other level's is 1 − w. */
export function rarerPosterior(prior: number, posterior: number): number {
  return Math.max(NEAR_ZERO, posterior <= prior ? posterior : 1 - posterior);
}

/**
 * The most that D_i can move one way, given the room in its box that way and the opposite way. The rarer level moves
 * with D_i, by 1 − w of it, and the other level against it, by w of it.
 */
export function reach(roomAlong: number, roomAgainst: number, overRest: number, overW: number): number {
  const along = roomAlong * overRest;
  const against = roomAgainst * overW;
  return along < against ? along : against;
}
