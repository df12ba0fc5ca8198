import type { Method, Query, Sample, ScoredBound } from '../methods/method.js';
import { fitted, sampleOf } from '../methods/sample.js';
import { episodeCount } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { type Group, inBoth, membersOf } from '../model/group.js';
import { perObject } from '../model/memo.js';
import type { Side } from '../model/objective.js';
import { isCurrentPractice, type Policy } from '../model/policy.js';
import { gathered, indices } from '../model/sort.js';
import { subset } from '../model/subset.js';
import { certain, estimateFrom, type ScoredEstimate, shareOf, subgroup } from './estimate.js';
import { scarcityIn } from './scarcity.js';

/** The scores that are kept for each baseline hold about this many numbers in all. */
const KEPT_NUMBERS = 2 ** 24;
const MOST_KEPT = 1000;

/** One method on one sample, for everybody or for a group. */
export interface SampleEstimator {
  readonly sample: Sample;
  /** False for a table of counts, unless the method can change where episodes start. */
  readonly servesGroups: boolean;
  /** For all that it serves, or for those of them in a group that is not empty. */
  estimate(query: Query, group?: Group): Promise<ScoredEstimate>;
  /** The same for a baseline. It is kept, since every policy is set against it. */
  baseline(query: Query): Promise<ScoredEstimate>;
  /** The same for the policy's part in a gain over a rival, if the method can pair the two. */
  paired(query: Query, rival: Policy): Promise<ScoredEstimate | undefined>;
  /** A group's share of those that it serves. */
  share(group: Group): ScoredEstimate;
  /** The same for those of them in a group, from the same fit. */
  within(group: Group): SampleEstimator;
}

/** A bound from a method's fit, which has scores if they are wanted and the method has any. */
type BoundOn<Found = ScoredBound> = (fit: unknown, scored: boolean) => Found | Promise<Found>;

/** Those whom a fit is made to serve, and a part of them. */
interface Scope {
  readonly among?: Group;
  readonly part?: Group;
}

const keptBounds = perObject((_sample: Sample) =>
  perObject((_whom: Sample | Group) =>
    perObject((_method: Method) => perObject((_policy: Policy) => new Map<string, Promise<ScoredEstimate>>())),
  ),
);

/** Unless `scored`, its estimates are bare values. */
export function sampleEstimator(
  asked: Method,
  sample: Sample,
  scored: boolean,
  among?: Group,
  part?: Group,
): SampleEstimator {
  const { episodes, counts } = sample;
  const whom = part ? inBoth(among, part, episodes) : among;
  if (whom && counts && !membersOf(whom, episodes!).some((isMember, episode) => isMember && counts[episode] > 0)) {
    throw new InputError('A group has too few episodes to resample. Ask about a wider one.');
  }
  // There may be many parts, each asked about one Γ after another.
  const room = part ? 0 : Math.min(MOST_KEPT, scored ? KEPT_NUMBERS / episodeCount(episodes!) : Infinity);
  const narrower = (group?: Group): Scope => ({ among, part: group ? inBoth(part, group, episodes) : part });
  const finished = (bound: ScoredBound, side: Side): ScoredEstimate =>
    estimateFrom(scored ? bound : { value: bound.value, gap: bound.gap }, side, scored ? episodes : undefined);

  async function solve(method: Method, query: Query, group?: Group): Promise<ScoredEstimate> {
    const scope = narrower(group);
    const members = scope.part ? inBoth(among, scope.part, episodes) : among;
    const bound =
      members && !method.among && !(method.averagesEpisodes && !counts)
        ? await refitted(method, sample, query, scored, members)
        : await boundIn(method, sample, scope, query.policy, scored, boundOn(method, query));
    return finished(bound, query.side);
  }

  function lookUp(wanted: Query, keep: boolean): Promise<ScoredEstimate> {
    // No hidden factor biases current practice, so one bound for each side serves every Γ and Δ.
    const isPractice = isCurrentPractice(wanted.policy);
    const method = isPractice ? (asked.fresh ?? asked) : asked;
    const query = isPractice ? { ...wanted, gamma: 1, delta: Infinity } : wanted;
    const kept = keptBounds(sample)(whom ?? sample)(method)(query.policy);
    if (kept.size === 0 && !keep && !isPractice) return solve(method, query);
    const parameters = Object.keys(method.parameters).map((name) => Reflect.get(query, name) as unknown);
    const key = JSON.stringify([query.side, query.objective, parameters, scored, part !== undefined]);
    const estimate = kept.get(key) ?? solve(method, query);
    if (keep || isPractice) kept.set(key, estimate);
    if (kept.size > Math.max(2, room)) kept.delete(kept.keys().next().value!);
    return estimate;
  }

  function share(group: Group): ScoredEstimate {
    const own = inBoth(whom, group, episodes);
    if (episodes) return shareOf(membersOf(own, episodes), episodes, counts, whom && membersOf(whom, episodes));
    const chanceOf = (of?: Group): number =>
      sample.model.start.reduce((sum, chance, state) => sum + chance * (of?.includes[state] ?? 1), 0);
    return certain(chanceOf(own) / chanceOf(whom), 'lower');
  }

  return {
    sample,
    servesGroups: episodes !== undefined || asked.among !== undefined,
    estimate: (query, group) => (group ? solve(asked, query, group) : lookUp(query, false)),
    baseline: (query) => lookUp(query, true),
    async paired(query, rival) {
      if (!asked.paired || (whom && !asked.among)) return undefined;
      const bound = await boundIn(asked, sample, narrower(), query.policy, scored, (fit, wantsScores) =>
        asked.paired!(fit, query, rival, wantsScores),
      );
      return bound && finished(bound, query.side);
    },
    share,
    within: (group) => sampleEstimator(asked, sample, scored, among, narrower(group).part),
  };
}

