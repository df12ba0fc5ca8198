import { type Episodes, episodeCount } from '../model/episodes.js';
import type { Random } from '../model/random.js';

/** One bootstrap resample, as the number of times that each episode is drawn. Clusters are drawn whole. */
export function resampleCounts(episodes: Episodes, random: Random): Int32Array {
  const counts = drawCounts(unitCount(episodes), random);
  return episodes.cluster?.map((index) => counts[index]) ?? counts;
}

/** How many independent units a log has: its clusters, or else its episodes. */
export function unitCount(episodes: Episodes): number {
  return episodes.cluster?.reduce((count, index) => Math.max(count, index + 1), 0) ?? episodeCount(episodes);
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
