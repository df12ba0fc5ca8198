// A hidden factor's loss varies far less than the value, and takes a pass for each Γ. So a large log measures it on a
// random sample of its episodes, and the scores carry the error that this adds.
import { sum } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { gathered } from '../../model/sort.js';
import { kurtosisOf, sumOf } from '../../model/sums.js';
import { askedAbout, type OrderedLog, returnsToGo } from './ordered-log.js';

/** So many measure a loss to about 2% of itself. */
const LEAST_ROWS = 40_000;
/** The sample holds about this many of a rare outcome: the returns' kurtosis is 1 over its chance. */
const LEAST_EVENTS = 1000;

export interface LossSample {
  readonly sampled: Int32Array;
  /** For each row, its episode's place among them, or −1. */
  readonly placeOfRow: Int32Array;
  /** The total sampling weight of those of them that are asked about. */
  readonly weight: number;
}

export const lossSampleOf = perObject((log: OrderedLog): LossSample => {
  const { episode, episodeWeight, stepStart } = log;
  const returns = returnsToGo(log).subarray(0, stepStart[1]);
  const centre = sumOf(returns) / returns.length;
  const kurtosis = kurtosisOf(returns.map((own) => own - centre)) || 0;
  const count = Math.max((stepStart[1] * LEAST_ROWS) / episode.length, LEAST_EVENTS * kurtosis);
  // The first step's rows are in random order.
  const share = log.totalWeight / sumOf(episodeWeight);
  const sampled = episode.slice(0, Math.min(stepStart[1], Math.ceil(log.group ? count / share : count))).sort();
  const placeOf = new Int32Array(episodeWeight.length).fill(-1);
  sampled.forEach((own, place) => (placeOf[own] = place));
  const isAsked = askedAbout(log);
  const weight = sum(sampled, (own) => isAsked[own] * episodeWeight[own]);
  return { sampled, placeOfRow: gathered(placeOf, episode), weight };
});
