import { type Episodes, episodeCount, originalEpisodeCount } from './episodes.js';
import { perObject } from './memo.js';
import { Numbering } from './numbering.js';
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
  const { episodeStart, step, cluster, weight, propensity, covariates } = episodes;
  if (cluster || covariates?.length) return log;
  // Each beginning of an episode gets a number, from that of the beginning one row shorter.
  const beginnings = new Numbering(5);
  const { key } = beginnings;
  const kindOf = new Map<number, number>();
  const firsts: number[] = [];
  const copies: number[] = [];
  for (let episode = 0, total = episodeCount(episodes); episode < total; episode++) {
    key.fill(-1);
    beginnings.setFloat(weight ? weight[episode] : 1);
    let whole = beginnings.numberOfKey();
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      beginnings.setFloat(propensity ? propensity[row] : 1);
      key[2] = whole;
      key[3] = patternOfRow[row];
      key[4] = step[row];
      whole = beginnings.numberOfKey();
    }
    if (!kindOf.has(whole)) {
      kindOf.set(whole, copies.push(0) - 1);
      if (firsts.push(episode) * LEAST_SAVING > total) return log;
    }
    copies[kindOf.get(whole)!]++;
  }
  return indexLog({ ...subset(episodes, Int32Array.from(firsts)), copies: Int32Array.from(copies) }, log.time);
}

/** A merged log with every copy written out again, the copies of one episode together. */
export const unmerged = perObject((episodes: Episodes): Episodes => {
  const { copies } = episodes;
  if (!copies) return episodes;
  return subset(
    { ...episodes, copies: undefined },
    Int32Array.from([...copies].flatMap((count, kind) => Array<number>(count).fill(kind))),
  );
});

/** Counts of merged episodes as counts for the `unmerged` log. Any one copy can stand for all those drawn. */
export function unmergedCounts(episodes: Episodes, counts: Int32Array): Int32Array {
  const { copies } = episodes;
  if (!copies) return counts;
  const spread = new Int32Array(originalEpisodeCount(episodes));
  for (let kind = 0, first = 0; kind < copies.length; first += copies[kind++]) spread[first] = counts[kind];
  return spread;
}
