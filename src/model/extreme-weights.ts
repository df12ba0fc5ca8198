import { extent } from 'd3-array';

import type { Episodes } from './episodes.js';
import { perObject } from './memo.js';
import type { Range } from './objective.js';

/** Fewer episodes than this say too little of how an outcome was sampled. */
const FEWEST_EPISODES = 10;

/**
 * The usual sampling weight, Σw²/Σw, of an episode with the least or the greatest reward, over that of any episode. A log
 * that keeps every purchase and a sample of the rest cannot be missing a purchase with a large weight.
 */
export const extremeWeights = perObject(({ episodeStart, reward, weight }: Episodes): Range => {
  if (!weight) return { lower: 1, upper: 1 };
  const usualWeight = (wanted?: number): number | undefined => {
    let [count, total, squares] = [0, 0, 0];
    weight.forEach((own, episode) => {
      if (wanted !== undefined && !reward.subarray(episodeStart[episode], episodeStart[episode + 1]).includes(wanted))
        return;
      [count, total, squares] = [count + 1, total + own, squares + own * own];
    });
    return count >= FEWEST_EPISODES ? squares / total : undefined;
  };
  const usual = usualWeight() ?? 1;
  const [lower, upper] = extent(reward).map((extreme) => (usualWeight(extreme) ?? usual) / usual);
  return { lower, upper };
});
