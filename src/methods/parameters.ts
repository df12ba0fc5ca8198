import * as z from 'zod';

import { LIMITS } from '../model/limits.js';

/** JSON has no infinity, so files spell it "inf". */
export function orInfinite(number: z.ZodNumber, error: string): z.ZodType<number, number | 'inf'> {
  const spelt = (value: unknown): unknown => (value === Infinity ? 'inf' : value);
  const either = z.union([number, z.literal('inf').transform(() => Infinity)], { error });
  return z.preprocess(spelt, either) as never;
}

export function whole(least: number, most: number): z.ZodNumber {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

export function share(example: number): z.ZodNumber {
  const error = `must lie between 0 and 1, such as ${example}`;
  return z.number({ error }).gt(0, { error }).lt(1, { error });
}

/** Many know γ as the discount, so a Γ below 1 gets a pointer to that, by the name that it has for the reader. */
export function gammaSchema(discount: string): z.ZodType<number, number | 'inf'> {
  const error = `must be a number, 1 or more: it is the strength of hidden bias. To discount later rewards, use ${discount}`;
  return orInfinite(z.number().min(1, error), error).describe(
    'Γ, the most that a hidden factor shifts the odds of an action',
  );
}

const DELTA = 'must be a number, 1 or more, or inf';
const STEPS = 'must be a whole number of decisions';
const DISCOUNT = 'must be above 0 and at most 1';

/** The parameters that methods share. Flags, library calls, analysis files and sweep files are all checked by these. */
export const PARAMETERS = {
  gamma: gammaSchema('"discount"'),
  delta: orInfinite(z.number().min(1, DELTA), DELTA).describe(
    'Δ, the most that it shifts the odds of what follows (default: inf)',
  ),
  confoundedSteps: orInfinite(z.int().min(0, STEPS), STEPS).describe(
    'only the first N decisions are confounded (default: all)',
  ),
  horizon: orInfinite(whole(1, LIMITS.horizon), `must be a whole number from 1 to ${LIMITS.horizon}, or inf`).describe(
    'the number of steps, or inf with a discount (default: the longest episode)',
  ),
  discount: z
    .number({ error: DISCOUNT })
    .gt(0, DISCOUNT)
    .max(1, DISCOUNT)
    .describe('the weight of each later step, above 0 and at most 1'),
  minCount: z
    .int('must be a whole number of rows')
    .min(0, 'must not be negative')
    .describe('treat an action with fewer rows than this in a state as unseen there'),
};

export function parametersNamed<Name extends keyof typeof PARAMETERS>(...names: Name[]): Pick<typeof PARAMETERS, Name> {
  return Object.fromEntries(names.map((name) => [name, PARAMETERS[name]])) as Pick<typeof PARAMETERS, Name>;
}
