import { randomBinomial } from 'd3-random';

import { type Episodes, originalEpisodeCount } from '../model/episodes.js';
import type { Random } from '../model/random.js';
import { gathered } from '../model/sort.js';

/** One bootstrap resample, as the number of times that each episode is drawn. Clusters are drawn whole. */
export function resampleCounts(episodes: Episodes, random: Random): Int32Array {
  const { copies, cluster } = episodes;
  if (copies) return drawKinds(copies, unitCount(episodes), random);
  const counts = drawUnits(unitCount(episodes), random);
  return cluster ? gathered(counts, cluster) : counts;
}

/** How many independent units a log has: its clusters, or else its episodes. */
export function unitCount(episodes: Episodes): number {
  const { cluster } = episodes;
  if (!cluster) return originalEpisodeCount(episodes);
  let last = 0;
  for (let episode = 0; episode < cluster.length; episode++) last = Math.max(last, cluster[episode]);
  return last + 1;
}

function drawUnits(units: number, random: Random): Int32Array {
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

/** The same multinomial law for merged episodes, as one binomial draw for each kind. */
function drawKinds(copies: Int32Array, units: number, random: Random): Int32Array {
  const binomial = randomBinomial.source(() => random.double());
  let [draws, rest] = [units, units];
  return copies.map((count) => {
    const drawn = binomial(draws, count / rest)();
    draws -= drawn;
    rest -= count;
    return drawn;
  });
}
