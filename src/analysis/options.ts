// The one schema behind the flags, the library and analysis files.
import { sort } from 'd3-array';
import * as z from 'zod';

import { flagOf, logOptionsSchema } from '../input/options.js';
import { type MethodOptions, METHODS } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { gammaSchema, orInfinite, PARAMETERS, share, whole } from '../methods/parameters.js';
import { InputError } from '../model/errors.js';
import { checked, type Path } from '../model/faults.js';
import { LIMITS } from '../model/limits.js';
import { DEFAULT_SEED } from '../model/random.js';
import { typedNumber } from './option-kinds.js';

export const DEFAULT_GAMMAS = [1, 1.1, 1.25, 1.5, 2, 3, 5, 10];
const DEFAULTS = {
  gamma: DEFAULT_GAMMAS,
  delta: [Infinity],
  discount: 1,
  bootstrap: 200,
  level: 0.95,
  seed: DEFAULT_SEED,
};
export const DEFAULT_HOLDOUT = 0.5;
export const DEFAULT_DEPTH = 2;

function oneOrMore<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], z.input<T> | readonly z.input<T>[]> {
  const list = z.array(item).min(1, 'must not be empty');
  return z.union([item, list]).transform((values) => [values].flat()) as never;
}

/** The same for numbers, which may also be written as the flag takes them, as in "1,3,5". */
function numbers<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], z.input<T> | readonly z.input<T>[] | string> {
  const split = (value: unknown): unknown => (typeof value === 'string' ? value.split(',').map(typedNumber) : value);
  return z.preprocess(split, oneOrMore(item)) as never;
}

/** Options that `--help` lists under one heading. All may be left out. */
function group<Shape extends z.ZodRawShape>(
  heading: string,
  shape: Shape,
): { [Name in keyof Shape]: z.ZodOptional<Shape[Name]> } {
  const options = Object.entries(shape).map(([name, option]) => [name, z.optional(option).meta({ group: heading })]);
  return Object.fromEntries(options) as never;
}

const HIDDEN_FACTOR_HEADING = 'The hidden factor';
const gamma = gammaSchema('--discount');
const file = z.string().meta({ placeholder: 'file' });
const policy = z.string('is needed: a policy file, or a rule');
const rows = z.custom<Iterable<Record<string, unknown>>>((value) => Symbol.iterator in Object(value));

const HORIZON = `must be a whole number from 1 to ${LIMITS.horizon}, or inf or, with --stop and no --step, a time above 0`;

const horizon = orInfinite(z.number(HORIZON).positive(HORIZON), HORIZON).describe(
  'the number of steps, or inf with a discount; with --stop alone, a time in its unit (default: the longest episode)',
);
const MOST_HORIZONS = 100;

/** What `evaluate` and `improve` share. */
const shared = {
  log: z.union([z.string(), rows]).optional().describe('a row per decision, or - for standard input'),
  ...group(HIDDEN_FACTOR_HEADING, {
    hidden: z
      .enum(['lasting', 'fresh'])
      .describe('whether the hidden factor may last, or is new at each step (default: lasting)'),
    confoundedSteps: PARAMETERS.confoundedSteps,
  }),
  ...group('What is valued', {
    minimise: z.boolean().describe('lower is better, as for a risk or a cost'),
    minimize: z.boolean().describe('the same'),
    outcome: z.string().describe('what to call the outcome, such as "recovery"').meta({ placeholder: 'name' }),
    horizon,
    discount: PARAMETERS.discount,
  }),
  ...group('The fit', {
    fit: z
      .enum(['auto', 'tables', 'regression', 'pooled'])
      .describe(
        'count tables on the state, or fit all that was recorded by a regression at each step or one for all steps (default: auto)',
      ),
    time: z
      .enum(['pooled', 'per-step'])
      .describe(
        'one table for all steps, or one for each (default: per-step if the clock ends the episodes, or a horizon or discount favours the early steps)',
      ),
    minCount: PARAMETERS.minCount,
  }),
  ...group('Sampling error', {
    bootstrap: whole(0, LIMITS.replicates).describe(
      `resamples, where an interval needs them; 0 for no intervals (default: ${DEFAULTS.bootstrap})`,
    ),
    level: share(DEFAULTS.level).describe(`the confidence level (default: ${DEFAULTS.level})`),
    seed: z.int('must be a whole number').describe(`fixes every random draw (default: ${DEFAULTS.seed})`),
  }),
  ...group('Reading a table', {
    table: file.describe('counts of outcomes, in place of a log'),
    initial: file.describe("the table's start states"),
  }),
  ...group('Reading the log', logOptionsSchema.shape),
};

