import type { RowSource } from '../../engine/sheet.js';
import type { Objective } from '../../model/objective.js';
import { resampleCounts } from '../../inference/resample.js';
import type { Episodes } from '../../model/episodes.js';
import { unmerged, unmergedCounts } from '../../model/merge.js';
import type { Policy } from '../../model/policy.js';
import { randomStream, type SeedPath } from '../../model/random.js';
import type { Model } from '../../model/table.js';
import { tabulate } from '../../model/tabulate.js';
import type { Data } from './data.js';

/** What an estimator is given. Other cells get the same arrays, so it must not change them. */
export interface EstimatorInput {
  /** The propensities and outcome laws of this resample. */
  readonly model: Model;
  /** Absent for infinite data and for a table of counts. */
  readonly episodes?: Episodes;
  /** How often each episode occurs in this resample. Absent for the data themselves, where each occurs once. */
  readonly counts?: Int32Array;
  readonly policy: Policy;
  readonly objective: Objective;
}

/** Identical episodes may have been merged. Only an estimator that asks for them one by one pays to have them so. */
export class Input implements EstimatorInput {
  constructor(
    readonly model: Model,
    readonly policy: Policy,
    readonly objective: Objective,
    readonly merged: { readonly episodes?: Episodes; readonly counts?: Int32Array },
  ) {}

  get episodes(): Episodes | undefined {
    return this.merged.episodes && unmerged(this.merged.episodes);
  }

  get counts(): Int32Array | undefined {
    return this.merged.counts && unmergedCounts(this.merged.episodes!, this.merged.counts);
  }
}

/** The parameters that choose an estimator's input. */
export interface Question {
  readonly policy?: string;
  readonly horizon?: number;
  readonly discount?: number;
  readonly minCount?: number;
}

/** Spreading an object costs more than all else that is done for a cell, so its fields are listed and checked. */
type Whole<T> = Record<keyof T, unknown>;

/** Row 0 is the data, and row `r` its resample `r`, which depends on nothing but the seed and `r`. */
export default function resamples(seed: SeedPath, data: Data): RowSource<EstimatorInput, Question> {
  const { source, objective, policies, infinite } = data;
  const episodes = 'episodes' in source ? source.episodes : undefined;
  const named = new Map(policies.map((policy) => [policy.name, policy]));
  return (replicate) => {
    const path = [...seed, 'bootstrap', replicate];
    const counts = replicate > 0 ? resampleCounts(episodes!, randomStream(path)) : undefined;
    const model = 'episodes' in source ? tabulate(source, counts) : source;
    const resampled = counts && true;
    const merged = { episodes, counts };
    return (question) => {
      const policy = question.policy === undefined ? policies[0] : named.get(question.policy);
      if (!policy) throw new Error(`no policy is named "${question.policy}"; use ${[...named.keys()].join(' or ')}`);
      const { horizon = objective.horizon, discount = objective.discount, minCount = objective.minCount } = question;
      const asked = {
        horizon,
        discount,
        minCount: infinite ? undefined : minCount,
        resampled,
      } satisfies Whole<Objective>;
      return new Input(model, policy, asked, merged);
    };
  };
}
