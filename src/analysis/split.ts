import { unitCount } from '../estimators/resample.js';
import { type Episodes, episodeCount } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { type Random, shuffled } from '../model/random.js';
import { indicesWhere } from './strata.js';

/** Splits a log at random, with about `share` of it in the second part. Clusters stay whole. */
export function splitEpisodes(episodes: Episodes, share: number, random: Random): [Episodes, Episodes] {
  const units = unitCount(episodes);
  if (units < 2) {
    throw new InputError(
      `The log has a single ${episodes.cluster ? 'cluster' : 'episode'}, so none can be held out. Use --holdout 0.`,
    );
  }
  const secondSize = Math.min(units - 1, Math.max(1, Math.round(share * units)));
  const isSecond = new Uint8Array(units);
  for (const unit of shuffled(isSecond.keys(), random).slice(0, secondSize)) isSecond[unit] = 1;
  const part = (side: number): Episodes =>
    subset(
      episodes,
      indicesWhere(episodeCount(episodes), (episode) => isSecond[episodes.cluster?.[episode] ?? episode] === side),
    );
  return [part(0), part(1)];
}

function subset(episodes: Episodes, kept: Int32Array): Episodes {
  const from = episodes.episodeStart;
  const episodeStart = new Int32Array(kept.length + 1);
  kept.forEach((episode, index) => (episodeStart[index + 1] = episodeStart[index] + from[episode + 1] - from[episode]));
  const rows = new Int32Array(episodeStart[kept.length]);
  kept.forEach((episode, index) => {
    for (let row = episodeStart[index]; row < episodeStart[index + 1]; row++)
      rows[row] = from[episode] + row - episodeStart[index];
  });
  const picked = (column: Int32Array): Int32Array => rows.map((row) => column[row]);
  const renumbered = new Map<number, number>();
  const clusterOf = (old: number): number => renumbered.get(old) ?? renumbered.set(old, renumbered.size).size - 1;
  return {
    stateCount: episodes.stateCount,
    actionCount: episodes.actionCount,
    episodeStart,
    state: picked(episodes.state),
    action: picked(episodes.action),
    next: picked(episodes.next),
    step: picked(episodes.step),
    reward: new Float64Array(rows.length).map((_, index) => episodes.reward[rows[index]]),
    cluster: episodes.cluster && kept.map((episode) => clusterOf(episodes.cluster![episode])),
  };
}
