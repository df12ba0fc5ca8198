import type { Query } from '../methods/method.js';
import { opposite, ROUNDING, signOf } from '../model/objective.js';
import type { Policy } from '../model/policy.js';
import { mayStartAlike, whereTheyDiffer, whoMayDiffer } from './contrast.js';
import { certain, contribution, difference, type ScoredEstimate } from './estimate.js';
import type { SampleEstimator } from './estimator.js';

/**
 * One side of a policy's value less a baseline's, where `own` is that side of the policy's value. Bounding the two apart
 * would count on both sides what they have in common, so that is taken out first.
 */
export async function gainOf(
  estimator: SampleEstimator,
  query: Query,
  own: ScoredEstimate,
  baseline: Policy,
): Promise<ScoredEstimate> {
  const { policy, objective, side } = query;
  const apart = await boundedApart(estimator, query, own, baseline);
  if (!mayStartAlike(policy, baseline, objective, estimator.sample.episodes)) return apart;

  // What they earn before they first differ cancels too. That is not always the narrower, since it has its own slack.
  const first = await estimator.paired(query, baseline);
  const second = first && (await estimator.paired({ ...query, policy: baseline, side: opposite(side) }, policy));
  if (!first || !second) return apart;
  const paired = difference(first, second);
  const narrowing = signOf(side) * (paired.value - apart.value);
  if (narrowing <= ROUNDING * (Math.abs(own.value) + Math.abs(apart.value))) return apart;
  // Rewards that have been moved to a centre no longer show what the worst outcome is.
  return { ...paired, imagined: apart.imagined, edge: apart.edge };
}

async function boundedApart(
  estimator: SampleEstimator,
  query: Query,
  own: ScoredEstimate,
  baseline: Policy,
): Promise<ScoredEstimate> {
  const { sample } = estimator;
  const { side, objective } = query;
  const differing = whoMayDiffer(query.policy, baseline, objective, sample.episodes);
  const nothing = (): ScoredEstimate => certain(0, side, own.scores && new Float64Array(own.scores.length));
  if (differing === 'nobody') return nothing();

  const [policy, rival] = whereTheyDiffer(query.policy, baseline, objective, sample.episodes);
  const against = { ...query, policy: rival, side: opposite(side) };
  if (differing === 'anybody' || !estimator.servesGroups || !(await hasGap(estimator, against))) {
    const first = policy === query.policy ? own : await estimator.estimate({ ...query, policy });
    return difference(first, await estimator.baseline(against));
  }
  // The other episodes gain exactly 0, however much is unknown of them.
  const share = estimator.share(differing);
  if (share.value === 0) return nothing();
  const first = await estimator.estimate({ ...query, policy }, differing);
  return contribution(difference(first, await estimator.estimate(against, differing)), share);
}

/** Whether missing data alone keep a baseline's bounds apart. */
async function hasGap(estimator: SampleEstimator, query: Query): Promise<boolean> {
  const valueOn = async (side: Query['side']): Promise<number> =>
    (await estimator.baseline({ ...query, gamma: 1, delta: Infinity, side })).value;
  const [lower, upper] = [await valueOn('lower'), await valueOn('upper')];
  return upper - lower > ROUNDING * (Math.abs(lower) + Math.abs(upper));
}
