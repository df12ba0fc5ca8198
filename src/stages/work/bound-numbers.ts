import type { NamedNumbers } from '../../engine/sheet.js';
import { clustersIn } from '../../inference/clusters.js';
import type { ScoredEstimate } from '../../inference/estimate.js';
import { sampleEstimator } from '../../inference/estimator.js';
import { gainOf } from '../../inference/gain.js';
import { portionOf } from '../../inference/ratio.js';
import { needsReplicates, samplingLaw } from '../../inference/sampling-law.js';
import type { Method, Question, Sample } from '../../methods/method.js';
import { type Group, inBoth } from '../../model/group.js';
import type { Side } from '../../model/objective.js';
import type { Policy } from '../../model/policy.js';
import { flatLaw, SCORES_SERVE } from './flat-names.js';

interface Wanted {
  readonly question: Question;
  readonly baseline?: Policy;
  readonly side?: Side | 'both';
  readonly scored: boolean;
  readonly ratio?: boolean;
  readonly among?: Group;
  /** A part of those. */
  readonly group?: Group;
}

/** A method's bounds on one sample, the gain over a baseline and, if `scored`, the sampling law of each. */
export async function boundNumbers(method: Method, sample: Sample, wanted: Wanted): Promise<NamedNumbers> {
  const { question, baseline, side: sides = 'both', scored, ratio, among, group } = wanted;
  const estimator = sampleEstimator(method, sample, scored, among, group);
  const estimates: Record<string, ScoredEstimate> = {};
  for (const side of sides === 'both' ? (['lower', 'upper'] as const) : [sides]) {
    const query = { ...question, side };
    const own = (estimates[side] = await estimator.estimate(query));
    if (!baseline) continue;
    const suffix = side === 'lower' ? 'Lower' : 'Upper';
    const gain = (estimates[`gain${suffix}`] = await gainOf(estimator, query, own, baseline));
    if (ratio)
      estimates[`portion${suffix}`] = {
        ...(await portionOf(estimator, query, { own, gain }, baseline)),
        gap: undefined,
      };
  }

  const numbers: Record<string, number | undefined> = {};
  const clusters = scored
    ? clustersIn(sample.episodes!, group ? inBoth(among, group, sample.episodes) : among)
    : undefined;
  let scoresServe = scored;
  for (const [name, estimate] of Object.entries(estimates)) {
    numbers[name] = estimate.value;
    if (estimate.gap !== undefined) numbers.gap = Math.max(numbers.gap ?? 0, estimate.gap);
    if (!scored) continue;
    const law = samplingLaw(estimate, sample.episodes!, question, clusters);
    Object.assign(numbers, flatLaw(name, law));
    scoresServe &&= !needsReplicates(law) || (method.isCostlyToFit === true && estimate.scores !== undefined);
  }
  return { ...numbers, [SCORES_SERVE]: scoresServe ? 1 : undefined };
}
