export const REGRESSION_LIMITS = {
  fewestEpisodes: 30,
  steps: 1000,
  actions: 200,
  /** Covariates and parts of the state. */
  columns: 300,
  /** Rows times actions. */
  chances: 100_000_000,
  /** Rows times the actions that the policy may take in each. */
  options: 20_000_000,
} as const;
