// Long runs of decisions on a continuous state z, which the log shows only through its covariates.
import { randomNormal } from 'd3-random';

import { CENSORED, END, type Episodes } from '../../src/model/episodes.js';
import { AS_LOGGED, type Choice, decisionRule, type Policy } from '../../src/model/policy.js';
import { randomStream, type SeedPath } from '../../src/model/random.js';
import { asColumns, type LogRow } from '../coverage/draws.js';

/** All that matters at a decision. */
export interface Situation {
  readonly z: number;
  /** A standard normal that stays the same throughout an episode. */
  readonly trait: number;
  readonly previousAction: number;
  readonly step: number;
}

export interface LongWorld {
  readonly name: string;
  readonly episodes: number;
  readonly steps: number;
  /** By default the logged steps, undiscounted. */
  readonly horizon?: number;
  readonly discount?: number;
  /** The Γ at which each kind of hidden factor is studied, and any limit on Δ. */
  readonly gamma: { readonly fresh: number; readonly lasting: number };
  readonly delta?: number;
  /** The first z and the next, as increasing functions of a standard normal. */
  start(shock: number): number;
  move(now: Situation, action: number, shock: number): number;
  /** Each action's probability in the log. */
  behaviour(now: Situation): number[];
  /** The policy's choices where z is below the threshold, and elsewhere. */
  readonly policy: { readonly threshold: number; readonly below: Choice[]; readonly above: Choice[] };
  /** What it is compared with: an action to take always, or by default current practice. */
  readonly baseline?: number;
  /** The mean reward, to which normal noise adds. */
  reward(now: Situation, action: number): number;
  readonly noise: number;
  /** What multiplies the noise, if anything. At least 1. */
  spread?(now: Situation, action: number): number;
  /** The probability that the episode ends at this step, which adds 1 to the reward. */
  hazard?(now: Situation, action: number): number;
  /** The probability of being censored after it. */
  dropOut?(now: Situation, action: number): number;
  /** The covariates, from whose history the situation can be worked out. */
  record(now: Situation, noise: () => number, previousZ: number): number[];
  /** For the truth: the range and spacing of a grid of z, with an edge at the policy's threshold, and which other parts of the situation matter. */
  readonly grid: readonly [least: number, greatest: number, gap: number];
  readonly uses?: readonly ('trait' | 'previousAction' | 'step')[];
}

export const treating = (probability: number): number[] => [1 - probability, probability];
export const always = (action: number): LongWorld['policy'] => ({
  threshold: 0,
  below: [[action, 1]],
  above: [[action, 1]],
});

export interface LongLog {
  readonly episodes: Episodes;
  readonly policy: Policy;
  readonly baseline: Policy;
}

export function simulateLong(world: LongWorld, seed: SeedPath): LongLog {
  const random = randomStream([world.name, ...seed]);
  const noise = randomNormal.source(() => random.double())();
  const happens = (probability = 0): boolean => random.double() < probability;
  const most = world.episodes * world.steps;
  const [action, next, steps, keyOfRow] = Array.from({ length: 4 }, () => new Int32Array(most));
  const [reward, episodeStart] = [new Float64Array(most), new Int32Array(world.episodes + 1)];
  const example = { z: world.start(0), trait: 0, previousAction: 0, step: 0 };
  const columns = world.record(example, noise, 0).map(() => new Float64Array(most));
  let row = 0;
  for (let episode = 1; episode <= world.episodes; episodeStart[episode++] = row) {
    let [now, previousZ] = [{ ...example, z: world.start(noise()), trait: noise() }, 0];
    do {
      let left = random.double();
      const own = world.behaviour(now).findIndex((probability) => (left -= probability) < 0);
      world.record(now, noise, previousZ).forEach((value, column) => (columns[column][row] = value));
      const ends = happens(world.hazard?.(now, own));
      [action[row], steps[row], keyOfRow[row]] = [own, now.step, +(now.z >= world.policy.threshold)];
      reward[row] = world.reward(now, own) + world.noise * (world.spread?.(now, own) ?? 1) * noise() + +ends;
      if (ends) next[row] = END;
      else if (now.step === world.steps - 1 || happens(world.dropOut?.(now, own))) next[row] = CENSORED;
      previousZ = now.z;
      now = { z: world.move(now, own, noise()), trait: now.trait, previousAction: own, step: now.step + 1 };
    } while (next[row++] >= 0);
  }
  const { below, above } = world.policy;
  return {
    episodes: {
      stateCount: 1,
      actionCount: world.behaviour(example).length,
      episodeStart,
      state: new Int32Array(row),
      action: action.subarray(0, row),
      reward: reward.subarray(0, row),
      next: next.subarray(0, row),
      step: steps.subarray(0, row),
      stateParts: [],
      covariates: columns.map((values, at) => ({
        name: `x${at + 1}`,
        values: values.subarray(0, row),
        origin: 'covariate',
      })),
    },
    policy: { rules: [decisionRule(2, (key) => [below, above][key])], keyOfRow: keyOfRow.subarray(0, row) },
    baseline: { rules: [decisionRule(1, () => [[world.baseline ?? AS_LOGGED, 1]])] },
  };
}

/** One simulated log as a user would have it. */
export function* longRows(world: LongWorld, seed: SeedPath): Generator<LogRow> {
  const { episodeStart, step, action, reward, next, covariates } = simulateLong(world, seed).episodes;
  for (let episode = 0, row = 0; row < step.length; row++) {
    if (row === episodeStart[episode + 1]) episode++;
    const recorded = asColumns(covariates!.map(({ values }) => values[row]));
    yield {
      episode,
      step: step[row],
      action: action[row],
      reward: reward[row],
      done: +(next[row] === END),
      ...recorded,
    };
  }
}
