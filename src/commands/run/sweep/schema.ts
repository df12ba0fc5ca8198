import * as z from 'zod';

import { BENCHMARK_NAMES, environmentSpecSchema } from '../../../environments/spec.js';
import { LIMITS } from '../../../model/limits.js';
import type { Method } from '../../../methods/method.js';
import { orInfinite, PARAMETERS, share } from '../../../methods/parameters.js';
import { BUILT_IN } from '../../../stages/cell.js';

/** One value, or a list of them to sweep over. */
function axis<T extends z.ZodType>(value: T): z.ZodUnion<readonly [T, z.ZodArray<T>]> {
  const values = z.union([value, z.array(value).min(1, 'use one value, or a list of them')]);
  return value.description ? values.describe(value.description) : values;
}

const count = z.int().min(1);
const SIZE = 'must be a whole number from 1, or "inf"';
const size = axis(orInfinite(z.int(SIZE).min(1, SIZE), SIZE));
const anyValues = z.record(z.string(), axis(z.union([z.number(), z.string(), z.boolean()])));
const policy = z.enum(['evaluation', 'logged']);

/** A method's parameters as a sweep gives them. Only Γ has no default, and both it and Δ may be the environment's own. */
function axisSchemas(parameters: Method['parameters']): Record<string, z.ZodType> {
  const axes = Object.entries(parameters).map(([name, value]) => {
    const orTrue = z
      .union([value, z.literal('true')])
      .describe(`${value.description}; "true" is the environment’s own`);
    const values = axis(name === 'gamma' || name === 'delta' ? orTrue : value);
    return [name, name === 'gamma' ? values : values.optional()] as const;
  });
  return { ...Object.fromEntries(axes), policy: axis(policy.describe('By default "evaluation"')).optional() };
}

const BOUND_AXES = {
  baseline: axis(policy.describe('Also bounds the gain over this policy')).optional(),
  side: z.enum(['lower', 'upper', 'both']).optional().describe('Which bounds to compute; by default both'),
};

const builtInEstimators = [...BUILT_IN].map(([name, { parameters, method }]) =>
  z.strictObject({ name: z.literal(name), ...axisSchemas(parameters), ...(method && BOUND_AXES) }),
);

/** What a user's estimator may take beside `module`. */
export const STANDARD_AXES = z
  .object({ ...axisSchemas({ ...PARAMETERS, p: share(0.5) }), side: BOUND_AXES.side })
  .partial().shape;

const ownEstimator = z.strictObject({
  name: z.string().min(1).describe('Its name in tables and figures'),
  module: z
    .string()
    .regex(/\.[cm]?js$/, 'name a JavaScript file; compile TypeScript first')
    .describe('The file that exports it, relative to the sweep'),
  export: z.string().optional().describe('By default the default export'),
  ...STANDARD_AXES,
  baseline: BOUND_AXES.baseline,
  parameters: anyValues.optional().describe('Its own parameters, each a value or a list to sweep over'),
});

/** An estimator's entry. Each built-in one takes only the parameters that it uses. */
export interface EstimatorEntry {
  readonly name: string;
  readonly module?: string;
  readonly export?: string;
  readonly parameters?: z.infer<typeof anyValues>;
  readonly [axis: string]: unknown;
}

const estimator = z.union([
  z.discriminatedUnion('name', [builtInEstimators[0], ...builtInEstimators.slice(1)]),
  ownEstimator,
]) as z.ZodType<EstimatorEntry, EstimatorEntry>;

const figure = z.strictObject({
  name: z.string(),
  caption: z.string().optional(),
  x: z.string().optional().describe('The column on the x axis; by default gamma'),
  colour: z.string().optional().describe('The column that picks a curve; by default delta, or else estimator'),
  facet: axis(z.string()).optional().describe('Columns that pick a panel; any other that varies does too'),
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
    persistent: axis(z.boolean()).optional().describe('Whether the hidden factor lasts the episode'),
    replicates: z.int().min(0).max(LIMITS.replicates).optional().describe('Bootstrap resamples; by default none'),
    level: z.number().gt(0).lt(1).optional().describe('The level of the bootstrap interval; by default 0.95'),
    estimators: z.array(estimator).min(1),
    figures: z.array(figure).optional().describe('By default one figure of all the bounds'),
    writeReplicates: z.boolean().optional().describe('Also writes every replicate’s numbers, as replicates.csv'),
  })
  .meta({ title: 'A policy-bounds sweep' });

export type Sweep = z.input<typeof sweepSchema>;
export type FigureEntry = z.infer<typeof figure>;
