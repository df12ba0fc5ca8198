import type { Outcome } from '../../inference/evaluation.js';
import type { Sample } from '../../methods/method.js';
import { END } from '../../model/episodes.js';
import type { Objective } from '../../model/objective.js';
import type { Settings } from './settings.js';

/** What is measured, and which way is better. */
export function outcomeOf(sample: Sample, { horizon, discount }: Objective, settings: Settings): Outcome {
  const { reward, next } = sample.episodes ?? sample.model.tables[0];
  // A reward of 1 that ends the episode is an event that can happen only once.
  let isChance = horizon === 1 || (discount === 1 && horizon < Infinity);
  for (let row = 0; isChance && row < reward.length; row++) {
    isChance = reward[row] === 0 || (reward[row] === 1 && (horizon === 1 || next[row] === END));
  }
  return {
    name: settings.outcome,
    reward: settings.reward ?? 'reward',
    better: settings.minimise || settings.minimize ? 'lower' : 'higher',
    isChance,
  };
}
