import { z } from 'zod';
import { LIMITS } from '../model/limits.js';
import { sum } from './mdp.js';

const ROUNDING = 1e-9;

const probability = z.number().min(0).max(1);
const distribution = z
  .array(probability)
  .min(1)
  .refine((row) => Math.abs(sum(row) - 1) <= ROUNDING, 'probabilities must add up to 1')
  .readonly();
const actionTable = z.array(distribution).min(1).readonly();
const transitionTable = z.array(actionTable).min(1).readonly().describe('Probabilities by [state][action][next state]');
const policy = z.union([distribution, actionTable]);
const horizon = z.int().min(1).max(LIMITS.horizon);
const size = z.int().min(1).max(200);

const common = {
  label: z.string().min(1).optional().describe('The name in tables and figures, to tell two variants apart'),
  horizon: horizon.optional(),
  discount: z.number().gt(0).max(1).optional(),
  behaviour: policy.optional().describe('The logged policy before confounding: one row for all states, or one each'),
  evaluation: policy.optional().describe('The policy to bound: one row for all states, or one each'),
};
const strength = probability.describe('How far the hidden factor moves the transitions');
const shift = probability.describe('How far the hidden factor moves the logged policy');
const transformed = { ...common, strength: strength.optional(), shift: shift.optional() };
const slip = probability.optional().describe('The chance of the unintended move');

const builtIn = z.discriminatedUnion('name', [
  z.strictObject({
    name: z.literal('toy'),
    ...common,
    behaviour: z.never().optional().describe('The toy sets its logged policy with phi'),
    theta: z.number().min(0).max(0.9).optional().describe('0.45 leaves the transitions unconfounded'),
    phi: probability.optional().describe('0.5 leaves the logged policy unconfounded'),
  }),
  z.strictObject({ name: z.literal('ope-graph'), ...transformed, slip, layers: size.optional() }),
  z.strictObject({ name: z.literal('ope-mc'), ...transformed, slip, left: size.optional(), right: size.optional() }),
  z.strictObject({
    name: z.literal('ope-gridworld'),
    ...transformed,
    slip: probability
      .max(1 / 3)
      .optional()
      .describe('The chance of each unintended move'),
    goalEnds: z.boolean().optional().describe('Whether reaching the goal ends the episode'),
  }),
]);

const own = z.strictObject({
  name: z.string().min(1),
  ...common,
  horizon,
  evaluation: policy,
  mdp: z.strictObject({
    transitions: transitionTable,
    rewards: z
      .array(z.array(z.array(z.number()).readonly()).readonly())
      .readonly()
      .describe('Rewards by [state][action][next state]'),
    start: distribution,
    terminal: z.array(z.int().min(0)).readonly().optional().describe('States that end an episode'),
  }),
  transformation: z.discriminatedUnion('by', [
    z.strictObject({ by: z.literal('reward'), strength, shift }),
    z.strictObject({ by: z.literal('value'), strength, shift, values: z.array(z.number()).readonly().optional() }),
    z.strictObject({
      by: z.literal('levels'),
      levels: z
        .array(z.strictObject({ prior: probability.gt(0), behaviour: actionTable, transitions: transitionTable }))
        .refine((levels) => Math.abs(sum(levels.map(({ prior }) => prior)) - 1) <= ROUNDING, 'priors must add up to 1')
        .readonly(),
    }),
  ]),
});

export type PolicySpec = z.infer<typeof policy>;
export type EnvironmentSpec = z.infer<typeof builtIn> | z.infer<typeof own>;

/** Each field on its own. `environmentSpecSchema` also checks that their shapes agree. */
export const specFields = z.union([builtIn, own]);
