import type { Method, Query, Sample, ScoredBound } from '../methods/method.js';
import { fitted, sampleOf } from '../methods/sample.js';
import { episodeCount } from '../model/episodes.js';
import { type Group, membersOf } from '../model/group.js';
import { perObject } from '../model/memo.js';
import { isCurrentPractice, type Policy } from '../model/policy.js';
import { gathered, indices } from '../model/sort.js';
import { subset } from '../model/subset.js';
import { estimateFrom, type ScoredEstimate, subgroup } from './estimate.js';

/** The scores that are kept for each baseline hold about this many numbers in all. */
const KEPT_NUMBERS = 2 ** 24;
const MOST_KEPT = 1000;

/** One method on one sample. */
export interface SampleEstimator {
  readonly sample: Sample;
  /** False for a table of counts, unless the method can change where episodes start. */
  readonly servesGroups: boolean;
  /** For everybody, or for a group that is not empty. */
  estimate(query: Query, group?: Group): Promise<ScoredEstimate>;
  /** The same for a baseline. It is kept, since every policy is set against it. */
  baseline(query: Query): Promise<ScoredEstimate>;
}

const keptBounds = perObject((_sample: Sample) =>
  perObject((_method: Method) => perObject((_policy: Policy) => new Map<string, Promise<ScoredEstimate>>())),
);

/** Unless `scored`, its estimates are bare values. */
export function sampleEstimator(asked: Method, sample: Sample, scored: boolean): SampleEstimator {
  const { episodes } = sample;
  const room = Math.min(MOST_KEPT, scored ? KEPT_NUMBERS / episodeCount(episodes!) : Infinity);

  async function solve(method: Method, query: Query, group?: Group): Promise<ScoredEstimate> {
    const bound = await (group
      ? boundAmong(method, sample, query, scored, group)
      : boundOf(method, sample, query, scored));
    return estimateFrom(
      scored ? bound : { value: bound.value, gap: bound.gap },
      query.side,
      scored ? episodes : undefined,
    );
  }

  function lookUp(wanted: Query, keep: boolean): Promise<ScoredEstimate> {
    // No hidden factor biases current practice, so one bound for each side serves every Γ and Δ.
    const isPractice = isCurrentPractice(wanted.policy);
    const method = isPractice ? (asked.fresh ?? asked) : asked;
    const query = isPractice ? { ...wanted, gamma: 1, delta: Infinity } : wanted;
    const kept = keptBounds(sample)(method)(query.policy);
    if (kept.size === 0 && !keep && !isPractice) return solve(method, query);
    const parameters = Object.keys(method.parameters).map((name) => Reflect.get(query, name) as unknown);
    const key = JSON.stringify([query.side, query.objective, parameters, scored]);
    const estimate = kept.get(key) ?? solve(method, query);
    if (keep || isPractice) kept.set(key, estimate);
    if (kept.size > Math.max(2, room)) kept.delete(kept.keys().next().value!);
    return estimate;
  }

  return {
    sample,
    servesGroups: episodes !== undefined || asked.among !== undefined,
    estimate: (query, group) => (group ? solve(asked, query, group) : lookUp(query, false)),
    baseline: (query) => lookUp(query, true),
  };
}

async function boundOf(method: Method, sample: Sample, query: Query, scored: boolean): Promise<ScoredBound> {
  const fit = await fitted(method, sample);
  return scored && method.scores ? method.scores(fit, query) : method.bound(fit, query);
}

async function boundAmong(
  method: Method,
  sample: Sample,
  query: Query,
  scored: boolean,
  group: Group,
): Promise<ScoredBound> {
  if (method.among) {
    const fit = method.among(await fitted(method, sample), group);
    return scored && method.scores ? method.scores(fit, query) : method.bound(fit, query);
  }
  const episodes = sample.episodes!;
  const members = membersOf(group, episodes);
  if (method.averagesEpisodes && !sample.counts) {
    return subgroup(await boundOf(method, sample, query, true), members, episodes);
  }

  // Any other method is fitted again to the members alone.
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
  } = await boundOf(method, part, { ...query, policy }, scored);
  const scores = own && new Float64Array(members.length);
  if (scores) kept.forEach((episode, at) => (scores[episode] = own[at]));
  return { value, gap, scores, imagined, unexplained, possible };
}
