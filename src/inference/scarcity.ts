// A group's bound that is averaged from everybody's terms does not show how few of its own episodes follow the policy.
import type { Episodes } from '../model/episodes.js';
import { type Group, membersOf } from '../model/group.js';
import { perObject } from '../model/memo.js';
import { AS_LOGGED, choicesAt, type Policy } from '../model/policy.js';

/** For each episode: the chance that the policy picks its first action, and 1 if it may pick the one that was taken. */
const firstChoices = perObject((episodes: Episodes) =>
  perObject(({ rules, keyOfRow }: Policy) => {
    const rows = episodes.episodeStart.subarray(0, -1);
    const [picks, follows] = [new Float64Array(rows.length), new Uint8Array(rows.length)];
    rows.forEach((row, episode) => {
      const taken = episodes.action[row];
      for (const [action, chance] of choicesAt(rules[0], (keyOfRow ?? episodes.state)[row], taken)) {
        if (action !== AS_LOGGED) picks[episode] += chance;
        if (action === taken) follows[episode] = 1;
      }
    });
    return { picks, follows };
  }),
);

/** How many times more episodes each follower stands for in a group than in all. It is at least 1. */
export const scarcityIn = perObject((episodes: Episodes) =>
  perObject((policy: Policy) =>
    perObject((group: Group): number => {
      const { picks, follows } = firstChoices(episodes)(policy);
      const members = membersOf(group, episodes);
      let [picked, followed, ownPicked, ownFollowed] = [0, 0, 0, 0];
      for (let episode = 0; episode < members.length; episode++) {
        picked += picks[episode];
        followed += follows[episode];
        ownPicked += members[episode] * picks[episode];
        ownFollowed += members[episode] * follows[episode];
      }
      // The imagined row is one more follower.
      return Math.max(1, ownPicked / (ownFollowed + 1) / (picked / (followed + 1)) || 0);
    }),
  ),
);
