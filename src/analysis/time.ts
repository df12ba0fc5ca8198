import { messageOf } from '../engine/failure.js';
import { occupancies } from '../methods/tables/occupancy.js';
import { effectiveHorizon } from '../methods/tables/recursion.js';
import { discountedReturns, END, type Episodes, episodeCount, loggedSteps } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Objective } from '../model/objective.js';
import { currentPractice } from '../model/policy.js';
import { type Model, rewardRange, type Time } from '../model/table.js';
import { episodeWeights, fitsTables, type IndexedLog } from '../model/tabulate.js';
import { formatValue } from '../report/words/format.js';

const ENOUGH_TO_BLAME_THE_CLOCK = 10;

/** If the clock ends the episodes, pooling would turn "ends at the last step" into "may end at any step". */
export function defaultTime(episodes: Episodes): Time {
  const { ended, goingOn, enough } = endsOf(episodes);
  return goingOn === 0 && ended >= enough ? 'per-step' : 'pooled';
}

/**
 * Whether a table for each step up to the horizon has nearly all that the pooled one has. Each row whose state lacks an
 * action there opens a gap of one episode's share, discounted, and √n of those are about the sampling error.
 */
export function stepsStandAlone(pooled: IndexedLog, perStep: IndexedLog, { horizon, discount }: Objective): boolean {
  const { stateCount, layerStart, pairState, pairStart } = perStep.patterns;
  const actionsIn = new Int32Array(stateCount);
  for (const state of pooled.patterns.pairState) actionsIn[state]++;
  let lacking = 0;
  for (let step = 0; step < horizon; step++) {
    for (let first = layerStart[step], end = first; first < layerStart[step + 1]; first = end) {
      while (end < layerStart[step + 1] && pairState[end] === pairState[first]) end++;
      if (end - first < actionsIn[pairState[first]])
        lacking += discount ** step * (perStep.visitStart[pairStart[end]] - perStep.visitStart[pairStart[first]]);
    }
  }
  return fitsTables(perStep) && lacking <= Math.sqrt(episodeCount(pooled.episodes));
}

/** Whether the study stops at a set time: most episodes that do not end early are recorded up to the same last step. */
export function hasFixedFollowUp(episodes: Episodes, horizon: number): boolean {
  const { ended, goingOn, lost, cutOff, enough } = endsOf(episodes);
  return horizon === loggedSteps(episodes) && ended + goingOn + lost >= Math.max(cutOff, enough);
}

/** Counts the episodes that reach the log's last step by how they stand there, and those cut off before it. */
function endsOf(episodes: Episodes): Record<'ended' | 'goingOn' | 'lost' | 'cutOff' | 'enough', number> {
  const { episodeStart, step, next } = episodes;
  const lastStep = loggedSteps(episodes) - 1;
  let [ended, goingOn, lost, cutOff] = [0, 0, 0, 0];
  for (let episode = 1; episode < episodeStart.length; episode++) {
    const row = episodeStart[episode] - 1;
    if (step[row] < lastStep) cutOff += Number(next[row] !== END);
    else if (episodes.lost?.[row]) lost++;
    else if (next[row] === END) ended++;
    else goingOn++;
  }
  return { ended, goingOn, lost, cutOff, enough: Math.min(ENOUGH_TO_BLAME_THE_CLOCK, episodeCount(episodes)) };
}

/** Refuses a horizon that tables cannot reach, and names the options that would do. */
export function requireHorizon(model: Model, objective: Objective): void {
  try {
    effectiveHorizon(model, objective);
  } catch (error) {
    const remedy =
      model.time === 'per-step'
        ? `Use --horizon ${model.tables.length} or less, or --time pooled if all steps are alike.`
        : 'Give --discount, or a finite --horizon.';
    throw new InputError(`${messageOf(error)} ${remedy}`);
  }
}

/** Refuses a pooled model that cannot reproduce the log's own mean return, in full or up to the horizon. */
export function requireStationary(episodes: Episodes, pooled: Model, horizon: number, discount: number): void {
  const count = episodeCount(episodes);
  if (count < 2) return;
  const weights = episodeWeights(episodes);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const observed = observedShares(episodes, weights, total).subarray(0, LIMITS.horizon);
  const [least, greatest] = rewardRange(pooled);
  let [low, high] = [0, 0];
  for (const { step, reward, noData } of occupancies(pooled, currentPractice(pooled.stateCount), observed.length)) {
    // The log's returns stop where its episodes are censored, so the model's must too.
    low += observed[step] * discount ** step * (reward + noData * Math.min(0, least));
    high += observed[step] * discount ** step * (reward + noData * Math.max(0, greatest));
    if (step + 1 !== horizon && step + 1 !== observed.length) continue;

    const returns = discountedReturns(episodes, discount, step + 1);
    const mean = returns.reduce((sum, value, episode) => sum + weights[episode] * value, 0) / total;
    const squares = returns.reduce((sum, value, episode) => sum + (weights[episode] * (value - mean)) ** 2, 0);
    const deviation = (count / total) * Math.sqrt(squares / (count - 1));
    const rounding = 1e-9 * (step + 1) * Math.max(-least, greatest);
    if (Math.max(low - mean, mean - high) <= Math.max((4 * deviation) / Math.sqrt(count), deviation / 20, rounding))
      continue;
    throw new InputError(
      `The log is not stationary: its episodes return ${formatValue(mean)} on average over ${step + 1} steps, but with ` +
        `all steps pooled the model gives ${formatValue(mean < low ? low : high)}. ` +
        'Use --time per-step for a table at each step, or --time pooled to pool them anyway.',
    );
  }
}

/** The share of the episodes still going at each step that the log shows there (Kaplan and Meier, 1958). */
function observedShares(episodes: Episodes, weights: ArrayLike<number>, total: number): Float64Array {
  const rows = new Float64Array(loggedSteps(episodes));
  const endings = new Float64Array(rows.length);
  const { episodeStart, step: stepOf, next } = episodes;
  for (let episode = 0, row = 0; row < stepOf.length; episode++) {
    for (; row < episodeStart[episode + 1]; row++) {
      rows[stepOf[row]] += weights[episode];
      if (next[row] === END) endings[stepOf[row]] += weights[episode];
    }
  }
  let going = total;
  return rows.map((seen, step) => {
    const share = going > 0 ? seen / going : 0;
    if (seen > 0) going *= 1 - endings[step] / seen;
    return share;
  });
}
