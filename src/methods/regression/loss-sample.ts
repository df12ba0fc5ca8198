// A hidden factor's loss varies far less than the value, and takes a pass for each Γ. So a huge log measures it on a
// random sample of its episodes, and the scores carry the error that this adds.
import { mean, sum } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { askedAbout, type OrderedLog, returnsToGo } from './ordered-log.js';

const LEAST_ROWS = 100_000;
/** The sample holds about this many of a rare outcome: the returns' kurtosis is 1 over its chance. */
const LEAST_EVENTS = 1000;

export interface LossSample {
  /** For each episode. */
  readonly isSampled: Uint8Array;
  /** The total sampling weight of those of them that are asked about. */
  readonly weight: number;
}

export const lossSampleOf = perObject((log: OrderedLog): LossSample => {
  const { episode, episodeWeight, stepStart } = log;
  const returns = returnsToGo(log).subarray(0, stepStart[1]);
  const centre = mean(returns)!;
  const squares = returns.map((own) => (own - centre) * (own - centre));
  const kurtosis = mean(squares, (square) => square * square)! / mean(squares)! ** 2 || 0;
  const count = Math.max((stepStart[1] * LEAST_ROWS) / episode.length, LEAST_EVENTS * kurtosis);
  // The first step's rows are in random order.
  const share = log.totalWeight / sum(episodeWeight);
  const sampled = episode.subarray(0, Math.min(stepStart[1], Math.ceil(log.group ? count / share : count)));
  const isSampled = new Uint8Array(episodeWeight.length);
  for (const own of sampled) isSampled[own] = 1;
  const isAsked = askedAbout(log);
  return { isSampled, weight: sum(sampled, (own) => isAsked[own] * episodeWeight[own]) };
});
