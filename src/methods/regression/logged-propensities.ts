// With two actions, the logged probability of one gives the other's. Each row's propensity is then known exactly, and it
// tells the outcome models what the logging policy saw and the log did not record.
import { deviation } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { gathered } from '../../model/sort.js';
import type { NamedSeries } from './columns.js';
import type { OrderedLog } from './ordered-log.js';

/** Standard errors by which an action may be taken more or less often than its propensities say. */
export const MOST_ERRORS = 4;
/** Log odds that vary less than this may differ only by how each action's probability was rounded. */
const LEAST_DEVIATION = 0.1;

/** Each row's probability of the second action, unless the two do not add up to 1, as when a third was filtered out. */
export const secondActionPropensity = perObject((log: OrderedLog): Float64Array | undefined => {
  const { propensity, actionCount } = log.episodes;
  if (!propensity || actionCount !== 2) return undefined;
  const taken = gathered(propensity, log.source);
  let [excess, variance] = [0, 0];
  taken.forEach((own, row) => {
    const rarer = Math.min(own, 1 - own);
    excess += log.weight[row] * ((own === 0.5 ? 0.5 : +(own < 0.5)) - rarer);
    variance += log.weight[row] ** 2 * rarer * (1 - rarer);
  });
  if (Math.abs(excess) > MOST_ERRORS * Math.sqrt(variance)) return undefined;
  return taken.map((own, row) => (log.action[row] === 1 ? own : 1 - own));
});

/** That probability as a feature, if it is known and varies. */
export function loggedLogOdds(log: OrderedLog): NamedSeries[] {
  const logOdds = secondActionPropensity(log)?.map((own) => Math.log((own + 1e-6) / (1 - own + 1e-6)));
  return logOdds && deviation(logOdds)! > LEAST_DEVIATION
    ? [{ values: logOdds, isCategory: false, isOutcomeOnly: true }]
    : [];
}
