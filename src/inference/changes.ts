import type { Sample } from '../methods/method.js';
import { episodeCount } from '../model/episodes.js';
import { type Group, membersOf } from '../model/group.js';
import { AS_LOGGED, chanceOf, keyIn, type Policy, ruleAt } from '../model/policy.js';
import { type Changes, WITHHELD } from './evaluation.js';
import type { Labels } from './privacy.js';

const COMMONEST = 5;

/** How often a policy would have acted differently from the baseline, at the logged decisions within the horizon. */
export function changesOf(
  policy: Policy,
  baseline: Policy,
  sample: Sample,
  { states, actions }: Labels,
  horizon = Infinity,
  among?: Group,
): Changes {
  const weightOf = new Map<number, number>();
  const namesState = policy.keyOfRow === undefined && states.length > 1;
  // Those whose labels are withheld cannot be told apart, so they count as one.
  const [pooledState, pooledAction] = [states, actions].map((labels) => {
    const first = labels.indexOf(WITHHELD);
    return labels.map((label, at) => (label === WITHHELD ? first : at));
  });
  let total = 0;

  /** Adds one decision, and gives the chance that the policy departs from the baseline there. */
  const add = (row: number, step: number, state: number, taken: number, weight: number): number => {
    const [own, rival] = [ruleAt(policy, step), ruleAt(baseline, step)];
    const [key, rivalKey] = [policy.keyOfRow?.[row] ?? state, baseline.keyOfRow?.[row] ?? state];
    let differs = 0;
    total += weight;
    const at = keyIn(own, key, taken);
    for (let entry = own.stateStart[at]; entry < own.stateStart[at + 1]; entry++) {
      const action = own.action[entry] === AS_LOGGED ? taken : own.action[entry];
      const chance = chanceOf(own, key, taken, action);
      const excess = (own.probability[entry] / chance) * (chance - chanceOf(rival, rivalKey, taken, action));
      if (excess <= 0) continue;
      const change = (namesState ? pooledState[state] : 0) * actions.length + pooledAction[action];
      weightOf.set(change, (weightOf.get(change) ?? 0) + weight * excess);
      differs += excess;
    }
    return differs;
  };

  let changedEpisodes: number | undefined;
  if (sample.episodes) {
    const { episodeStart, step, state, action, weight } = sample.episodes;
    const members = among && membersOf(among, sample.episodes);
    let [changed, all] = [0, 0];
    for (let episode = 0; episode < episodeCount(sample.episodes); episode++) {
      if (members?.[episode] === 0) continue;
      const own = weight?.[episode] ?? 1;
      let unchanged = 1;
      for (let row = episodeStart[episode]; row < episodeStart[episode + 1] && step[row] < horizon; row++) {
        unchanged *= 1 - add(row, step[row], state[row], action[row], own);
      }
      changed += own * (1 - unchanged);
      all += own;
    }
    changedEpisodes = changed / all;
  } else {
    const [{ stateStart, action, count }] = sample.model.tables;
    for (let state = 0, pair = 0; pair < action.length; state++) {
      for (; pair < stateStart[state + 1]; pair++) add(0, 0, state, action[pair], count[pair]);
    }
  }

  const ranked = [...weightOf].sort((a, b) => b[1] - a[1]);
  return {
    decisions: ranked.reduce((sum, [, weight]) => sum + weight, 0) / total,
    episodes: changedEpisodes,
    commonest: ranked.slice(0, COMMONEST).map(([change, weight]) => ({
      state: namesState ? states[Math.floor(change / actions.length)] : undefined,
      action: actions[change % actions.length],
      share: weight / total,
    })),
  };
}
