import { episodeCount } from '../../model/episodes.js';
import { GOLDEN } from '../../model/even-sample.js';
import { indicesWhere } from '../../model/strata.js';
import { subset } from '../../model/subset.js';
import { type IndexedLog, indexLog } from '../../model/tabulate.js';

/** More rows than this add time and memory to a test, but no useful power. */
const MOST_ROWS = 1_000_000;

/** The log that tests read: a long one's episodes are thinned evenly. */
export function thinned(log: IndexedLog, mostRows = MOST_ROWS): IndexedLog {
  const share = mostRows / log.patternOfRow.length;
  if (share >= 1) return log;
  const kept = indicesWhere(episodeCount(log.episodes), (episode) => (episode * GOLDEN) % 1 < share);
  return indexLog(subset(log.episodes, kept), log.time);
}
