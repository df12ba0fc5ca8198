// Whether groups gain differently. Pairs are compared, since missing data can make each gain a range, and groups that
// share a fit are not independent.
import { distributions } from '../model/distributions.js';
import type { Episodes } from '../model/episodes.js';
import type { Side } from '../model/objective.js';
import { difference, type ScoredEstimate } from './estimate.js';
import { samplingLaw } from './sampling-law.js';

export interface GroupGain extends Record<Side, ScoredEstimate> {
  /** How many the group has, or Infinity if the log has none. */
  readonly clusters: number;
}

/**
 * The p-value of "all gain the same": that of the pair furthest apart, times the number of ordered pairs. Absent for a
 * method with no scores.
 */
export function heterogeneityP(gains: readonly GroupGain[], episodes: Episodes): number | undefined {
  if (gains.length < 2 || gains.some(({ lower, upper }) => !lower.scores || !upper.scores)) return undefined;
  let least = 1;
  for (const more of gains) {
    for (const less of gains) {
      if (more === less || more.lower.value <= less.upper.value) continue;
      const apart = difference(more.lower, less.upper);
      const {
        deviation = 0,
        imagined,
        clusters = Infinity,
      } = samplingLaw(apart, episodes, { gamma: 1, delta: 1 }, Math.min(more.clusters, less.clusters));
      // As in an interval, the imagined row both moves the estimate and adds to its variance.
      const t = (apart.value - imagined) / Math.hypot(deviation, imagined);
      const freedom = Math.max(1, Math.min(1e5, clusters - 1));
      least = Math.min(least, distributions.studentt.cdf(-t * Math.sqrt(freedom / (freedom + 1)), freedom));
    }
  }
  return Math.min(1, least * gains.length * (gains.length - 1));
}
