import { unitCount } from './resample.js';
import { type Episodes, episodeCount } from '../model/episodes.js';
import { type Random, shuffled } from '../model/random.js';
import { subset } from '../model/subset.js';
import { indicesWhere } from '../model/strata.js';

/** Splits a log of at least two units at random, with about `share` of it in the second part. Clusters stay whole. */
export function splitEpisodes(episodes: Episodes, share: number, random: Random): [Episodes, Episodes] {
  const units = unitCount(episodes);
  const secondSize = Math.min(units - 1, Math.max(1, Math.round(share * units)));
  const isSecond = new Uint8Array(units);
  for (const unit of shuffled([...isSecond.keys()], random).slice(0, secondSize)) isSecond[unit] = 1;
  const part = (side: number): Episodes =>
    subset(
      episodes,
      indicesWhere(episodeCount(episodes), (episode) => isSecond[episodes.cluster?.[episode] ?? episode] === side),
    );
  return [part(0), part(1)];
}
