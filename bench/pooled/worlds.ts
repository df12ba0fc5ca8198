import { distributions } from '../../src/model/distributions.js';
import { AS_LOGGED } from '../../src/model/policy.js';
import { logistic } from '../coverage/draws.js';
import { always, type LongWorld, treating } from './world.js';

const draws = (count: number, noise: () => number): number[] => Array.from({ length: count }, () => noise());

const GAMMA_TABLE = Array.from({ length: 1001 }, (_, at) =>
  distributions.gamma.inv(distributions.normal.cdf(at / 100 - 5, 0, 1), 2, 1),
);

/** The Gamma(2, 1) draw with the same rank as a standard normal one. */
function gammaShock(shock: number): number {
  const place = Math.max(0, Math.min(999.999, 100 * (shock + 5)));
  const below = Math.floor(place);
  return GAMMA_TABLE[below] + (place - below) * (GAMMA_TABLE[below + 1] - GAMMA_TABLE[below]);
}

const reward: LongWorld = {
  name: 'Reward',
  episodes: 100,
  steps: 100,
  gamma: { fresh: 1.5, lasting: 1.1 },
  start: (shock) => shock,
  move: ({ z }, action, shock) => 0.7 * z + 0.5 * action - 0.25 + 0.6 * shock,
  behaviour: ({ z }) => treating(logistic(0.2 - z)),
  policy: { threshold: 0, below: [[1, 1]], above: [[0, 1]] },
  reward: ({ z }, action) => 0.5 * z - Math.hypot(1, z) - 0.1 * action + 0.3 * action * +(z < 0),
  noise: 0.5,
  record: ({ z }, noise) => [z, ...draws(4, noise)],
  grid: [-4.5, 4.5, 0.1],
};

