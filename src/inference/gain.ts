import type { Query, Sample } from '../methods/method.js';
import { type Group, membersOf } from '../model/group.js';
import { opposite, ROUNDING } from '../model/objective.js';
import type { Policy } from '../model/policy.js';
import { whereTheyDiffer, whoMayDiffer } from './contrast.js';
import { certain, contribution, difference, type ScoredEstimate, shareOf } from './estimate.js';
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
  const share = groupShare(differing, sample);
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

function groupShare(group: Group, sample: Sample): ScoredEstimate {
  const { episodes, counts } = sample;
  if (episodes) return shareOf(membersOf(group, episodes), episodes, counts);
  const share = sample.model.start.reduce((sum, chance, state) => sum + chance * group.includes[state], 0);
  return certain(share, 'lower');
}
