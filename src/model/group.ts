import { type Episodes, episodeCount } from './episodes.js';

/** Some of the episodes, told apart by their first row. */
export interface Group {
  /** 1 for each start state that belongs or, with `byEpisode`, for each episode. */
  readonly includes: Uint8Array;
  /** Set if more than the state decides. */
  readonly byEpisode?: boolean;
}

/** 1 for each episode in the group. */
export function membersOf({ includes, byEpisode }: Group, episodes: Episodes): Uint8Array {
  if (byEpisode) return includes;
  const { state, episodeStart } = episodes;
  return new Uint8Array(episodeCount(episodes)).map((_, episode) => includes[state[episodeStart[episode]]]);
}