/** A method's fit, made to serve a group if the method can do that. */
export async function fittedAmong(method: Method, sample: Sample, among?: Group): Promise<unknown> {
  const fit = await fitted(method, sample);
  return among && method.among ? method.among(fit, among) : fit;
}

function boundOn(method: Method, query: Query): BoundOn {
  return (fit, scored) => (scored && method.scores ? method.scores(fit, query) : method.bound(fit, query));
}

/** Where a bound averages episodes, a part's follows from the scores with no further pass. */
async function boundIn<Found extends ScoredBound | undefined>(
  method: Method,
  sample: Sample,
  { among, part }: Scope,
  policy: Policy,
  scored: boolean,
  bound: BoundOn<Found>,
): Promise<Found | ScoredBound> {
  const episodes = sample.episodes!;
  const whom = part ? inBoth(among, part, episodes) : among;
  const [served, averaged] = method.among ? [among, part] : [undefined, whom];
  if (!averaged || !method.averagesEpisodes || sample.counts || averaged.byAction) {
    if (whom?.byAction && !method.among) throw ownActionError(method);
    return bound(await fittedAmong(method, sample, whom), scored);
  }
  const mean = await bound(await fittedAmong(method, sample, served), true);
  if (!mean) return mean;
  const own = subgroup(mean, membersOf(averaged, episodes), episodes, served && membersOf(served, episodes));
  return { ...own, imagined: own.imagined! * scarcityIn(episodes)(policy)(averaged) };
}

function ownActionError({ name }: Method): InputError {
  return new InputError(`The method ${name} cannot serve a group that reads the action. Use the default method.`);
}

/** Any other method is fitted again to the members alone. */
async function refitted(
  method: Method,
  sample: Sample,
  query: Query,
  scored: boolean,
  group: Group,
): Promise<ScoredBound> {
  if (group.byAction) throw ownActionError(method);
  const episodes = sample.episodes!;
  const members = membersOf(group, episodes);
  const kept = indices(members.length).filter((episode) => members[episode] === 1);
  const counts = sample.counts && gathered(sample.counts, kept);
  const part = sampleOf({ episodes: subset(episodes, kept), time: sample.time }, sample.seed, counts);
  const { rules, keyOfRow } = query.policy;
  const { episodeStart } = episodes;
  const keys = keyOfRow && [...kept].flatMap((at) => [...keyOfRow.subarray(episodeStart[at], episodeStart[at + 1])]);
  const policy = { rules, keyOfRow: keys && Int32Array.from(keys) };
  const {
    value,
    gap,
    scores: own,
    imagined,
    unexplained,
    possible,
  } = await boundOn(method, { ...query, policy })(await fitted(method, part), scored);
  const scores = own && new Float64Array(members.length);
  if (scores) kept.forEach((episode, at) => (scores[episode] = own[at]));
  return { value, gap, scores, imagined, unexplained, possible };
}
