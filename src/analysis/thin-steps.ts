// When a regression at each step has too little to go on. It reads only the log, so no policy can change another's fit.
import { sum } from 'd3-array';

import type { FitReason } from '../inference/evaluation.js';
import { END, type Episodes, episodeCount, loggedSteps } from '../model/episodes.js';
import { remembered } from '../model/memo.js';

/** A regression at each step takes no fewer. */
const FEWEST_EPISODES = 30;
/** A shorter log gains little by pooling, which leaves out its last step. */
const LONG_LOG = 8;
/** Fewer episodes on one course, or fewer endings to a step, are too thin. */
const THIN = 10;

/** Why one regression should serve all steps, if it should. */
export function reasonToPool(episodes: Episodes, horizon: number, isEndedByClock: boolean): FitReason | undefined {
  const steps = loggedSteps(episodes);
  if (steps === 1) return undefined;
  if (horizon > steps && !isEndedByClock) return 'long horizon';
  if (episodeCount(episodes) < FEWEST_EPISODES) return 'thin steps';
  // Logged propensities are made for weighting whole episodes.
  if (steps < LONG_LOG || horizon === 1 || episodes.propensity) return undefined;
  const endings = sum(episodes.next, (next, row) => +(next === END && episodes.step[row] < steps - 1));
  const isThin = onOneCourse(episodes, horizon) < THIN || (endings > 0 && endings < THIN * (steps - 1));
  return isThin ? 'thin steps' : undefined;
}

/** How many episodes share a typical course of actions up to the horizon: n·exp(−Σ_t H(action_t | action_{t−1})). */
function onOneCourse(episodes: Episodes, horizon: number): number {
  const { step, action, actionCount } = episodes;
  const byPrevious = new Map<number, number[]>();
  const rowsAt: number[] = [];
  for (let row = 0; row < step.length; row++) {
    if (step[row] >= horizon) continue;
    const key = step[row] * actionCount + (step[row] > 0 ? action[row - 1] : 0);
    const counts = remembered(byPrevious, key, () => []);
    counts[action[row]] = (counts[action[row]] ?? 0) + 1;
    rowsAt[step[row]] = (rowsAt[step[row]] ?? 0) + 1;
  }
  const entropy = sum(byPrevious, ([key, counts]) => {
    const total = sum(counts);
    return sum(counts, (count) => count * Math.log(total / count)) / rowsAt[Math.floor(key / actionCount)];
  });
  return episodeCount(episodes) * Math.exp(-entropy);
}
