import { mix } from './patterns.js';
import { type Episodes, episodeCount } from './episodes.js';
import { perObject } from './memo.js';
import { subset } from './subset.js';
import { type IndexedLog, indexLog } from './tabulate.js';

/** Drawing a count for each kind of episode costs about as much as drawing this many episodes one by one. */
const LEAST_SAVING = 40;

/**
 * The same log with identical episodes kept once, with their `copies`, if that leaves far fewer. Logs of single
 * decisions or short episodes then resample in a time that does not depend on their length.
 */
export function mergeIdentical(log: IndexedLog): IndexedLog {
  const { episodes, patternOfRow } = log;
  const { episodeStart, step, cluster } = episodes;
  if (cluster) return log;
  const isSame = (a: number, b: number): boolean => {
    const offset = episodeStart[b] - episodeStart[a];
    if (episodeStart[b + 1] - episodeStart[a + 1] !== offset) return false;
    for (let row = episodeStart[a]; row < episodeStart[a + 1]; row++) {
      if (patternOfRow[row] !== patternOfRow[row + offset] || step[row] !== step[row + offset]) return false;
    }
    return true;
  };
  const kindByHash = new Map<number, number>();
  const firsts: number[] = [];
  const copies: number[] = [];
  for (let episode = 0, total = episodeCount(episodes); episode < total; episode++) {
    let hash = 0;
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++)
      hash = mix(hash, patternOfRow[row] + 1);
    const kind = kindByHash.get(hash);
    if (kind !== undefined && isSame(firsts[kind], episode)) {
      copies[kind]++;
      continue;
    }
    // After a collision an episode may be kept twice, which changes nothing.
    kindByHash.set(hash, firsts.length);
    copies.push(1);
    if (firsts.push(episode) * LEAST_SAVING > total) return log;
  }
  return indexLog({ ...subset(episodes, Int32Array.from(firsts)), copies: Int32Array.from(copies) }, log.time);
}

/** A merged log with every copy written out again, the copies of one episode together. */
export const unmerged = perObject((episodes: Episodes): Episodes => {
  const { copies } = episodes;
  if (!copies) return episodes;
  return subset(episodes, Int32Array.from([...copies].flatMap((count, kind) => Array<number>(count).fill(kind))));
});

/** Counts of merged episodes as counts for the `unmerged` log. Any one copy can stand for all those drawn. */
export function unmergedCounts({ copies }: Episodes, counts: Int32Array): Int32Array {
  if (!copies) return counts;
  const spread = new Int32Array(copies.reduce((sum, count) => sum + count));
  for (let kind = 0, first = 0; kind < copies.length; first += copies[kind++]) spread[first] = counts[kind];
  return spread;
}
