// Apart from the schema, so that the command line can show its help without loading zod.

export const FORMATS = ['csv', 'tsv', 'jsonl', 'parquet', 'xlsx'] as const;
export type Format = (typeof FORMATS)[number];

export const OPTION_HELP = {
  episode: 'column(s) that identify an episode (default: episode)',
  step: 'column of numbers or dates that orders an episode (default: step, or file order)',
  state: 'columns or expressions that make the state (default: state)',
  action: 'columns or expressions that make the action (default: action)',
  reward: 'column or expression for the reward (default: reward)',
  nextState: "columns or expressions for the next state (default: next_state, or the next row's state)",
  terminal: 'column or expression that is true where nothing follows (default: terminal)',
  truncated: 'column or expression that is true where recording stopped early (default: truncated)',
  weight: "column of a table's counts or probabilities (default: weight)",
  bins: 'group a numeric column at cut points (age=40,65) or into quantiles (age=q4); repeatable',
  previousAction: 'add the previous action to the state',
  lag: "add the previous row's value of a column to the state; repeatable",
  where: 'keep only the rows where an expression is true; repeatable',
  episodeEnd: "whether an episode's unflagged last row is a true ending or only the end of the record",
  terminalStates: 'states that end an episode on arrival',
  gaps: 'whether a jump in whole-number steps is a skipped visit (default: censor)',
  dropMissing: 'skip and count rows with a missing state, action or reward',
  missingValues: 'texts that mean "missing" besides a blank (default: NA, N/A, NaN, null and the like)',
  rewardTiming: 'pay an outcome that is repeated on every row once at the end, or at each step',
  cluster: 'column of sites or groups; the bootstrap resamples them whole',
  benchmark: 'observed column left out of the state, to compare hidden factors with; repeatable',
  format: 'file format (default: from the extension, else csv)',
  sheet: 'name or number of the worksheet in an xlsx file',
  encoding: 'text encoding, such as windows-1252 or utf-16le (default: utf-8)',
  decimal: 'the decimal mark, for files in which 1,234 or 1.234 could be read either way',
  dateOrder: 'whether 01/02/2024 has the day or the month first',
} as const;

export type OptionName = keyof typeof OPTION_HELP;

export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}
