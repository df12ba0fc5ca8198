// The study's settings. The families and their sizes are fixed, and a seed draws everything else.
import { range } from 'd3-array';

import { jointLaw } from '../../src/environments/population.js';
import { benchmarks, makeEnvironment } from '../../src/environments/spec.js';
import { normalised, tabulated } from '../../src/environments/mdp.js';
import { confoundEnvironment } from '../../src/environments/transformations.js';
import { distributions } from '../../src/model/distributions.js';
import { END } from '../../src/model/episodes.js';
import { type Random, randomStream } from '../../src/model/random.js';
import type { Move, World } from './world.js';

export interface Setting {
  readonly family: string;
  readonly episodes: number;
  readonly world: World;
}

interface Size {
  readonly states?: number;
  readonly actions?: number;
  readonly horizon?: number;
}

type Outcome = Omit<Move, 'action'>;

const between = (random: Random, least: number, most: number): number => least + (most - least) * random.double();
const shares = (random: Random, size: number, floor: number): number[] =>
  normalised(tabulated(size, () => floor + random.double()));

/** A normal law as so many equally likely values. */
const normalValues = (count: number): number[] =>
  range(count).map((rank) => distributions.normal.inv((rank + 0.5) / count, 0, 1));

/** Half of the worlds have a policy that picks one action in each state, and half one that mixes them all. */
function worldOf(random: Random, { states = 1, actions = 2, horizon = 1 }: Size, outcomes: () => Outcome[]): World {
  const isMixed = random.double() < 0.5;
  const pick = (picked: number): number[] => tabulated(actions, (action) => Number(action === picked));
  return {
    objective: { horizon, discount: horizon > 1 && random.double() < 0.5 ? 0.9 : 1 },
    start: shares(random, states, 0.5),
    policy: tabulated(states, () =>
      isMixed ? shares(random, actions, 0) : pick(Math.floor(actions * random.double())),
    ),
    moves: tabulated(states, () =>
      shares(random, actions, 0.3).flatMap((propensity, action) =>
        outcomes().map((outcome) => ({ ...outcome, action, chance: propensity * outcome.chance })),
      ),
    ),
  };
}

const anyState = (random: Random, { states = 1, horizon = 1 }: Size): number =>
  horizon === 1 ? END : Math.floor(states * random.double());

/** Each pair has a few outcomes. In half of the worlds some of them end the episode. */
function randomMdp(random: Random, size: Size): World {
  const ending = random.double() < 0.5 ? 0.1 : 0;
  const least = between(random, -1, 0);
  return worldOf(random, size, () =>
    shares(random, Math.floor(between(random, 2, 7)), 0.1).map((chance) => ({
      chance,
      next: random.double() < ending ? END : anyState(random, size),
      reward: least + Math.round(10 * random.double()) / 10,
    })),
  );
}

/** An event that pays 1 and ends the episode, with about this chance at each step. */
function events(random: Random, size: Size, risk: number): World {
  return worldOf(random, size, () => {
    const chance = risk * between(random, 0.4, 1.6);
    const others = shares(random, 2, 0.2).map((share) => ({
      chance: share * (1 - chance),
      next: anyState(random, size),
      reward: 0,
    }));
    return [{ chance, next: END, reward: 1 }, ...others];
  });
}

/** Log-normal costs, which in half of the worlds are often 0. */
function costs(random: Random, size: Size): World {
  const [spread, free] = [between(random, 0.7, 1.2), random.double() < 0.5 ? 0.4 : 0];
  const values = normalValues(2000);
  return worldOf(random, size, () => {
    const [centre, nexts] = [between(random, -0.4, 0.4), [anyState(random, size), anyState(random, size)]];
    const paid = values.map((z, rank) => ({
      chance: (1 - free) / values.length,
      next: nexts[rank % 2],
      reward: -Math.exp(centre + spread * z),
    }));
    return free > 0 ? [...paid, { chance: free, next: nexts[0], reward: 0 }] : paid;
  });
}

/** Kinds of episode that differ both in their rewards and in how much the actions differ. */
function withKinds(random: Random, size: Size, count: number, strength = 1): World {
  const [level, effect] = [strength * between(random, 0.05, 0.25), strength * between(random, 0.05, 0.25)];
  const values = normalValues(count);
  const kinds = values.flatMap((z) => values.map((other) => [level * z, level * z + effect * other]));
  return { ...randomMdp(random, size), kinds };
}

const clustered = (random: Random, size: Size, count: number, strength?: number): World => ({
  ...withKinds(random, size, 15, strength),
  clusters: shares(random, count, 0.3),
});

