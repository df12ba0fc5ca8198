import type { Assessment, Outcome } from '../inference/evaluation.js';
import { unitCount } from '../inference/resample.js';
import { END } from '../model/episodes.js';
import { methodValues } from './choose-method.js';
import type { Inquiry } from './inquiry.js';
import { isMinimising } from './options.js';

type Premises = Omit<Assessment, 'logged' | 'bounds' | 'verdicts' | 'benchmarks' | 'diagnostics' | 'data'>;

/** The part of a result that says what was asked and assumed. */
export function premisesOf(inquiry: Inquiry): Premises {
  const { method, reason, objective, sample, settings, followUp } = inquiry;
  const { bootstrap: replicates, level, seed, confoundedSteps, binary } = settings;
  const { episodes } = sample;
  const units = episodes && unitCount(episodes);
  const noIntervals = !units ? 'table' : replicates === 0 ? 'switched off' : units < 2 ? 'one unit' : undefined;
  return {
    version: 2,
    hidden: method.hidden,
    fit: method.family,
    fitReason: reason,
    method: method.name,
    assumptions: method.assumptions?.(methodValues(settings, method)) ?? [],
    steadyState: method.perStep === true,
    binary,
    confoundedSteps: confoundedSteps === Infinity ? undefined : confoundedSteps,
    ...objective,
    ...(followUp && { horizon: followUp.horizon, followUp }),
    time: method.time ?? sample.time,
    outcome: outcomeOf(inquiry),
    among:
      settings.among === undefined
        ? undefined
        : { condition: settings.among, episodes: inquiry.groups.among!.episodes },
    bootstrap: noIntervals ? undefined : { replicates, level, clusters: episodes!.cluster && units },
    noIntervals,
    seed,
  };
}

/** What is measured, and which way is better. */
export function outcomeOf({ sample, objective: { horizon, discount }, settings }: Inquiry): Outcome {
  const { reward, next } = sample.episodes ?? sample.model.tables[0];
  // A reward of 1 that ends the episode is an event that can happen only once.
  let isChance = horizon === 1 || (discount === 1 && horizon < Infinity);
  for (let row = 0; isChance && row < reward.length; row++) {
    isChance = reward[row] === 0 || (reward[row] === 1 && (horizon === 1 || next[row] === END));
  }
  return {
    name: settings.outcome,
    reward: settings.reward ?? 'reward',
    better: isMinimising(settings) ? 'lower' : 'higher',
    isChance,
  };
}
