// Inverse-probability-of-censoring weights, by passing each censored subject's weight to those still at risk (Efron, 1967).
import { bisectLeft, group, mean, sum } from 'd3-array';

import { type CensoringHazard, censoringHazard } from './hazard.js';
import { isCensoredBefore, type Subjects } from './subjects.js';

export interface CensoringWeights {
  /** The sampling weight times the inverse chance of being followed. It is 0 for those whom others stand for. */
  readonly weight: Float64Array;
  /** 1 for subjects of a kind that is all but never followed to the horizon, whatever became of each. Nobody stands for them. */
  readonly unfollowed: Uint8Array;
}

/** A kind of subject is unfollowed if its chance of being followed is under this, and under a quarter of its action's. */
const LEAST_CHANCE = 0.05;
/** Censorings pass their weight on at up to this many times for each action. */
const MOST_TIMES = 200;

/** With no covariates and one state, the weighted outcomes under each action are Kaplan and Meier's. `order` is by time. */
export function censoringWeights(subjects: Subjects, order: Int32Array, horizon: number): CensoringWeights {
  const { episodes } = subjects;
  const weight = episodes.weight?.slice() ?? new Float64Array(order.length).fill(1);
  const unfollowed = new Uint8Array(order.length);
  if (!order.some((subject) => isCensoredBefore(subjects, subject, horizon))) return { weight, unfollowed };

  const model = censoringHazard(subjects, order, horizon);
  const intervals = model.ends.length;
  const chanceOf = (subject: number): number =>
    Math.exp(-sum(model.hazard.subarray(subject * intervals, (subject + 1) * intervals)));
  for (const all of group(order, (subject) => episodes.action[subject]).values()) {
    const least = Math.min(LEAST_CHANCE, mean(all, chanceOf)! / 4);
    const followed = all.filter((subject) => chanceOf(subject) >= least);
    for (const subject of all) unfollowed[subject] = 1;
    // If the last to be seen was censored, nobody is left to stand for it.
    if (isCensoredBefore(subjects, followed.at(-1)!, horizon)) continue;
    for (const subject of followed) unfollowed[subject] = 0;
    redistribute(subjects, followed, horizon, model, weight);
  }
  return { weight, unfollowed };
}

/** Each subject at risk takes a part in proportion to its weight times its hazard of censoring: w ← w·(1 + hazard·dΛ). */
function redistribute(
  subjects: Subjects,
  members: readonly number[],
  horizon: number,
  { ends, hazard }: CensoringHazard,
  weight: Float64Array,
): void {
  const { time } = subjects;
  const censored = members.filter((subject) => isCensoredBefore(subjects, subject, horizon));
  const size = Math.ceil(censored.length / MOST_TIMES);
  for (let first = 0, end = 0, from = 0; first < censored.length; first = end) {
    end = Math.min(first + size, censored.length);
    while (end < censored.length && time[censored[end]] === time[censored[end - 1]]) end++;
    const now = time[censored[(first + end - 1) >> 1]];
    let passed = 0;
    for (const subject of censored.slice(first, end)) {
      passed += weight[subject];
      weight[subject] = 0;
    }
    while (time[members[from]] <= now) from++;
    const k = bisectLeft(ends, now);
    const shareOf = (subject: number): number => weight[subject] * hazard[subject * ends.length + k];
    let total = 0;
    for (let at = from; at < members.length; at++) total += shareOf(members[at]);
    for (let at = from; at < members.length; at++) weight[members[at]] += (passed * shareOf(members[at])) / total;
  }
}
