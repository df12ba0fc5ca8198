import { extent } from 'd3-array';

import { binTops, type CodedColumn, numericColumn } from '../../learners/columns.js';
import { CENSORED, END, type Episodes, episodeCount, isEndedByClock, loggedSteps } from '../../model/episodes.js';
import { fingerprints } from '../../model/fingerprints.js';
import type { Objective, Range } from '../../model/objective.js';
import { gathered, indices } from '../../model/sort.js';
import { indicesWhere } from '../../model/strata.js';
import { episodeWeights, tabulateWeighted } from '../../model/tabulate.js';
import type { Sample } from '../method.js';
import { possibleValues } from '../tables/extremes.js';

/** A log as one pool of transitions, in the order of its episodes. */
export interface TransitionPool {
  readonly episodes: Episodes;
  readonly steps: number;
  /** The same if the clock ends every episode there, and otherwise Infinity. */
  readonly endsBy: number;
  /** Each episode's sampling weight, times its count in a resample. */
  readonly episodeWeight: Float64Array;
  readonly episode: Int32Array;
  /** The episode's row at the next step, `END` or `CENSORED`. */
  readonly next: Int32Array;
  /**
   * The rows whose whole outcome is known. The log's last step is left out: all its rows end or are cut off, whatever
   * would have followed at another step.
   */
  readonly complete: Int32Array;
  /** Each row's weight as an example: its episode's, and more where it stands in for censored rows. */
  readonly weight: Float64Array;
  /** By episode. A cluster is never split. */
  readonly fold: Uint8Array;
  readonly foldCount: number;
  /** The least and greatest reward of the complete rows that went on, and of those that ended. Absent if there are none. */
  readonly rewards: { readonly goingOn?: Range; readonly ending?: Range };
  /** The least and greatest return that the rewards allow. */
  possible(objective: Objective): Range;
}

/**
 * Tests, bins and knots see no more rows than this, so that a huge log does not chase effects too faint to matter. Up to
 * here nothing is sampled: a sample turns on the file's order, and can tip a term in or out.
 */
export const TESTED_ROWS = 30_000;

export function binned(values: Float64Array): CodedColumn {
  return numericColumn(values, binTops(values, TESTED_ROWS));
}

/** With no more episodes or clusters than this each is a fold, so that their scores are the jackknife's. */
const MOST_FOLDS = 12;

export function poolOf(sample: Sample): TransitionPool {
  const episodes = sample.episodes!;
  const { episodeStart, step, lost } = episodes;
  const episodeWeight = episodeWeights(episodes, sample.counts);
  const [episode, next] = [new Int32Array(step.length), new Int32Array(step.length)];
  const weight = new Float64Array(step.length);
  for (let own = 0, row = 0; row < step.length; own++) {
    for (const end = episodeStart[own + 1]; row < end; row++) {
      const goesOn = row + 1 < end && step[row + 1] === step[row] + 1 && !lost?.[row];
      episode[row] = own;
      next[row] = goesOn ? row + 1 : episodes.next[row] === END && !lost?.[row] ? END : CENSORED;
      weight[row] = episodeWeight[own];
    }
  }
  const steps = loggedSteps(episodes);
  const complete = indicesWhere(
    step.length,
    (row) => next[row] !== CENSORED && step[row] < steps - 1 && weight[row] > 0,
  );
  const possible = possibleReturns(episodes);
  const rangeOf = (ends: boolean): Range | undefined => {
    const [lower, upper] = extent(
      gathered(
        episodes.reward,
        complete.filter((row) => (next[row] === END) === ends),
      ),
    );
    return lower === undefined ? undefined : { lower, upper };
  };
  const rewards = { goingOn: rangeOf(false), ending: rangeOf(true) };
  const isEnded = sample.time === 'per-step' && isEndedByClock(episodes);
  return {
    episodes,
    endsBy: isEnded ? steps : Infinity,
    rewards,
    steps,
    episodeWeight,
    episode,
    next,
    complete,
    weight,
    ...foldsOf(episodes),
    possible,
  };
}

/** The cluster of each of these rows, if the log has clusters. */
export function clustersAt({ episodes, episode }: TransitionPool, rows: Int32Array): Int32Array | undefined {
  return episodes.cluster && gathered(episodes.cluster, gathered(episode, rows));
}

/** Units are dealt in order of their total reward, so that the file's order does not matter. */
function foldsOf(episodes: Episodes): Pick<TransitionPool, 'fold' | 'foldCount'> {
  const { episodeStart, reward, action } = episodes;
  const unit = episodes.cluster ?? indices(episodeCount(episodes));
  const unitCount = 1 + unit.reduce((most, own) => Math.max(most, own));
  const [rewards, actions, prints] = [0, 1, 2].map(() => new Float64Array(unitCount));
  fingerprints(episodes).forEach((print, episode) => (prints[unit[episode]] += print));
  unit.forEach((own, episode) => {
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      rewards[own] += reward[row];
      actions[own] += (action[row] + 1) * Math.sqrt(episodes.step[row] + 2);
    }
  });
  const foldCount = Math.min(unitCount, MOST_FOLDS);
  const foldOfUnit = new Uint8Array(unitCount);
  indices(unitCount)
    .sort((a, b) => rewards[a] - rewards[b] || actions[a] - actions[b] || prints[a] - prints[b])
    .forEach((own, rank) => (foldOfUnit[own] = rank % foldCount));
  return { fold: Uint8Array.from(unit, (own) => foldOfUnit[own]), foldCount };
}

/** As for a table of one state, whose rows are the extreme rewards of the log's rows that go on and of those that end. */
function possibleReturns({ reward, next, lost }: Episodes): TransitionPool['possible'] {
  const extremes = [Infinity, -Infinity, Infinity, -Infinity];
  for (let row = 0; row < reward.length; row++) {
    if (lost?.[row]) continue;
    const at = next[row] === END ? 2 : 0;
    extremes[at] = Math.min(extremes[at], reward[row]);
    extremes[at + 1] = Math.max(extremes[at + 1], reward[row]);
  }
  const seen = indicesWhere(4, (at) => Number.isFinite(extremes[at]));
  const zeros = new Int32Array(seen.length);
  const rows = {
    stateCount: 1,
    actionCount: 1,
    state: zeros,
    action: zeros,
    reward: Float64Array.from(seen, (at) => extremes[at]),
    next: seen.map((at) => (at < 2 ? 0 : END)),
  };
  const model = tabulateWeighted(rows, new Float64Array(seen.length).fill(1), Float64Array.of(1));
  return (objective) => (objective.horizon > 0 ? possibleValues(model, objective) : { lower: 0, upper: 0 });
}
