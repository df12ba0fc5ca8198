// Worlds that only measure the method. Tuning it on one of them moves that one to worlds.ts.
import { AS_LOGGED } from '../../src/model/policy.js';
import { logistic } from '../coverage/draws.js';
import { always, type LongWorld, treating } from './world.js';

export const HELD_OUT_LONG_WORLDS: readonly LongWorld[] = [
  {
    // Three doses, of which the policy draws one, or acts as logged.
    name: 'Lottery of doses',
    episodes: 150,
    steps: 40,
    gamma: { fresh: 2, lasting: 1.2 },
    start: (shock) => 1 + 0.5 * shock,
    move: ({ z }, dose, shock) => 0.8 * z + 0.3 - 0.3 * dose + 0.4 * shock,
    behaviour({ z }) {
      const odds = [1, Math.exp(0.6 * z), Math.exp(1.1 * z - 1)];
      return odds.map((own) => own / (odds[0] + odds[1] + odds[2]));
    },
    policy: {
      threshold: 0.5,
      below: [
        [0, 0.5],
        [AS_LOGGED, 0.5],
      ],
      above: [
        [1, 0.3],
        [2, 0.7],
      ],
    },
    reward: ({ z }, dose) => -0.5 * z * z - 0.1 * dose,
    noise: 0.4,
    record: ({ z }, noise) => [Math.exp(z / 2), noise()],
    grid: [-3, 4, 0.1],
  },
  {
    // Stock runs down until an order fills it. The horizon has no end, and the log has 30 steps.
    name: 'Endless stock',
    episodes: 200,
    steps: 30,
    horizon: Infinity,
    discount: 0.9,
    gamma: { fresh: 2, lasting: 1.3 },
    start: (shock) => 2 + 0.5 * shock,
    move: ({ z }, order, shock) => Math.max(0, 0.9 * z + 1.5 * order - 0.4 + 0.3 * shock),
    behaviour: ({ z }) => treating(logistic(0.5 - 0.8 * z)),
    policy: { threshold: 1.2, below: [[1, 1]], above: [[0, 1]] },
    reward: ({ z }, order) => 2 * Math.tanh(z) - 0.2 * z - 0.6 * order,
    noise: 0.3,
    record: ({ z }, noise) => [z, noise()],
    grid: [-0.048, 7, 0.096],
  },
  {
    // Two wells that the state seldom leaves, a limit on Δ, and a horizon twice the log's length.
    name: 'Two regimes',
    episodes: 200,
    steps: 25,
    horizon: 50,
    gamma: { fresh: 3, lasting: 1.5 },
    delta: 2,
    start: (shock) => shock,
    move: ({ z }, action, shock) => 1.2 * Math.tanh(1.5 * z) + 0.2 * action - 0.1 + 0.55 * shock,
    behaviour: ({ z }) => treating(logistic(-0.7 * z)),
    policy: always(1),
    baseline: 0,
    reward: ({ z }, action) => +(z > 0) - 0.1 * action,
    noise: 0.6,
    record: ({ z }, noise) => [z, noise()],
    grid: [-3.6, 3.6, 0.1],
  },
  {
    // The action does nothing. The sick drop out, and treatment is a habit.
    name: 'Relapse',
    episodes: 600,
    steps: 20,
    gamma: { fresh: 1.5, lasting: 1.25 },
    start: (shock) => 0.8 * shock - 0.5,
    move: ({ z }, _, shock) => 0.9 * z + 0.45 * shock,
    behaviour: ({ z, previousAction }) => treating(logistic(0.8 * z - 0.7 + 1.5 * previousAction)),
    policy: always(1),
    baseline: 0,
    reward: () => 0,
    noise: 0,
    hazard: ({ z }) => logistic(0.7 * z - 3.5),
    dropOut: ({ z }) => logistic(0.5 * z - 3.5),
    record: ({ z }) => [z],
    grid: [-4.5, 4.5, 0.1],
    uses: ['previousAction'],
  },
  {
    // Few long episodes, in which a change of action has a cost that only the history shows.
    name: 'Switching',
    episodes: 20,
    steps: 300,
    horizon: 30,
    gamma: { fresh: 1.5, lasting: 1.15 },
    start: (shock) => shock,
    move: ({ z }, action, shock) => 0.6 * z - 0.3 * action + 0.15 + 0.7 * shock,
    behaviour: ({ z, previousAction }) => treating(logistic(0.6 * z + previousAction - 0.5)),
    policy: { threshold: 0, below: [[0, 1]], above: [[1, 1]] },
    reward: ({ z, previousAction }, action) => Math.sin(z) * (action - 0.5) - 0.4 * +(action !== previousAction),
    noise: 0.7,
    record: ({ z }, noise) => [z, noise()],
    grid: [-4.2, 4.2, 0.1],
    uses: ['previousAction'],
  },
  {
    // The action does nothing. A lasting trait and a state that swings from side to side interact, under a discount.
    name: 'Pendulum',
    episodes: 120,
    steps: 40,
    discount: 0.95,
    gamma: { fresh: 1.5, lasting: 1.2 },
    start: (shock) => shock,
    move: ({ z }, _, shock) => -0.6 * z + 0.8 * shock,
    behaviour: ({ z, trait }) => treating(logistic(0.6 * z * Math.tanh(trait) + 0.3 * z)),
    policy: { threshold: 0, below: [[0, 1]], above: [[1, 1]] },
    reward: ({ z, trait }) => 0.5 * z * Math.tanh(trait) + 0.1 * trait,
    noise: 1,
    record: ({ z, trait }, noise) => [z, trait, noise()],
    grid: [-4.2, 4.2, 0.3],
    uses: ['trait'],
  },
  {
    // Pressure creeps up as a random walk, more slowly under treatment, and costs more the higher it is.
    name: 'Creeping',
    episodes: 200,
    steps: 25,
    gamma: { fresh: 2, lasting: 1.3 },
    start: (shock) => 0.3 * shock,
    move: ({ z }, action, shock) => z + 0.12 - 0.05 * action + 0.25 * shock,
    behaviour: ({ z }) => treating(logistic(0.5 * z - 0.8)),
    policy: always(1),
    baseline: 0,
    reward: ({ z }, action) => -0.3 * z - 0.1 * Math.hypot(1, z) - 0.1 * action,
    noise: 0.9,
    record: ({ z }, noise) => [z, noise()],
    grid: [-5, 9, 0.1],
  },
];
