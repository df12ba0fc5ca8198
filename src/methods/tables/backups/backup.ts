/** One Bellman step for a fixed list of rows. It is made once for a recursion, and may warm-start between steps. */
export interface Backup {
  /**
   * Writes each row's worst-case Q, given the discounted value of each slot. Returns the most by which a state's
   * weighted sum of them may lie below the exact worst case: 0 unless a search stopped early.
   */
  run(future: Float64Array, q: Float64Array): number;
  /** The confounder behind the last `run`, if there is one. */
  readonly tilts?: Tilts;
}

/** For each row, a level of a two-valued `u`: its prior probability, and its posterior given the state and action. */
export interface Tilts {
  readonly prior: Float64Array;
  readonly posterior: Float64Array;
  /** Mass to give out beyond 1, for scores to probe the values next to the pivot. */
  readonly surplus?: Float64Array;
}

/** A backup whose tilts are fixed, so that each row has one knapsack to solve. */
export interface Knapsack extends Backup {
  /** Adds `flow` times the chance of each slot, in the row's last worst case, to `following`. */
  follow(row: number, flow: number, following: Float64Array): void;
}
