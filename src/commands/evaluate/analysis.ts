import { z } from 'zod';

import { flagOf } from '../../input/option-help.js';
import { logOptionsSchema } from '../../input/options.js';
import { InputError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { ANALYSIS_HELP as help } from './option-help.js';

/** JSON has no infinity, so files spell it "inf". */
const infinity = z.union([z.literal('inf'), z.literal(Infinity)]).transform(() => Infinity);

function oneOrMore<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[], z.input<T> | readonly z.input<T>[]> {
  return z.preprocess((value) => [value].flat(), z.array(item).min(1)) as never;
}

function numberOrInf(number: z.ZodNumber, error: string): z.ZodType<number, number | 'inf'> {
  return z.union([infinity, z.custom<number>((value) => number.safeParse(value).success)], { error });
}

function whole(least: number, most: number): z.ZodNumber {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

function share(example: string): z.ZodNumber {
  const error = `must lie between 0 and 1, such as ${example}`;
  return z.number({ error }).gt(0, { error }).lt(1, { error });
}

const gamma = numberOrInf(
  z.number().min(1),
  'must be a number, 1 or more: it is the strength of hidden bias. To discount later rewards, use --discount',
);
const delta = numberOrInf(z.number().min(1), 'must be a number, 1 or more, or inf');
const discountError = 'must be above 0 and at most 1';

/** What `evaluate` and `improve` share. */
const question = z.strictObject({
  ...logOptionsSchema.shape,
  log: z
    .union([z.string(), z.custom<Iterable<Record<string, unknown>>>((rows) => Symbol.iterator in Object(rows))])
    .optional()
    .describe(help.log),
  table: z.string().optional().describe(help.table),
  initial: z.string().optional().describe(help.initial),
  confoundedSteps: whole(1, LIMITS.horizon).optional().describe(help.confoundedSteps),
  horizon: numberOrInf(whole(1, LIMITS.horizon), `must be a whole number from 1 to ${LIMITS.horizon}, or inf`)
    .optional()
    .describe(help.horizon),
  discount: z
    .number({ error: discountError })
    .gt(0, { error: discountError })
    .max(1, { error: discountError })
    .optional()
    .describe(help.discount),
  time: z.enum(['pooled', 'per-step']).optional().describe(help.time),
  minCount: whole(0, 1e9).optional().describe(help.minCount),
  bootstrap: whole(0, LIMITS.replicates).optional().describe(help.bootstrap),
  level: share('0.95').optional().describe(help.level),
  seed: z.int({ error: 'must be a whole number' }).optional().describe(help.seed),
});

const analysisSchema = question.extend({
  policy: oneOrMore(z.string({ error: 'is needed: a policy file, or a rule' })).describe(help.policy),
  gamma: oneOrMore(gamma).optional().describe(help.gamma),
  delta: oneOrMore(delta).optional().describe(help.delta),
  binary: share('0.5').optional().describe(help.binary),
  nkyb: z.boolean().optional().describe(help.nkyb),
  steadyState: z.boolean().optional().describe(help.steadyState),
  verify: z.boolean().optional().describe(help.verify),
});

const improvementSchema = question.extend({
  gamma,
  delta: delta.optional(),
  holdout: z.union([z.literal(0), share('0.5')], { error: 'must be from 0 to below 1' }).optional(),
});

/** The options of `evaluate`, named as its flags are. `log` may also be rows in memory. */
export type Analysis = z.input<typeof analysisSchema>;
export type CheckedAnalysis = z.output<typeof analysisSchema>;
export type Question = z.output<typeof question>;
/** The options of `improve`. */
export type ImproveOptions = z.input<typeof improvementSchema>;

export function checkAnalysis(analysis: unknown): CheckedAnalysis {
  const checked = check(analysisSchema, analysis);
  refuseTogether(checked, 'nkyb', [
    'table',
    'delta',
    'binary',
    'confoundedSteps',
    'steadyState',
    'verify',
    'minCount',
    'benchmark',
  ]);
  refuseTogether(checked, 'steadyState', ['horizon', 'discount', 'binary', 'confoundedSteps', 'verify']);
  const cells = checked.policy.length * (checked.gamma?.length ?? 1) * (checked.delta?.length ?? 1);
  if (cells > LIMITS.gridCells) {
    throw new InputError(
      `The grid has ${cells} cells of policy, Γ and Δ, past the limit of ${LIMITS.gridCells}. Ask for fewer.`,
    );
  }
  return checked;
}

export function checkImprovement(options: unknown): z.output<typeof improvementSchema> {
  const checked = check(improvementSchema, options);
  refuseTogether(checked, 'table', ['holdout']);
  if (checked.benchmark) throw new InputError('--benchmark is an option of evaluate. Use it there to choose --gamma.');
  return checked;
}

function check<T extends Question>(schema: z.ZodType<T>, options: unknown): T {
  const { data, error } = schema.safeParse(options);
  if (error) {
    const [issue] = error.issues;
    if (issue.code === 'unrecognized_keys') throw new InputError(`There is no option "${issue.keys[0]}".`);
    const name = issue.path.length > 0 ? flag(String(issue.path[0])) : 'The analysis';
    throw new InputError(
      /^(must|is) /.test(issue.message) ? `${name} ${issue.message}.` : `${name}: ${issue.message}.`,
    );
  }
  if (data.log === undefined && data.table === undefined) throw new InputError('Name a log to read, or give --table.');
  refuseTogether(data, 'table', [
    'log',
    'benchmark',
    'cluster',
    ...(data.time === 'per-step' ? ['time' as const] : []),
  ]);
  refuseTogether(data, 'log', ['initial']);
  return data;
}

function refuseTogether<T>(options: T, name: keyof T & string, others: readonly (keyof T & string)[]): void {
  const isSet = (option: keyof T): boolean => options[option] !== undefined && options[option] !== false;
  const clash = isSet(name) ? others.find(isSet) : undefined;
  if (clash) throw new InputError(`${flag(name)} cannot be used with ${flag(clash)}. Leave one of them out.`);
}

function flag(option: string): string {
  return option === 'log' ? 'a log' : flagOf(option);
}
