// How a sweep file or the library describes an environment, and the environment that a description gives.
import { sum } from 'd3-array';
import * as z from 'zod';

import { LIMITS } from '../model/limits.js';
import { opeGraph, opeGridworld, opeMc, toy } from './benchmarks.js';
import { type ActionTable, type Environment, tabulated, uniformPolicy } from './mdp.js';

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
const steps = z.int().min(1).max(LIMITS.horizon);
const size = z.int().min(1).max(200);

const common = {
  label: z.string().min(1).optional().describe('The name in tables and figures, to tell two variants apart'),
  horizon: steps.optional(),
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
  horizon: steps,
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

type PolicySpec = z.infer<typeof policy>;
export type EnvironmentSpec = z.infer<typeof builtIn> | z.infer<typeof own>;

export const environmentSpecSchema = z.union([builtIn, own]).superRefine(
  (spec, context) => {
    for (const message of shapeFaults(spec)) context.addIssue({ code: 'custom', message });
  },
  { when: ({ issues }) => issues.length === 0 },
);

export const BENCHMARK_NAMES = ['toy', 'ope-graph', 'ope-mc', 'ope-gridworld'] as const;

export const benchmarks = BENCHMARK_NAMES.map((name) => ({ name })) as readonly EnvironmentSpec[];

/** Builds a benchmark, or the user's own MDP, from a spec that `environmentSpecSchema` accepts. */
export function makeEnvironment(spec: EnvironmentSpec): Environment {
  const base = baseEnvironment(spec);
  const inEveryState = (given: PolicySpec): ActionTable =>
    isOneRow(given) ? tabulated(base.start.length, () => given) : given;
  return {
    ...base,
    name: spec.label ?? spec.name,
    behaviour: inEveryState(spec.behaviour ?? base.behaviour),
    evaluation: inEveryState(spec.evaluation ?? base.evaluation),
    horizon: spec.horizon ?? base.horizon,
    discount: spec.discount ?? base.discount,
  };
}

function isOneRow(given: PolicySpec): given is readonly number[] {
  return typeof given[0] === 'number';
}

function baseEnvironment(spec: EnvironmentSpec): Environment {
  if ('mdp' in spec) {
    const { name, mdp, transformation, horizon } = spec;
    const uniform = uniformPolicy(mdp);
    const terminal = mdp.terminal ?? [];
    return { ...mdp, terminal, name, transformation, behaviour: uniform, evaluation: uniform, horizon, discount: 1 };
  }
  switch (spec.name) {
    case 'toy':
      return toy(spec);
    case 'ope-graph':
      return opeGraph(spec);
    case 'ope-mc':
      return opeMc(spec);
    case 'ope-gridworld':
      return opeGridworld(spec);
  }
}

function* shapeFaults(spec: EnvironmentSpec): Generator<string> {
  const { transitions, rewards, start, terminal, behaviour, evaluation, transformation } = makeEnvironment(spec);
  const byAction = [start.length, transitions[0].length];
  const byNext = [...byAction, start.length];
  const parts: [string, unknown, number[]][] = [
    ['transitions', transitions, byNext],
    ['rewards', rewards, byNext],
    ['behaviour', behaviour, byAction],
    ['evaluation', evaluation, byAction],
  ];
  if (transformation.by === 'levels') {
    for (const level of transformation.levels) {
      parts.push(
        ["a level's behaviour", level.behaviour, byAction],
        ["a level's transitions", level.transitions, byNext],
      );
    }
  } else if (transformation.values) parts.push(['values', transformation.values, [start.length]]);
  for (const [name, value, shape] of parts) {
    if (!hasShape(value, shape)) yield `${name} must have the shape ${shape.join(' × ')}, as the states and actions do`;
  }
  for (const state of terminal) {
    if (state >= start.length) yield `terminal state ${state} does not exist; states count from 0`;
    else if (start[state] > 0) yield `episodes cannot start in the terminal state ${state}`;
  }
}

function hasShape(value: unknown, [length, ...inner]: readonly number[]): boolean {
  if (!Array.isArray(value) || value.length !== length) return false;
  return inner.length === 0 || value.every((part) => hasShape(part, inner));
}
