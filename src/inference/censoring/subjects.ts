import { CENSORED, type Episodes } from '../../model/episodes.js';
import { indices } from '../../model/sort.js';

/** Episodes of one decision, each followed until it ended or was censored. */
export interface Subjects {
  readonly episodes: Episodes;
  readonly time: Float64Array;
}

/** With fewer than this still followed, or a smaller share of those who would be, a few subjects stand for many. */
const FEW_AT_RISK = 10;
const FEW_FOLLOWED = 0.1;

/** Whoever is censored at the horizon itself has been seen through it. */
export function isCensoredBefore({ episodes, time }: Subjects, subject: number, horizon: number): boolean {
  return episodes.next[subject] === CENSORED && time[subject] < horizon;
}

/** By time, with endings before censorings at the same time, and then by content so that the file's order cannot matter. */
export function inOrderOfTime({ episodes, time }: Subjects): Int32Array {
  const { next, action, state, reward, weight, covariates = [] } = episodes;
  const keys = [time, next.map((to) => +(to === CENSORED)), action, state, reward, weight ?? time];
  keys.push(...covariates.map(({ values }) => values));
  return indices(time.length).sort((a, b) => {
    for (const key of keys) {
      const difference = key[a] - key[b] || +Number.isNaN(key[a]) - +Number.isNaN(key[b]);
      if (difference !== 0) return difference;
    }
    return 0;
  });
}

/** The time after which censoring leaves few at risk under some action that is not itself rare. Infinite if it never does. */
export function startOfThinTail(subjects: Subjects, order: Int32Array): number {
  const { action, actionCount } = subjects.episodes;
  const sizes = new Int32Array(actionCount);
  for (const own of action) sizes[own]++;
  const atRisk = sizes.slice();
  // Kaplan and Meier's estimate of the chance of not being censored.
  const followed = new Float64Array(actionCount).fill(1);
  for (const subject of order) {
    const own = action[subject];
    atRisk[own]--;
    if (!isCensoredBefore(subjects, subject, Infinity) || sizes[own] < 2 * FEW_AT_RISK) continue;
    followed[own] *= atRisk[own] / (atRisk[own] + 1);
    if (atRisk[own] < FEW_AT_RISK || followed[own] < FEW_FOLLOWED) return subjects.time[subject];
  }
  return Infinity;
}
