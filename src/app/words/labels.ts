// The page's own words for the options. One that is not listed gets its name, spelt out.
import { type OptionKind, optionKinds } from '../../analysis/option-kinds.js';
import { analysisSchema, improvementSchema } from '../../analysis/options.js';
import { logOptionsSchema } from '../../input/options.js';
import { capitalised } from '../../report/words/terms.js';

const LABELS: Readonly<Record<string, string>> = {
  policy: 'Policy',
  baseline: 'Compare with',
  gamma: 'Values of Γ',
  delta: 'Values of Δ',
  hidden: 'Kind of hidden factor',
  confoundedSteps: 'Steps that it affects',
  minimise: 'Lower is better',
  outcome: 'Name in the report',
  horizon: 'Horizon',
  time: 'Tables over time',
  minCount: 'Fewest rows to trust',
  bootstrap: 'Resamples',
  level: 'Confidence level',
  table: 'Table of counts',
  initial: 'File of start states',
  episode: 'Whose row it is',
  step: 'When it happened',
  stop: 'Followed until',
  wide: 'A whole history in each row',
  state: 'State',
  covariates: 'Known beforehand',
  action: 'Decision',
  reward: 'Outcome',
  terminal: 'Ends when',
  truncated: 'Lost from view when',
  weight: 'Weight',
  propensity: 'Logged chance of the decision',
  bins: 'Group numbers into bands',
  previousAction: 'Previous decision in the state',
  lag: 'Previous values in the state',
  where: 'Keep only rows where',
  episodeEnd: 'Any other last row',
  terminalStates: 'States that end an episode',
  gaps: 'A jump in steps',
  dropMissing: 'Skip incomplete rows',
  missingValues: 'Texts that mean missing',
  rewardTiming: 'When the outcome counts',
  cluster: 'Site or cluster',
  benchmark: 'Benchmarks',
  decimal: 'Decimal mark',
  among: 'Only among',
  by: 'Also for each group of',
  holdout: 'Share kept back to check on',
  ruleOn: 'The rule may read',
  depth: 'Most conditions in a row',
  nkyb: 'NKYB bound',
  binary: 'Two-valued hidden factor',
};

const CHOICE_LABELS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  hidden: { lasting: 'May last', fresh: 'New at each step' },
  fit: { auto: 'Chosen from the data', pooled: 'One regression for all steps' },
  time: { pooled: 'One for all steps', 'per-step': 'One for each step' },
  episodeEnd: { terminal: 'A true ending', censored: 'Only the record stops' },
  gaps: { censor: 'A skipped visit', ignore: 'Only orders the rows' },
  rewardTiming: { end: 'Once, at the end', step: 'At every step' },
  dateOrder: { dmy: 'Day, month, year', mdy: 'Month, day, year', ymd: 'Year, month, day' },
  format: { csv: 'CSV', tsv: 'TSV', jsonl: 'JSON', xlsx: 'Excel' },
};

/** Those that say how the bytes become cells, before any column has a role. */
export const FILE_OPTIONS = ['format', 'sheet', 'encoding', 'decimal', 'dateOrder', 'missingValues'];
export const FILE_HEADING = 'Reading the file';

/** `evaluate`'s kind wins where both have an option. */
export const KINDS: ReadonlyMap<string, OptionKind> = new Map(
  [...optionKinds(analysisSchema), ...optionKinds(improvementSchema)]
    .filter((kind, at, all) => all.findIndex(({ name }) => name === kind.name) === at)
    .map((kind) => [kind.name, kind]),
);

export function optionLabel(name: string): string {
  return LABELS[name] ?? capitalised(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

export function choiceLabel(name: string, choice: string): string {
  return CHOICE_LABELS[name]?.[choice] ?? (name === 'method' ? choice : capitalised(choice));
}

/** The step that has an option's control. */
export function homeOf(name: string): 'meaning' | 'policy' {
  const ofTheLog = Object.hasOwn(logOptionsSchema.shape, name) && !['benchmark', 'among', 'by'].includes(name);
  return ofTheLog || ['minimise', 'minimize', 'outcome', 'table', 'initial'].includes(name) ? 'meaning' : 'policy';
}
