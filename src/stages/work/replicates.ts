import type { NamedNumbers, RowSource } from '../../engine/sheet.js';
import { resampleCounts } from '../../inference/resample.js';
import type { Method, Sample } from '../../methods/method.js';
import { dataSample, sampleOf, withoutCopies } from '../../methods/sample.js';
import { InputError } from '../../model/errors.js';
import type { Objective, Side } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { randomStream, type SeedPath } from '../../model/random.js';
import type { DatasetContents } from '../dataset.js';
import type { Tags } from '../row.js';
import { boundNumbers } from './bound-numbers.js';

/** What a user's estimator is given. Other cells get the same arrays, so it must not change them. */
export interface EstimatorInput extends Pick<Sample, 'model' | 'episodes' | 'counts'> {
  readonly policy: Policy;
  readonly objective: Objective;
}

/** A deterministic function of one resample and a cell's parameters. `lower` and `upper` are read as bounds. */
export type Estimator<Parameters = Tags> = (
  input: EstimatorInput,
  parameters: Parameters,
) => NamedNumbers | Promise<NamedNumbers>;

/** The parameters that every cell may have. */
export interface Asked {
  /** By its name, or by its place among the data set's. */
  readonly policy?: string | number;
  /** The policy to subtract, for `gainLower` and `gainUpper`. */
  readonly baseline?: string | number;
  /** By default both. */
  readonly side?: Side | 'both';
  /** Also the policy's value over the sum of the two, for `portionLower` and `portionUpper`. Neither may be negative. */
  readonly ratio?: boolean;
  /** Only for the episodes in this one of the data set's groups. */
  readonly group?: number;
  readonly gamma?: number;
  readonly delta?: number;
  readonly confoundedSteps?: number;
  readonly horizon?: number;
  readonly discount?: number;
  readonly minCount?: number;
}

interface ColumnParams {
  /** Names a built-in method among the exports of the column's module or, with `isOwn`, one of the data set's. */
  readonly method?: string;
  readonly isOwn?: boolean;
  readonly parameters: Asked;
  /** Each bound comes with its sampling law. */
  readonly scored?: boolean;
}

/** Row 0 is the data, and row `r` its resample `r`, which depends on nothing but the seed and `r`. */
export default function replicates(seed: SeedPath, data: DatasetContents): RowSource<object, ColumnParams> {
  const { source, policies, infinite, methods = [], among, groups } = data;
  const policyNamed = (name: Asked['policy'] = 0): Policy => {
    const policy = policies.find((candidate, place) => candidate.name === name || place === name);
    if (policy) return policy;
    throw new Error(`no policy is named "${name}"; use ${policies.map((other) => other.name).join(' or ')}`);
  };

  return (replicate) => {
    const sample =
      replicate > 0 && 'episodes' in source
        ? sampleOf(source, seed, resampleCounts(source.episodes, randomStream([...seed, 'bootstrap', replicate])))
        : dataSample(source, seed);

    return (loaded, { method: name, isOwn, parameters, scored = false }): NamedNumbers | Promise<NamedNumbers> => {
      const { horizon, discount, minCount } = { ...data.objective, ...parameters };
      const objective = { horizon, discount, minCount: infinite ? undefined : minCount, resampled: replicate > 0 };
      const policy = policyNamed(parameters.policy);
      if (typeof loaded === 'function')
        return (loaded as Estimator<Asked>)(inputOf(sample, policy, objective), parameters);

      const method =
        name === undefined ? (loaded as Method) : methodNamed(name, isOwn ? methods : Object.values(loaded));
      if (method.needs?.episodes && !sample.episodes) {
        throw new InputError(`${method.name} works on whole episodes, so it needs a finite log of them.`);
      }
      const isBuiltIn = name !== undefined && !isOwn;
      const takesCopies = method.needs?.merged ?? (isBuiltIn && !method.needs?.episodes);
      return boundNumbers(method, takesCopies ? sample : withoutCopies(sample), {
        question: { gamma: 1, delta: Infinity, ...parameters, policy, objective },
        baseline: parameters.baseline === undefined ? undefined : policyNamed(parameters.baseline),
        side: parameters.side,
        scored,
        ratio: parameters.ratio,
        among,
        group: parameters.group === undefined ? undefined : groups![parameters.group],
      });
    };
  };
}

function methodNamed(name: string, candidates: readonly Partial<Method>[]): Method {
  const method = candidates.find((candidate) => candidate.name === name && candidate.bound !== undefined);
  if (method) return method as Method;
  throw new InputError(`The data set has no method "${name}". Export it from a module, and pass that to ownEstimator.`);
}

/** Only an estimator that asks for merged episodes one by one pays to have them so. */
function inputOf(sample: Sample, policy: Policy, objective: Objective): EstimatorInput {
  return {
    policy,
    objective,
    get model() {
      return sample.model;
    },
    get episodes() {
      return withoutCopies(sample).episodes;
    },
    get counts() {
      return withoutCopies(sample).counts;
    },
  };
}
