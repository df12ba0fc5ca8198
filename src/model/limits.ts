/** Limits on what is computed. Those on what is read are in `input`. */
export const LIMITS = {
  horizon: 100_000,
  /** Policies times values of Γ times values of Δ, in one evaluation. */
  gridCells: 10_000,
  replicates: 100_000,
  /** Far enough below overflow that sums and squares are safe. */
  reward: 1e100,
  /** States times steps, where each step has its own table. */
  perStepStates: 10_000_000,
  steadyStates: 2000,
  simulatedRows: 100_000_000,
} as const;