const surveyed = (random: Random, size: Size): World => ({
  ...withKinds(random, size, 2),
  sampled: shares(random, 4, 0.15),
  dropout: 0.1,
});

/** One decision in each stratum leads to a state of its own, and the outcome comes a step later. */
function delayed(random: Random, strata: number): World {
  const first = worldOf(random, { states: strata, horizon: 2 }, () => [{ chance: 1, next: END, reward: 0 }]);
  const later = tabulated(2 * strata, () => between(random, 0.2, 0.8));
  return {
    objective: first.objective,
    start: [...first.start, ...later.map(() => 0)],
    policy: [...first.policy, ...later.map(() => [1, 0])],
    moves: [
      ...first.moves.map((own, state) => own.map((move) => ({ ...move, next: strata + 2 * state + move.action }))),
      ...later.map((chance) =>
        [1 - chance, chance].map((share, reward) => ({ action: 0, next: END, reward, chance: share })),
      ),
    ],
  };
}

function benchmark(spec: (typeof benchmarks)[number]): World {
  const environment = confoundEnvironment(makeEnvironment(spec));
  const { horizon, discount, start, evaluation } = environment;
  return { objective: { horizon, discount }, start, policy: evaluation, moves: jointLaw(environment) };
}

type Recipe = readonly [episodes: number, make: (random: Random) => World];

const FAMILIES: Record<string, readonly Recipe[]> = {
  ...Object.fromEntries(
    benchmarks.map((spec) => [
      spec.name,
      [100, 1000, 10_000].map((episodes): Recipe => [episodes, () => benchmark(spec)]),
    ]),
  ),
  'random MDP': [
    [100, 3, 2, 5],
    [1000, 3, 4, 10],
    [100, 10, 2, 8],
    [300, 10, 3, 4],
    [3000, 20, 5, 5],
    [300, 50, 2, 5],
    [1000, 50, 2, 10],
    [3000, 100, 4, 4],
    [2500, 250, 2, 5],
    [2000, 1000, 2, 4],
    [10_000, 1000, 2, 5],
  ].map(([episodes, states, actions, horizon]) => [
    episodes,
    (random) => randomMdp(random, { states, actions, horizon }),
  ]),
  'many actions': [
    [500, 1, 10, 1],
    [2000, 2, 25, 1],
    [1000, 1, 50, 1],
    [10_000, 3, 50, 2],
  ].map(([episodes, states, actions, horizon]) => [
    episodes,
    (random) => randomMdp(random, { states, actions, horizon }),
  ]),
  'common events': [
    [200, 1, 1],
    [1000, 5, 1],
    [1000, 8, 4],
  ].map(([episodes, states, horizon]) => [episodes, (random) => events(random, { states, horizon }, 0.3 / horizon)]),
  'rare events': [
    [300, 1, 2, 1, 0.015],
    [3000, 4, 2, 1, 0.005],
    [10_000, 1, 34, 1, 0.005],
    [500, 5, 2, 10, 0.004],
    [2000, 100, 2, 3, 0.02],
  ].map(([episodes, states, actions, horizon, risk]) => [
    episodes,
    (random) => events(random, { states, actions, horizon }, risk),
  ]),
  'skewed costs': [
    [100, 1, 1],
    [500, 1, 1],
    [3000, 4, 1],
    [300, 3, 3],
  ].map(([episodes, states, horizon]) => [episodes, (random) => costs(random, { states, horizon })]),
  'few clusters': [
    [500, 1, 1, 5],
    [1000, 3, 1, 10],
    [400, 4, 3, 8],
    [1000, 3, 2, 30],
  ].map(([episodes, states, horizon, count]) => [episodes, (random) => clustered(random, { states, horizon }, count)]),
  'unlike clusters': [
    [300, 2, 1, 4],
    [600, 1, 1, 6],
    [500, 2, 2, 7],
    [800, 2, 1, 12],
    [1000, 4, 2, 20],
  ].map(([episodes, states, horizon, count]) => [
    episodes,
    (random) => clustered(random, { states, horizon }, count, 4),
  ]),
  'delayed outcome': [
    [400, 2],
    [3000, 60],
  ].map(([episodes, strata]) => [episodes, (random) => delayed(random, strata)]),
  'weights and dropout': [
    [300, 3, 3],
    [2000, 10, 4],
  ].map(([episodes, states, horizon]) => [episodes, (random) => surveyed(random, { states, horizon })]),
};

export function* settings(seed: string, families = /./): Generator<Setting> {
  for (const [family, recipes] of Object.entries(FAMILIES)) {
    if (!families.test(family)) continue;
    for (const [index, [episodes, make]] of recipes.entries()) {
      yield { family, episodes, world: make(randomStream([seed, family, index])) };
    }
  }
}
