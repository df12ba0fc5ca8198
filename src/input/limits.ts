/** Input past these is refused as soon as it is met. docs/logs.md lists them. */
export const LIMITS = {
  rows: 50_000_000,
  lineLength: 1_000_000,
  states: 1_000_000,
  actions: 10_000,
  policyStep: 100_000,
  expressionLength: 2_000,
  workbookBytes: 100_000_000,
  parquetBytes: 2_000_000_000,
} as const;
