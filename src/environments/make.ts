import { opeGraph, opeGridworld, opeMc, toy } from './benchmarks.js';
import { type ActionTable, type Environment, tabulated, uniformPolicy } from './mdp.js';
import type { EnvironmentSpec, PolicySpec } from './spec.js';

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