/** A method's own parameters under the names that they have as options. */
export function ownOptions({ parameters }: Method): Map<string, string> {
  const own = Object.keys(parameters).filter((name) => !Object.hasOwn(PARAMETERS, name));
  return new Map(
    own.map((name) => [METHODS.find(({ option }) => option?.parameter === name)?.option!.name ?? name, name]),
  );
}

/** The option that selects each method, and those that set its own parameters. */
function methodOptions(methods: readonly Method[]): object {
  const options = methods.flatMap((method) => {
    const { option, parameters } = method;
    const own = [...ownOptions(method)].map(([name, parameter]) => [name, parameters[parameter]] as const);
    const selector = option?.parameter ? parameters[option.parameter] : z.boolean();
    return option ? [[option.name, selector.describe(option.help)] as const, ...own] : own;
  });
  // Methods may share a parameter, and the first to name it describes it.
  return group('Other methods', Object.fromEntries(options.toReversed()));
}

export const analysisSchema = z.strictObject({
  policy: oneOrMore(policy).describe('a policy file or rule; repeat it to compare several'),
  baseline: policy.optional().describe('what each policy is compared with (default: current practice)'),
  ...group(HIDDEN_FACTOR_HEADING, {
    gamma: numbers(gamma).describe(`${gamma.description} (default: ${DEFAULTS.gamma.join()})`),
    delta: numbers(PARAMETERS.delta).describe(PARAMETERS.delta.description!),
  }),
  ...shared,
  ...group('What is valued', {
    horizon: numbers(horizon)
      .refine((all) => all.length <= MOST_HORIZONS, `takes at most ${MOST_HORIZONS} values`)
      .describe(`${horizon.description}; several, as in 6,12,24, give a curve`),
    among: z
      .string()
      .describe('give the result for the episodes whose first row satisfies this; it may read the action')
      .meta({ placeholder: 'expression' }),
    by: oneOrMore(z.string())
      .describe("also give a result for each level of a first row's column, or each quartile of a number; repeatable")
      .meta({ placeholder: 'column', commaSeparated: true }),
  }),
  ...group('Other methods', {
    method: z.enum(METHODS.map(({ name }) => name)).describe('a method, by its name in sweeps'),
  }),
  ...methodOptions(METHODS),
  ...group('Output', { verify: z.boolean().describe('solve a sample of the backups again with GLPK') }),
});

export const improvementSchema = z.strictObject({
  gamma: gamma.describe('Γ, the hidden bias that every gain must survive'),
  delta: PARAMETERS.delta.optional(),
  holdout: z
    .union([z.literal(0), share(DEFAULT_HOLDOUT)], 'must be from 0 to below 1')
    .optional()
    .describe(`the share of episodes kept back to certify on; 0 for none (default: ${DEFAULT_HOLDOUT})`),
  ...group('The rule', {
    ruleOn: z
      .union([z.string(), z.array(z.string())])
      .describe('the columns that the rule may read (default: the state and every covariate)')
      .meta({ placeholder: 'columns' }),
    depth: whole(0, 3).describe(`the most conditions that lead to a choice, up to 3 (default: ${DEFAULT_DEPTH})`),
    budget: oneOrMore(z.string())
      .refine((all) => all.length === 1, 'can limit only one action')
      .describe('the most decisions, as a share, at which an action may be taken, as in treat=0.2')
      .meta({ placeholder: 'action=share' }),
  }),
  ...shared,
});

