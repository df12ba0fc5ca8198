// A world's infinite-data bounds, by the recursion on laws over a fine grid of states. It shares no code with the method.
import { AS_LOGGED } from '../src/model/policy.js';
import { REWARD_NOISE, STATE_NOISE, type World } from './regression-worlds.js';

/** Midpoints, so that the worlds' thresholds fall between them. */
const STATES = Array.from({ length: 100 }, (_, index) => (index - 49.5) / 10);

export interface Asked {
  readonly gamma: number;
  readonly delta?: number;
  readonly isFresh?: boolean;
}

export function trueBounds(world: World, asked: Asked): { lower: number; upper: number } {
  return { lower: lowerBound(world, asked, 1), upper: -lowerBound(world, asked, -1) };
}

function normalWeights(points: readonly number[], mean: number, deviation: number): number[] {
  const heights = points.map((point) => Math.exp(-(((point - mean) / deviation) ** 2) / 2));
  const total = heights.reduce((sum, height) => sum + height, 0);
  return heights.map((height) => height / total);
}

function lowerBound(world: World, { gamma, delta = Infinity, isFresh }: Asked, sign: number): number {
  const a = 1 - (1 - 1 / gamma) * (1 - 1 / delta);
  const b = gamma === 1 ? 1 : 1 + (gamma - 1) * Math.min((delta - 1) / gamma, 1 - 1 / delta);
  // A law is its masses at the multiples of `gap` from −reach to reach.
  const [gap, reach] = world.reward ? [world.horizon > 5 ? 0.1 : 0.05, 8 + 3 * world.horizon] : [0.005, 1];
  const size = Math.round((2 * reach) / gap) + 1;
  const meanOf = (law: Float64Array): number => law.reduce((sum, mass, node) => sum + mass * (node * gap - reach), 0);
  const add = (into: Float64Array, law: Float64Array, weight: number, shift = 0): Float64Array => {
    const end = weight > 1e-9 ? Math.min(size, size - shift) : 0;
    for (let node = Math.max(0, -shift); node < end; node++) into[node + shift] += weight * law[node];
    return into;
  };
  const pointAt = (value: number): Float64Array => {
    const position = Math.max(0, Math.min(size - 1, (value + reach) / gap));
    const node = Math.min(size - 2, Math.floor(position));
    const law = new Float64Array(size);
    law.set([node + 1 - position, position - node], node);
    return law;
  };
  const tilted = (law: Float64Array): Float64Array => {
    const kappa = (m: number): number => Math.min(b * m, 1 - a * (1 - m));
    let m = 0;
    return law.map((mass) => -kappa(m) + kappa((m += mass)));
  };
  const mixture = (laws: Float64Array[], weights: number[]): Float64Array =>
    laws.reduce<Float64Array>((into, law, index) => add(into, law, weights[index]), new Float64Array(size));
  const shifts = Array.from({ length: 401 }, (_, index) => index - 200);
  const actions = [...world.behaviour(0, 0).keys()];

  // By previous action and state.
  let later = actions.map(() => STATES.map(() => pointAt(world.reward ? 0 : sign)));
  for (let step = 0; step < world.horizon; step++) {
    const outcomes = STATES.map((z) =>
      actions.map((action) => {
        const rest = mixture(later[action], normalWeights(STATES, world.drift(z, action), STATE_NOISE));
        if (world.hazard) return mixture([pointAt(0), rest], [world.hazard(z, action), 1 - world.hazard(z, action)]);
        const weights = normalWeights(shifts, (sign * world.reward!(z, action)) / gap, REWARD_NOISE / gap);
        return shifts.reduce<Float64Array>(
          (into, shift, index) => add(into, rest, weights[index], shift),
          new Float64Array(size),
        );
      }),
    );
    // Only a survival world has choices with no data.
    const worst = pointAt(Math.min(0, sign));
    later = actions.map((previous) =>
      STATES.map((z, state) => {
        const chances = world.behaviour(z, previous);
        const law = new Float64Array(size);
        for (const [action, share] of world.policy[+(z >= 0)]) {
          const [m, chance] = [outcomes[state][action], chances[action]];
          if (action === AS_LOGGED) add(law, mixture(outcomes[state], chances), share);
          else add(law, chance === 0 ? worst : mixture([m, tilted(m)], [chance, 1 - chance]), share);
        }
        return isFresh ? pointAt(meanOf(law)) : law;
      }),
    );
  }
  return meanOf(mixture(later[0], normalWeights(STATES, 0, 1)));
}
