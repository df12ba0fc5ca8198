// Worlds with a continuous state z, which the log shows only through its covariates.
import { randomNormal } from 'd3-random';

import { CENSORED, END, type Episodes } from '../src/model/episodes.js';
import { AS_LOGGED, type Choice, decisionRule, type Policy } from '../src/model/policy.js';
import { randomStream, type SeedPath } from '../src/model/random.js';

export interface World {
  readonly name: string;
  readonly horizon: number;
  /** The Γ at which it is studied. */
  readonly gamma: number;
  /** Each action's chance. */
  behaviour(z: number, previousAction: number): number[];
  /** The policy's choices where z is below 0, and elsewhere. */
  readonly policy: readonly [Choice[], Choice[]];
  /** The next z is this plus `STATE_NOISE` times a standard normal. */
  drift(z: number, action: number): number;
  /** The mean reward, to which `REWARD_NOISE` adds. */
  reward?(z: number, action: number): number;
  /** In place of rewards: the chance of ending at a step. Lasting through all of them pays 1. */
  hazard?(z: number, action: number): number;
  /** The chance of being censored after a step, and also of losing its outcome. */
  dropOut?(z: number, action: number): number;
  /** The covariates, from which z can be worked out. */
  record(z: number, noise: () => number): number[];
}

export const STATE_NOISE = 0.6;
export const REWARD_NOISE = 0.5;

const logistic = (x: number): number => 1 / (1 + Math.exp(-x));
const treating = (chance: number): number[] => [1 - chance, chance];
const draws = (count: number, noise: () => number): number[] => Array.from({ length: count }, () => noise());
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

const base = {
  horizon: 5,
  gamma: 1.5,
  behaviour: (z) => treating(logistic(0.2 - z)),
  policy: [[[1, 1]], [[0, 1]]],
  drift: (z, action) => 0.7 * z + 0.5 * action - 0.25,
  record: (z, noise) => [z, ...draws(5, noise)],
} satisfies Partial<World>;
const reward = (z: number, action: number): number =>
  0.5 * z - Math.hypot(1, z) - 0.1 * action + 0.3 * action * +(z < 0);
const hazard = (z: number, action: number): number => logistic(-2.2 - 0.8 * z - 0.5 * action * +(z < 0));

/** The worlds that the method was developed on. */
export const WORLDS: readonly World[] = [
  { ...base, name: 'Reward, one step', reward, horizon: 1, gamma: 2 },
  { ...base, name: 'Reward', reward },
  { ...base, name: 'Survival', hazard },
  { ...base, name: 'Reward, 20 steps', reward, horizon: 20, gamma: 1.2 },
  {
    ...base,
    name: 'Interactions',
    reward,
    record(z, noise) {
      const [u, v, w, ...rest] = draws(5, noise);
      return [z - 0.5 * u * v - 0.6 * +(w > 0 && u > 0), u, v, w, ...rest];
    },
  },
  {
    ...base,
    name: '50 covariates',
    reward,
    record(z, noise) {
      const parts = draws(8, noise);
      return [...draws(42, noise), ...parts.map((part) => part - sum(parts) / 8 + z / Math.sqrt(8))];
    },
  },
  {
    ...base,
    name: 'Three actions',
    behaviour: (z) => [1, Math.exp(-0.8 * z), Math.exp(0.5 * z - 0.3)].map((odds, _, all) => odds / sum(all)),
    policy: [
      [
        [1, 0.7],
        [2, 0.3],
      ],
      [
        [0, 0.5],
        [AS_LOGGED, 0.5],
      ],
    ],
    drift: (z, action) => 0.7 * z + [-0.25, 0.25, 0][action],
    reward: (z, action) => (action === 2 ? 0.2 * z - 1 : reward(z, action)),
  },
  { ...base, name: 'Drop-out', hazard, dropOut: (z, action) => logistic(-2.8 - 0.7 * z + 0.5 * action) },
  {
    ...base,
    name: 'No overlap',
    // Nobody is treated below −1.5, where treatment would in fact kill.
    behaviour: (z) => treating(z < -1.5 ? 0 : logistic(0.2 - z)),
    hazard: (z, action) => (z < -1.5 && action === 1 ? 0.9 : hazard(z, action)),
  },
  {
    ...base,
    name: 'Treatment that cannot stop',
    behaviour: (z, previousAction) => treating(previousAction === 1 ? 1 : logistic(-0.8 - z)),
    policy: [[[1, 1]], [[AS_LOGGED, 1]]],
    reward,
  },
];

