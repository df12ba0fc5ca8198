import { type Episodes, episodeCount } from './episodes.js';
import { perObject } from './memo.js';

/** Some of the episodes, told apart by their first row. */
export interface Group {
  /** 1 for each start state that belongs or, with `byEpisode`, for each episode. */
  readonly includes: Uint8Array;
  /** Set if more than the state decides. */
  readonly byEpisode?: boolean;
  /**
   * Set if the first row's own action decides too. `includes[key * actionCount + action]` then says whether an episode
   * would belong had it taken that action.
   */
  readonly byAction?: boolean;
}

/** 1 for each episode in the group. */
export function membersOf(group: Group, episodes: Episodes): Uint8Array {
  return group.byEpisode && !group.byAction ? group.includes : knownMembers(group)(episodes);
}

const knownMembers = perObject((group: Group) =>
  perObject((episodes: Episodes) =>
    new Uint8Array(episodeCount(episodes)).map((_, episode) =>
      wouldBelong(group, episodes, episode, episodes.action[episodes.episodeStart[episode]]),
    ),
  ),
);

/** 1 if an episode would be in the group had it begun with this action. */
export function wouldBelong(group: Group, episodes: Episodes, episode: number, action: number): number {
  const key = group.byEpisode ? episode : episodes.state[episodes.episodeStart[episode]];
  return group.includes[group.byAction ? key * episodes.actionCount + action : key];
}

/** Those in both groups, as the same object each time. Groups of start states need no `episodes`. */
export function inBoth(a: Group | undefined, b: Group, episodes?: Episodes): Group {
  if (!a) return b;
  if (!intersections(a).has(b)) intersections(a).set(b, intersection(a, b, episodes!));
  return intersections(a).get(b)!;
}

const intersections = perObject((_group: Group) => new WeakMap<Group, Group>());

function intersection(a: Group, b: Group, episodes: Episodes): Group {
  const [byEpisode, byAction] = [a.byEpisode || b.byEpisode, a.byAction || b.byAction];
  if (!byEpisode && !byAction) return { includes: a.includes.map((own, state) => own & b.includes[state]) };
  const actions = byAction ? episodes.actionCount : 1;
  const includes = new Uint8Array((byEpisode ? episodeCount(episodes) : episodes.stateCount) * actions).map((_, at) => {
    const [key, action] = [Math.floor(at / actions), at % actions];
    const has = (group: Group): number =>
      byEpisode ? wouldBelong(group, episodes, key, action) : group.includes[group.byAction ? at : key];
    return has(a) & has(b);
  });
  return { includes, byEpisode, byAction };
}

/** The same group in a log that has only these of the episodes. */
export function groupIn(group: Group, kept: Int32Array, actionCount: number): Group {
  if (!group.byEpisode) return group;
  const size = group.byAction ? actionCount : 1;
  const includes = new Uint8Array(kept.length * size).map(
    (_, at) => group.includes[kept[Math.floor(at / size)] * size + (at % size)],
  );
  return { ...group, includes };
}
