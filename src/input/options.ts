import * as z from 'zod';

const FORMATS = ['csv', 'tsv', 'jsonl', 'parquet', 'xlsx'] as const;
export type Format = (typeof FORMATS)[number];

const text = (placeholder: string, description: string): z.ZodString => z.string().meta({ placeholder, description });
const texts = (placeholder: string, description: string, commaSeparated = false): z.ZodArray<z.ZodString> =>
  z.array(z.string()).meta({ placeholder, description, commaSeparated });
const columns = (description: string): z.ZodType<string | string[], string | string[]> =>
  z.union([z.string(), z.array(z.string())]).meta({ placeholder: 'columns', description });

/** How to read and shape a log. Saved analyses store these names, so they do not change. */
export const logOptionsSchema = z
  .strictObject({
    episode: columns('column(s) that identify an episode (default: episode)'),
    step: text('column', 'column of numbers or dates that orders an episode (default: step, or file order)'),
    stop: text(
      'column',
      'a row holds from its step up to this one or, with no --step, is one decision followed for this long',
    ),
    wide: z.boolean().describe('a row is a whole episode, with columns such as sbp_1, drug_1, sbp_2'),
    state: columns('columns or expressions that make the state (default: state)'),
    covariates: columns(
      "columns or expressions to adjust for, or '*,-id' for all others but id; --state is then optional",
    ),
    action: columns('columns or expressions that make the action (default: action)'),
    reward: text('column', 'column or expression for the reward (default: reward)'),
    nextState: columns("columns or expressions for the next state (default: next_state, or the next row's state)"),
    terminal: text('column', 'column or expression that is true where nothing follows (default: terminal)'),
    truncated: text('column', 'column or expression that is true where recording stopped early (default: truncated)'),
    weight: text('column', "each episode's sampling weight or, in a table, its counts (default there: weight)"),
    propensity: text('column', 'the logged probability of the action that was taken'),
    bins: texts('column=cuts', 'group a column at cut points (age=40,65) or into quantiles (age=q4); repeatable'),
    previousAction: z.boolean().describe('add the previous action to the state'),
    lag: texts('column', "add the previous row's value of a column to the state; repeatable"),
    where: texts('expression', 'keep only the rows where an expression is true; repeatable'),
    episodeEnd: z
      .enum(['terminal', 'censored'])
      .describe("whether an episode's unflagged last row is a true ending or only the end of the record"),
    terminalStates: texts('states', 'states that end an episode on arrival', true),
    gaps: z
      .enum(['censor', 'ignore'])
      .describe(
        'whether a jump in whole-number steps is a skipped visit (default: censor; give it to let --where cut episodes)',
      ),
    dropMissing: z.boolean().describe('skip and count rows with a missing state, action or reward'),
    missingValues: texts('texts', 'texts that mean "missing" besides a blank (default: NA, NaN, null and so on)', true),
    rewardTiming: z
      .enum(['end', 'step'])
      .describe("pay an episode's outcome once at the end, or at every step or unit of follow-up"),
    cluster: text('column', 'column of sites or groups, whose episodes may resemble each other'),
    benchmark: texts(
      'columns',
      'a column, covariate or group of covariates to compare hidden factors with; repeatable',
    ),
    format: z.enum(FORMATS).describe('file format (default: from the extension, else csv)'),
    sheet: text('name', 'name or number of the worksheet in an xlsx file'),
    encoding: text('name', 'text encoding, such as windows-1252 (default: by byte-order mark, else utf-8)'),
    decimal: z
      .enum(['point', 'comma'])
      .describe('the decimal mark, for files in which 1,234 or 1.234 could be read either way'),
    dateOrder: z.enum(['dmy', 'mdy', 'ymd']).describe('the order of day, month and year in a date such as 01/02/24'),
  })
  .partial();

export type OptionName = keyof typeof logOptionsSchema.shape;

export type LogOptions = z.infer<typeof logOptionsSchema> & {
  /** With `tables`, whatever decisions depend on has to become part of a discrete state. */
  readonly fit?: 'auto' | 'tables' | 'regression' | 'pooled';
  /** With `stop`, rows that would span too many steps are cut off after this many. */
  readonly horizon?: number;
  /** The policies that will be read, so that the columns which they name are collected in the same pass. */
  readonly policy?: readonly string[];
  /** The same for the columns that groups read, each with the flag that names it. */
  readonly groupColumns?: readonly { readonly flag: string; readonly name: string }[];
};

export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}