/** The options of `evaluate`, named as its flags are. `log` may also be rows in memory. */
export type Analysis = z.input<typeof analysisSchema> & MethodOptions;
export type CheckedAnalysis = z.output<typeof analysisSchema> & MethodOptions;
export type ImproveOptions = z.input<typeof improvementSchema>;
/** An analysis with its defaults filled in, and Γ and Δ in order. Several horizons are its `curve`, and the last its `horizon`. */
export type Settings = Omit<CheckedAnalysis, 'horizon'> & typeof DEFAULTS & { horizon?: number; curve?: number[] };
/** Either of those. */
export type Chosen = Omit<CheckedAnalysis, 'horizon'> & { horizon?: number | number[] };

/** A user's own method brings its own parameters. */
export function checkAnalysis(analysis: unknown, method?: Method): CheckedAnalysis {
  const schema = method ? analysisSchema.extend(methodOptions([method]) as Record<never, never>) : analysisSchema;
  const options = check(schema, analysis);
  const points = options.policy.length * (options.gamma?.length ?? 1) * (options.delta?.length ?? 1);
  if (points > LIMITS.gridCells) {
    throw new InputError(
      `The grid has ${points} points of policy, Γ and Δ, past the limit of ${LIMITS.gridCells}. Ask for fewer.`,
    );
  }
  return options;
}

export function checkImprovement(options: unknown): z.output<typeof improvementSchema> {
  const improvement = check(improvementSchema, options);
  refuseTogether(improvement, 'table', ['holdout', 'ruleOn', 'depth', 'budget']);
  if (improvement.benchmark)
    throw new InputError('--benchmark is an option of evaluate. Use it there to choose --gamma.');
  return improvement;
}

function check<T extends Omit<z.output<z.ZodObject<typeof shared>>, 'horizon'> & Pick<Chosen, 'horizon'>>(
  schema: z.ZodType<T>,
  input: unknown,
): T {
  const options = checked(schema, input, ([name]: Path) => (name === undefined ? 'The analysis' : flag(String(name))));
  if (options.log === undefined && options.table === undefined)
    throw new InputError('Name a log to read, or give --table.');
  refuseTogether(options, 'table', ['log', 'benchmark', 'cluster', ...(options.time === 'per-step' ? ['time'] : [])]);
  refuseTogether(options, 'log', ['initial']);
  if (!options.stop) requireWholeHorizon(options);
  return options;
}

/** Only a follow-up time may be fractional. */
export function requireWholeHorizon({ horizon, curve }: Pick<Chosen, 'horizon'> & Pick<Settings, 'curve'>): void {
  for (const own of curve ?? [horizon].flat()) checked(PARAMETERS.horizon.optional(), own, () => flag('horizon'));
}

export function withDefaults({ horizon = [], ...analysis }: Chosen): Settings {
  const given = Object.entries(analysis).filter(([, value]) => value !== undefined);
  const settings = { ...DEFAULTS, ...(Object.fromEntries(given) as Settings) };
  const horizons = sort(new Set([horizon].flat()));
  return {
    ...settings,
    gamma: sort(new Set(settings.gamma)),
    delta: sort(new Set(settings.delta)),
    ...(horizons.length > 0 && { horizon: horizons.at(-1) }),
    ...(horizons.length > 1 && { curve: horizons }),
  };
}

export function isMinimising({ minimise, minimize }: Settings): boolean {
  return Boolean(minimise || minimize);
}

export function isSet(options: object, name: string): boolean {
  const value = (options as Record<string, unknown>)[name];
  return value !== undefined && value !== false;
}

function refuseTogether(options: object, name: string, others: readonly string[]): void {
  const rival = others.find((other) => isSet(options, other));
  if (rival && isSet(options, name)) throw clash(flag(name), flag(rival));
}

export function clash(first: string, second: string): InputError {
  return new InputError(
    `${first[0].toUpperCase()}${first.slice(1)} cannot be used with ${second}. Leave one of them out.`,
  );
}

export function flag(option: string): string {
  return option === 'log' ? 'a log' : flagOf(option);
}