/** Worlds that only measure the method. Tuning it on one of them moves that one to the list above. */
export const HELD_OUT_WORLDS: readonly World[] = [
  {
    name: 'Waves',
    horizon: 4,
    gamma: 2,
    behaviour: (z) => treating(logistic(1.2 * Math.cos(1.5 * z) - 0.3)),
    policy: [[[0, 1]], [[1, 1]]],
    drift: (z, action) => -0.5 * z + 0.7 * action - 0.3,
    reward: (z, action) => Math.sin(2 * z) + 0.5 * action * Math.cos(z),
    // The state is on a skewed scale, and one column is often blank.
    record: (z, noise) => [Math.exp(z), z + noise(), noise() > 0.5 ? NaN : noise()],
  },
  {
    name: 'Habits',
    horizon: 3,
    gamma: 1.75,
    behaviour: (z, previousAction) =>
      [0, 1, 2, 3]
        .map((dose) => Math.exp(0.3 * dose * z + +(dose === previousAction)))
        .map((odds, _, all) => odds / sum(all)),
    policy: [
      [[1, 1]],
      [
        [2, 0.5],
        [3, 0.5],
      ],
    ],
    drift: (z, dose) => 0.8 * z - 0.25 * dose + 0.3,
    reward: (z, dose) => -Math.max(0, z - 0.3 * dose) - 0.1 * dose + 0.6 * +(z < -1),
    dropOut: (z, dose) => logistic(-3 + 0.5 * z + 0.2 * dose),
    record: (z, noise) => [z, ...draws(3, noise)],
  },
  {
    name: 'Two dangers',
    horizon: 10,
    gamma: 1.25,
    behaviour: (z) => treating(logistic(1.5 * z - 0.5)),
    policy: [[[AS_LOGGED, 1]], [[1, 1]]],
    drift: (z, action) => 0.85 * z - 0.4 * action + 0.15,
    hazard: (z) => logistic(-4 + 1.1 * Math.abs(z)),
    record(z, noise) {
      const [u, ...rest] = draws(4, noise);
      return [z + u, z - u, ...rest];
    },
  },
  {
    name: 'Faint and contrary',
    horizon: 2,
    gamma: 3,
    // The log seldom does as the policy does, and the rewards' noise swamps what the state explains.
    behaviour: (z) => treating(logistic(1.2 * z)),
    policy: [[[1, 1]], [[0, 1]]],
    drift: (z, action) => 0.3 * z + 0.4 * action,
    reward: (z, action) => 0.2 * z + 0.1 * action,
    record(z, noise) {
      const parts = draws(12, noise);
      return parts.map((part) => part - sum(parts) / 12 + z / Math.sqrt(12));
    },
  },
];

export function simulateWorld(world: World, count: number, seed: SeedPath): { episodes: Episodes; policy: Policy } {
  const random = randomStream([world.name, ...seed]);
  const noise = randomNormal.source(() => random.double())();
  const happens = (chance = 0): boolean => random.double() < chance;
  const most = count * world.horizon;
  const [action, next, step, keyOfRow] = Array.from({ length: 4 }, () => new Int32Array(most));
  const [paid, lost, episodeStart] = [new Float64Array(most), new Uint8Array(most), new Int32Array(count + 1)];
  const columns = world.record(0, noise).map(() => new Float64Array(most));
  let row = 0;
  for (let episode = 1; episode <= count; episodeStart[episode++] = row) {
    for (let [time, z] = [0, noise()]; time === 0 || next[row - 1] >= 0; time++, row++) {
      let left = random.double();
      const own = world.behaviour(z, time === 0 ? 0 : action[row - 1]).findIndex((chance) => (left -= chance) < 0);
      world.record(z, noise).forEach((value, column) => (columns[column][row] = value));
      const [isLast, dies] = [time === world.horizon - 1, happens(world.hazard?.(z, own))];
      [action[row], step[row], keyOfRow[row]] = [own, time, +(z >= 0)];
      lost[row] = +happens(world.dropOut?.(z, own));
      if (!lost[row]) paid[row] = world.reward ? world.reward(z, own) + REWARD_NOISE * noise() : +(isLast && !dies);
      if (!lost[row] && (isLast || dies)) next[row] = END;
      else if (lost[row] || happens(world.dropOut?.(z, own))) next[row] = CENSORED;
      z = world.drift(z, own) + STATE_NOISE * noise();
    }
  }
  return {
    episodes: {
      stateCount: 1,
      actionCount: world.behaviour(0, 0).length,
      episodeStart,
      state: new Int32Array(row),
      action: action.subarray(0, row),
      reward: paid.subarray(0, row),
      next: next.subarray(0, row),
      step: step.subarray(0, row),
      lost: world.dropOut && lost.subarray(0, row),
      stateParts: [],
      covariates: columns.map((values, index) => ({
        name: `x${index + 1}`,
        values: values.subarray(0, row),
        origin: 'covariate',
      })),
    },
    policy: { rules: [decisionRule(2, (key) => world.policy[key])], keyOfRow: keyOfRow.subarray(0, row) },
  };
}
