// What two policies have in common, which cancels in a gain.
import { type Episodes, episodeCount, loggedSteps } from '../model/episodes.js';
import type { Group } from '../model/group.js';
import { perObject, remembered } from '../model/memo.js';
import type { Objective } from '../model/objective.js';
import {
  agreeAt,
  AS_LOGGED,
  type Choice,
  choicesAt,
  decisionRule,
  isCurrentPractice,
  keeping,
  ownActionRule,
  type Policy,
  ruleAt,
  statesOf,
} from '../model/policy.js';
import { indices } from '../model/sort.js';

const knownPairs = perObject((_policy: Policy) => new WeakMap<Policy, readonly [Policy, Policy]>());

/**
 * Two policies with the same difference in value as these, to be bounded in their place. In a single decision whatever
 * they do alike cancels, so both may act as logged there, which no hidden factor biases. Over several steps it does not
 * cancel: they reach the same state with different chances.
 */
export function whereTheyDiffer(
  policy: Policy,
  baseline: Policy,
  { horizon }: Objective,
  episodes?: Episodes,
): readonly [Policy, Policy] {
  if (horizon > 1 || isCurrentPractice(baseline)) return [policy, baseline];
  if (!knownPairs(policy).has(baseline)) {
    knownPairs(policy).set(baseline, [unshared(policy, baseline, episodes), unshared(baseline, policy, episodes)]);
  }
  return knownPairs(policy).get(baseline)!;
}

/** The policy itself if it shares no action, so that what is known of it serves. */
function unshared(policy: Policy, other: Policy, episodes?: Episodes): Policy {
  const byRow = (policy.keyOfRow ?? other.keyOfRow) && episodes;
  const ownActions = policy.rules[0].ownActions ?? other.rules[0].ownActions;
  const choices = ({ rules, keyOfRow }: Policy, key: number, taken?: number): Choice[] => {
    const all = choicesAt(rules[0], byRow ? (keyOfRow ?? byRow.state)[key] : key, taken);
    return taken === undefined ? all : keeping(all, taken);
  };
  const keyCount = byRow ? byRow.state.length : statesOf(policy.rules[0]);
  let sharesAction = false;
  const rest = (key: number, taken?: number): Iterable<Choice> => {
    const own = new Map(choices(policy, key, taken));
    for (const [action, probability] of choices(other, key, taken)) {
      const shared = Math.min(probability, own.get(action) ?? 0);
      sharesAction ||= shared > 0 && action !== AS_LOGGED;
      own.set(action, (own.get(action) ?? 0) - shared);
      own.set(AS_LOGGED, (own.get(AS_LOGGED) ?? 0) + shared);
    }
    return own;
  };
  const rule = ownActions ? ownActionRule(keyCount, ownActions, rest) : decisionRule(keyCount, rest);
  return sharesAction ? { rules: [rule], keyOfRow: byRow && indices(keyCount) } : policy;
}

type Differing = Group | 'nobody' | 'anybody';

const knownGroups = perObject((_policy: Policy) => perObject((_baseline: Policy) => new Map<number, Differing>()));

/**
 * The episodes that two policies may treat differently. If they agree after the first decision, that is known at the
 * first row. Otherwise anybody may come to where they differ, since an outcome with no data may lead anywhere.
 */
export function whoMayDiffer(policy: Policy, baseline: Policy, { horizon }: Objective, episodes?: Episodes): Differing {
  return remembered(knownGroups(policy)(baseline), horizon, () => findDiffering(policy, baseline, horizon, episodes));
}

const knownAlike = perObject((_policy: Policy) => new WeakMap<Policy, boolean>());

/**
 * Whether two different policies may earn something alike before they first differ. That is no help against current
 * practice, since what is earned as logged is not tilted in any case.
 */
export function mayStartAlike(policy: Policy, baseline: Policy, objective: Objective, episodes?: Episodes): boolean {
  if (objective.horizon === 1 || isCurrentPractice(policy) || isCurrentPractice(baseline)) return false;
  if (whoMayDiffer(policy, baseline, objective, episodes) === 'nobody') return false;
  if (!knownAlike(policy).has(baseline)) {
    const agree = (state: number, row = -1): boolean =>
      agreeAt(policy.rules[0], policy.keyOfRow?.[row] ?? state, baseline.rules[0], baseline.keyOfRow?.[row] ?? state);
    const isAlike = episodes
      ? episodes.episodeStart.subarray(0, -1).some((row) => agree(episodes.state[row], row))
      : indices(statesOf(policy.rules[0])).some((state) => agree(state));
    knownAlike(policy).set(baseline, isAlike);
  }
  return knownAlike(policy).get(baseline)!;
}

function findDiffering(policy: Policy, baseline: Policy, horizon: number, episodes?: Episodes): Differing {
  const byRow = (policy.keyOfRow ?? baseline.keyOfRow) && episodes;
  const keyAt = ({ keyOfRow }: Policy, at: number): number => (byRow ? (keyOfRow ?? byRow.state)[at] : at);
  const differs = (step: number, at: number): boolean =>
    !agreeAt(ruleAt(policy, step), keyAt(policy, at), ruleAt(baseline, step), keyAt(baseline, at));

  let includes: Uint8Array;
  if (byRow) {
    // No row shows what they do at a step that the log never reaches.
    const ownSteps = Math.min(horizon, Math.max(policy.rules.length, baseline.rules.length));
    if (ownSteps > loggedSteps(byRow) && policy.rules !== baseline.rules) return 'anybody';
    if (byRow.step.some((step, row) => step > 0 && step < horizon && differs(step, row))) return 'anybody';
    includes = new Uint8Array(episodeCount(byRow)).map((_, episode) => Number(differs(0, byRow.episodeStart[episode])));
  } else {
    const states = indices(statesOf(policy.rules[0]));
    const steps = Math.min(horizon, Math.max(2, policy.rules.length, baseline.rules.length));
    for (let step = 1; step < steps; step++) if (states.some((state) => differs(step, state))) return 'anybody';
    includes = Uint8Array.from(states, (state) => Number(differs(0, state)));
  }
  if (!includes.includes(1)) return 'nobody';
  return includes.includes(0) ? { includes, byEpisode: byRow !== undefined } : 'anybody';
}