/** The worlds that the method was developed on. */
export const LONG_WORLDS: readonly LongWorld[] = [
  reward,
  {
    ...reward,
    name: 'Wear',
    steps: 120,
    gamma: { fresh: 2, lasting: 1.25 },
    start: () => 0,
    move: ({ z }, action, shock) => (action === 1 ? 0 : z) + 0.05 * gammaShock(shock),
    behaviour: ({ z }) => treating(logistic(0.9 * z - 6)),
    policy: { threshold: 3.01, below: [[0, 1]], above: [[1, 1]] },
    reward: ({ z }, action) => (action === 1 ? -3 : -0.04 * z * z),
    noise: 0.1,
    grid: [-0.01, 4, 0.02],
  },
  {
    ...reward,
    name: 'Rare action',
    steps: 30,
    move: ({ z }, _, shock) => 0.7 * z + 0.7 * shock,
    behaviour: ({ z }) => treating(logistic(0.5 * z - 2.5)),
    policy: always(1),
    baseline: 0,
    reward: ({ z }) => z,
    noise: 1,
    record: ({ z }) => [z],
  },
  {
    ...reward,
    name: 'Survival',
    episodes: 1000,
    steps: 12,
    gamma: { fresh: 1.5, lasting: 1.2 },
    move: ({ z }, _, shock) => 0.8 * z + 0.6 * shock,
    behaviour: ({ z, trait }) => treating(logistic(z + 0.5 * trait)),
    policy: always(1),
    baseline: 0,
    reward: () => 0,
    noise: 0,
    hazard: ({ z, trait }) => logistic(z + 0.5 * trait - 4.5),
    record: ({ z, trait }) => [z, trait],
    uses: ['trait'],
  },
  {
    ...reward,
    name: 'Twelve patients',
    episodes: 12,
    steps: 2000,
    horizon: 40,
    behaviour: ({ z, trait }) => treating(logistic(0.2 - z + 0.5 * trait)),
    reward: (now, action) => reward.reward(now, action) + (0.1 + 0.1 * action) * now.trait,
    record: ({ z, trait }, noise) => [z, trait, noise()],
    grid: [-4.5, 4.5, 0.15],
    uses: ['trait'],
  },
  {
    ...reward,
    name: 'Echo',
    steps: 60,
    // Only the history gives z, and the action does nothing.
    move: ({ z }, _, shock) => 0.7 * z + 0.7 * shock,
    behaviour: ({ z }) => treating(logistic(z)),
    policy: always(1),
    baseline: 0,
    reward: ({ z }) => z,
    noise: 1,
    record: ({ z }, noise, previousZ) => [z - 0.5 * previousZ, noise()],
  },
  {
    ...reward,
    name: 'Trend',
    steps: 60,
    // Both the action and the reward grow with time, and the action does nothing.
    move: ({ z }, _, shock) => 0.7 * z + 0.7 * shock,
    behaviour: ({ z, step }) => treating(logistic(0.5 * z + step / 20 - 1.5)),
    policy: always(1),
    baseline: 0,
    reward: ({ z, step }) => 0.5 * z + (step / 40) ** 2,
    uses: ['step'],
  },
  {
    ...reward,
    name: 'Volatile',
    steps: 30,
    // The action is rare where outcomes are noisy, and the state that drives both has no bearing on their mean.
    move: ({ z }, _, shock) => 0.96 * z + 0.28 * shock,
    behaviour: ({ z }) => treating(logistic(1 - 1.5 * z)),
    policy: always(1),
    baseline: 0,
    reward: () => 0,
    spread: ({ z }) => 1 + 3 * logistic(3 * z - 1),
    record: ({ z }) => [z],
  },
  {
    ...reward,
    name: 'Lifelong treatment',
    episodes: 1000,
    steps: 25,
    gamma: { fresh: 2, lasting: 1.5 },
    move: ({ z }, action, shock) => 0.85 * z + 0.3 * action - 0.1 + 0.5 * shock,
    behaviour: ({ z, previousAction }) => treating(previousAction === 1 ? 1 : logistic(-2.5 - 0.7 * z)),
    policy: { threshold: -0.5, below: [[1, 1]], above: [[AS_LOGGED, 1]] },
    reward: () => 0,
    noise: 0,
    hazard: ({ z }, action) => logistic(-4.2 - 0.8 * z - 0.5 * action),
    dropOut: ({ z }, action) => logistic(-3.2 - 0.6 * z + 0.4 * action),
    record: ({ z }, noise) => [z, noise()],
    uses: ['previousAction'],
  },
  {
    // The action does nothing. A level drifts off from 0, and outcomes grow noisier with time.
    name: 'Drifting',
    episodes: 150,
    steps: 35,
    gamma: { fresh: 2, lasting: 1.2 },
    start: (shock) => 0.2 * shock,
    move: ({ z }, _, shock) => z + 0.04 + 0.2 * shock,
    behaviour: ({ z }) => treating(logistic(0.7 * z - 0.5)),
    policy: always(1),
    baseline: 0,
    reward: ({ z }) => 0.3 * z,
    noise: 0.5,
    spread: ({ step }) => 1 + step / 15,
    record: ({ z }, noise) => [z, noise()],
    grid: [-4, 7, 0.08],
  },
  {
    // A reserve sinks as a random walk, which treatment slows. It matters less the more there is.
    name: 'Sinking',
    episodes: 120,
    steps: 40,
    gamma: { fresh: 2, lasting: 1.2 },
    start: (shock) => 1 + 0.3 * shock,
    move: ({ z }, action, shock) => z - 0.07 + 0.04 * action + 0.18 * shock,
    behaviour: ({ z }) => treating(logistic(-0.5 * z)),
    policy: { threshold: 0.4, below: [[1, 1]], above: [[0, 1]] },
    reward: ({ z }, action) => 0.4 * z - 0.1 * Math.hypot(1, z) - 0.05 * action,
    noise: 1,
    record: ({ z }, noise) => [z, noise()],
    grid: [-7.2, 5.6, 0.08],
  },
];

export const longWorld = (name: string): LongWorld => LONG_WORLDS.find((world) => world.name === name)!;
