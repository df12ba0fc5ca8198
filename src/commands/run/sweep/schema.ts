import { z } from 'zod';

import { BENCHMARK_NAMES } from '../../../environments/make.js';
import { environmentSpecSchema } from '../../../environments/spec.js';
import { LIMITS } from '../../../model/limits.js';
import { BUILT_IN, type EstimatorName } from '../../../stages/built-in.js';

/** One value, or a list of them to sweep over. */
function axis<T extends z.ZodType>(value: T, expected: string): z.ZodUnion<[T, z.ZodArray<T>]> {
  const error = `use ${expected}, or a list of them`;
  return z.union([value, z.array(value).min(1, error)], { error });
}

const inf = z.literal('inf');
const count = z.int().min(1);
const scalar = z.union([z.number(), z.string(), z.boolean()]);
const odds = axis(z.union([z.number().min(1), inf, z.literal('true')]), 'a number from 1, "inf" or "true"');
const size = axis(z.union([count, inf]), 'a whole number from 1 or "inf"');
const anyValues = z.record(z.string(), axis(scalar, 'a number, a text or a boolean'));

export const PARAMETERS = {
  gamma: odds.describe(
    'Γ, the most that the hidden factor moves the odds of an action; "true" is the environment’s own',
  ),
  delta: odds.optional().describe('Δ, the same for the odds of an outcome; by default "inf"'),
  p: axis(z.number().gt(0).lt(1), 'a number between 0 and 1')
    .optional()
    .describe('The prior probability of one of the hidden factor’s two levels; by default 0.5'),
  confoundedSteps: axis(z.int().min(0), 'a whole number')
    .optional()
    .describe('Only this many decisions are confounded, from the first; by default all'),
  horizon: axis(z.union([count.max(LIMITS.horizon), inf]), `a whole number from 1 to ${LIMITS.horizon} or "inf"`)
    .optional()
    .describe('By default the environment’s'),
  discount: axis(z.number().gt(0).max(1), 'a number above 0 and at most 1')
    .optional()
    .describe('By default the environment’s'),
  minCount: axis(count, 'a whole number from 1').optional().describe('A pair with fewer rows counts as unseen'),
  policy: axis(z.enum(['evaluation', 'logged']), '"evaluation" or "logged"')
    .optional()
    .describe('By default "evaluation"'),
  side: z.enum(['lower', 'upper', 'both']).optional().describe('Which bounds to compute; by default both'),
};

const builtInEstimators = Object.entries(BUILT_IN).map(([name, { parameters }]) =>
  z.strictObject({
    name: z.literal(name),
    ...Object.fromEntries(Object.entries(PARAMETERS).filter(([parameter]) => parameters.includes(parameter))),
  }),
);

const ownEstimator = z.strictObject({
  name: z.string().min(1).describe('Its name in tables and figures'),
  module: z
    .string()
    .regex(/\.[cm]?js$/, 'name a JavaScript file; compile TypeScript first')
    .describe('The file that exports it, relative to the sweep'),
  export: z.string().optional().describe('By default the default export'),
  ...PARAMETERS,
  gamma: PARAMETERS.gamma.optional(),
  parameters: anyValues.optional().describe('Its own parameters, each a value or a list to sweep over'),
});

/** An estimator's entry. Each built-in one takes only the parameters that it uses. */
export type EstimatorEntry = Omit<z.infer<typeof ownEstimator>, 'name' | 'module'> &
  ({ name: EstimatorName; module?: undefined } | { name: string; module: string });

const estimator = z.union([
  z.discriminatedUnion('name', [builtInEstimators[0], ...builtInEstimators.slice(1)]),
  ownEstimator,
]) as z.ZodType<EstimatorEntry, EstimatorEntry>;

const figure = z.strictObject({
  name: z.string(),
  caption: z.string().optional(),
  x: z.string().optional().describe('The column on the x axis; by default gamma'),
  colour: z.string().optional().describe('The column that picks a curve; by default delta, or else estimator'),
  facet: axis(z.string(), 'a column').optional().describe('Columns that pick a panel; any other that varies does too'),
  show: z.enum(['lower', 'upper', 'both']).optional(),
  where: anyValues.optional().describe('Draws only the rows that have these values'),
});

export const sweepSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1, 'this release reads only "version": 1'),
    name: z.string().optional().describe('Names the output folders; by default the file’s name'),
    description: z.string().optional(),
    seed: z.int().optional().describe('The root of every random stream; by default 1'),
    environments: z.array(z.union([z.enum(BENCHMARK_NAMES), environmentSpecSchema])).min(1),
    episodes: size.optional().describe('Episodes in a data set; "inf" is the model that infinite data would give'),
    steps: size.optional().describe('In place of episodes: as many as fit in this many steps'),
    datasets: count.optional().describe('Independent data sets of each size; by default 1'),
    persistent: axis(z.boolean(), 'true or false').optional().describe('Whether the hidden factor lasts the episode'),
    replicates: z.int().min(0).max(LIMITS.replicates).optional().describe('Bootstrap resamples; by default none'),
    level: z.number().gt(0).lt(1).optional().describe('The level of the bootstrap interval; by default 0.95'),
    estimators: z.array(estimator).min(1),
    figures: z.array(figure).optional().describe('By default one figure of all the bounds'),
    writeReplicates: z.boolean().optional().describe('Also writes every replicate’s numbers, as replicates.csv'),
  })
  .meta({ title: 'A policy-bounds sweep' });

export type Sweep = z.infer<typeof sweepSchema>;
export type FigureEntry = z.infer<typeof figure>;

/** The text of `schemas/sweep.schema.json`. */
export function sweepJsonSchema(): string {
  return `${JSON.stringify(z.toJSONSchema(sweepSchema, { io: 'input', reused: 'ref', target: 'draft-7' }), null, 2)}\n`;
}
