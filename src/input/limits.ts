/** Input past these is refused as soon as it is met. docs/files.md and docs/logs.md list them. */
export const INPUT_LIMITS = {
  rows: 50_000_000,
  /** Those that `--stop` adds to the rows of the file. */
  spannedSteps: 10_000_000,
  lineLength: 1_000_000,
  /** The header is one of this many rows at the top. */
  headerRows: 100,
  states: 1_000_000,
  actions: 10_000,
  policyStep: 100_000,
  expressionLength: 2_000,
  nesting: 32,
  workbookBytes: 100_000_000,
  /** Unzipped. A sheet is streamed, while the texts that its cells share are kept. */
  worksheetBytes: 1_000_000_000,
  workbookTextBytes: 200_000_000,
  policyBytes: 1_000_000_000,
  parquetBytes: 2_000_000_000,
} as const;
