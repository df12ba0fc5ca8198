import type { ScoredBound } from '../methods/method.js';
import type { Episodes } from '../model/episodes.js';
import type { Side } from '../model/objective.js';

/** The sampling law of one side of a bound, in a few named numbers that can be cached and give a limit at any level. */
export type Spread = Readonly<Record<string, number>>;

/** With `less`, it is the law of the difference from that bound, which is the baseline's opposite side. */
export function spreadOf(_side: Side, _episodes: Episodes, _bound: ScoredBound, _less?: ScoredBound): Spread {
  return {};
}

/** Whether the episodes must be resampled: there are no scores, or too few data for them to serve. */
export function needsReplicates(_spread: Spread): boolean {
  return true;
}
