import { opeGraph, opeGridworld, opeMc, toy } from './benchmarks.js';
import { type ActionTable, type Environment, tabulated, uniformPolicy } from './mdp.js';
import { type EnvironmentSpec, type PolicySpec, specFields } from './spec.js';

export const BENCHMARK_NAMES = ['toy', 'ope-graph', 'ope-mc', 'ope-gridworld'] as const;

export const benchmarks = BENCHMARK_NAMES.map((name) => ({ name })) as readonly EnvironmentSpec[];

/** Builds a benchmark, or the user's own MDP, from a spec that `environmentSpecSchema` accepts. */
export function makeEnvironment(spec: EnvironmentSpec): Environment {
  const base = baseEnvironment(spec);
  const inEveryState = (policy: PolicySpec): ActionTable =>
    isOneRow(policy) ? tabulated(base.start.length, () => policy) : policy;
  return {
    ...base,
    name: spec.label ?? spec.name,
    behaviour: inEveryState(spec.behaviour ?? base.behaviour),
    evaluation: inEveryState(spec.evaluation ?? base.evaluation),
    horizon: spec.horizon ?? base.horizon,
    discount: spec.discount ?? base.discount,
  };
}

function isOneRow(policy: PolicySpec): policy is readonly number[] {
  return typeof policy[0] === 'number';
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

export const environmentSpecSchema = specFields.superRefine(
  (spec, context) => {
    for (const message of shapeFaults(spec)) context.addIssue({ code: 'custom', message });
  },
  { when: ({ issues }) => issues.length === 0 },
);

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
