import { type Episodes, episodeCount } from '../model/episodes.js';
import type { Random } from '../model/random.js';

/** One bootstrap resample, as the number of times that each episode is drawn. Clusters are drawn whole. */
export function resampleCounts(episodes: Episodes, random: Random): Int32Array {
  const { cluster } = episodes;
  if (!cluster) return drawCounts(episodeCount(episodes), random);
  const counts = drawCounts(cluster.reduce((last, index) => Math.max(last, index), 0) + 1, random);
  return cluster.map((index) => counts[index]);
}

function drawCounts(units: number, random: Random): Int32Array {
  const counts = new Int32Array(units);
  // One 32-bit draw is half the cost of a double; redrawing the remainder keeps it exactly uniform.
  const bucket = Math.floor(2 ** 32 / units);
  for (let drawn = 0; drawn < units;) {
    const unit = Math.floor((random.int32() >>> 0) / bucket);
    if (unit >= units) continue;
    counts[unit]++;
    drawn++;
  }
  return counts;
}
