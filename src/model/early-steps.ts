import { sum } from 'd3-array';

import { type Episodes, loggedSteps } from './episodes.js';
import { perObject } from './memo.js';
import type { Objective } from './objective.js';

/** In standard deviations of the logged steps. A trend of three standard errors then moves a value by under 0.3 of its own. */
const HARMLESS_SHIFT = 0.1;

const rowsByStep = perObject((episodes: Episodes) => {
  const rows = new Float64Array(loggedSteps(episodes));
  for (let row = 0; row < episodes.step.length; row++) rows[episodes.step[row]]++;
  return rows;
});

/**
 * Whether the steps that count lie, on average, before the log's own. With all steps pooled, a trend too weak for any test
 * can then move the value by several standard errors.
 */
export function asksOfEarlySteps(episodes: Episodes, { horizon, discount }: Objective): boolean {
  const rows = rowsByStep(episodes);
  const last = rows.length - 1;
  // The last step stands for all that the horizon adds to the log.
  const tail = discount < 1 ? (1 - discount ** (horizon - last)) / (1 - discount) : horizon - last;
  if (tail === Infinity) return false;
  const asked = rows.map((count, step) => (step < horizon ? count * discount ** step * (step < last ? 1 : tail) : 0));
  const loggedMean = meanOver(rows, (step) => step);
  const deviation = Math.sqrt(meanOver(rows, (step) => (step - loggedMean) ** 2));
  return loggedMean - meanOver(asked, (step) => step) > HARMLESS_SHIFT * deviation;
}

function meanOver(weights: Float64Array, valueAt: (step: number) => number): number {
  return sum(weights, (weight, step) => weight * valueAt(step)) / sum(weights);
}
