// All that the user has chosen. The controls are views of `options`, so an analysis file opens with nothing lost.
import type { Description, Suggestion } from '../../analysis/describe/description.js';
import { splitList } from '../../input/columns/field.js';
import type { Options, Uploads } from '../worker/protocol.js';

export const STEPS = ['data', 'meaning', 'policy', 'report', 'save'] as const;
export type PageStep = (typeof STEPS)[number];
export type RowKind = Suggestion['shape'];

export interface Choices {
  readonly step: PageStep;
  readonly uploads: Uploads;
  readonly isExample?: boolean;
  readonly options: Options;
  /** The options that the user has set. Until the roles are confirmed, the others are suggested round these. */
  readonly fixed: readonly string[];
  readonly isConfirmed: boolean;
  /** What the user says that a row is, which the options cannot show until its columns are chosen. */
  readonly row?: RowKind;
  /** Whether a policy is to be learned, in place of those in the options. */
  readonly isLearning: boolean;
  /** Where the slider of Γ was left. */
  readonly gamma?: number;
  readonly isCancelled: boolean;
  /** Why the last files were not taken, with the command that would take them. */
  readonly refusal?: { readonly message: string; readonly command?: string };
}

export type Change = (choices: Choices) => Choices;

export const NO_CHOICES: Choices = {
  step: 'data',
  uploads: {},
  options: {},
  fixed: [],
  isConfirmed: false,
  isLearning: false,
  isCancelled: false,
};

export const choosing =
  (parts: Partial<Choices>): Change =>
  (choices) => ({ ...choices, isCancelled: false, ...parts });

/** `undefined` gives an option its default again. */
export const setting =
  (options: Options): Change =>
  (choices) => ({
    ...choices,
    options: { ...choices.options, ...options },
    fixed: [...new Set([...choices.fixed, ...Object.keys(options)])],
    gamma: 'gamma' in options ? undefined : choices.gamma,
    isCancelled: false,
  });

export const suggesting =
  ({ suggestion }: Description): Change =>
  (choices) => {
    if (choices.isConfirmed) return choices;
    const own = Object.fromEntries(choices.fixed.map((name) => [name, choices.options[name]]));
    const file = logOf(choices.options);
    const isTable = (choices.row ?? suggestion.shape) === 'table';
    // `describing` passes `wide: false` and `stop: ''` only as hints, which the suggestion echoes.
    const suggested = {
      ...suggestion.options,
      wide: suggestion.options.wide || undefined,
      stop: suggestion.options.stop || undefined,
    };
    return { ...choices, options: { ...suggested, ...own, ...placed(file, isTable) } };
  };

export function logOf({ log, table }: Options): string | undefined {
  return (log ?? table) as string | undefined;
}

function placed(file: string | undefined, isTable: boolean): Options {
  return isTable ? { log: undefined, table: file } : { log: file, table: undefined, initial: undefined };
}

/** An option's values, whether it has none, one or a list. */
export function optionValues<T = string>(option: unknown): T[] {
  return [option ?? []].flat() as T[];
}

/** The items of an option that lists columns, however they were grouped. */
export function itemsOf(option: unknown, columns: readonly string[]): string[] {
  return optionValues(option)
    .flatMap((list) => (columns.includes(list) ? list : splitList(list)))
    .filter((item) => item !== '');
}

/** What an option comes to: when it is left out, a column of its own name stands for it. */
export function inEffect(options: Options, name: string, columns: readonly string[]): string[] {
  const standard = ['episode', 'step', 'state', 'action', 'reward', 'terminal', 'truncated'].includes(name);
  const own = standard ? columns.find((column) => column.toLowerCase() === name) : undefined;
  return optionValues(options[name] ?? own).filter((item) => item !== '');
}

/** The value that gives an option no column: "" where one of its own name would otherwise stand for it. */
export function switchedOff(name: string, columns: readonly string[]): '' | undefined {
  return inEffect({}, name, columns).length > 0 ? '' : undefined;
}

export function rowKindOf({ row, options }: Choices, columns: readonly string[]): RowKind {
  const has = (name: string): boolean => inEffect(options, name, columns).length > 0;
  if (options.table !== undefined) return 'table';
  if (options.wide) return 'wide';
  if (has('stop') && !has('step')) return row === 'panel' ? row : 'follow-up';
  return has('episode') || has('step') ? 'panel' : row === 'panel' || row === 'follow-up' ? row : 'decision';
}

/** Clears what only another kind of row has, and leaves the columns that this kind needs to be suggested. */
export const takingRowsAs =
  (row: RowKind, columns: readonly string[]): Change =>
  (choices) => {
    const ordered = { episode: switchedOff('episode', columns), step: switchedOff('step', columns) };
    const ending = { terminal: undefined, episodeEnd: undefined, rewardTiming: undefined };
    const cleared: Options = {
      decision: { ...ordered, ...ending, stop: undefined, horizon: undefined },
      'follow-up': ordered,
      panel: { stop: undefined },
      wide: { step: undefined, stop: undefined },
      table: { episode: undefined, step: undefined, stop: undefined, covariates: undefined },
    }[row];
    const freed = ['episode', 'step', 'stop', ...Object.keys(ending)];
    const options = Object.entries(choices.options).filter(([name, value]) => !freed.includes(name) || value !== '');
    const kept = choices.isConfirmed ? Object.keys(choices.options) : choices.fixed;
    const fixed = kept.filter((name) => !freed.includes(name) || choices.options[name]);
    const own = { ...cleared, wide: row === 'wide' || undefined, ...placed(logOf(choices.options), row === 'table') };
    return setting(own)({ ...choices, options: Object.fromEntries(options), fixed, row, isConfirmed: false });
  };
