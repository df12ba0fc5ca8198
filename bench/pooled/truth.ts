// A long world's infinite-data bounds, by the recursion on laws over a fine grid of z. It shares no code with the method.
import { mean, range } from 'd3-array';

import { distributions } from '../../src/model/distributions.js';
import type { Range } from '../../src/model/objective.js';
import { AS_LOGGED } from '../../src/model/policy.js';
import type { LongWorld, Situation } from './world.js';

export interface Strength {
  readonly gamma: number;
  readonly isFresh?: boolean;
  readonly confoundedSteps?: number;
}

/** Equally likely values of a standard normal, scaled to its variance. */
function normalPoints(count: number): number[] {
  const points = range(count).map((at) => distributions.normal.inv((at + 0.5) / count, 0, 1));
  const deviation = Math.sqrt(mean(points, (point) => point * point)!);
  return points.map((point) => point / deviation);
}

const SHOCKS = normalPoints(2000);
const TRAITS = normalPoints(15);

export function exactBounds(world: LongWorld, strength: Strength): Range {
  const traits = world.uses?.includes('trait') ? TRAITS : [0];
  const [lower, upper] = [1, -1].map(
    (sign) => sign * mean(traits, (trait) => lowerBound(world, strength, sign, trait))!,
  );
  return { lower, upper };
}

/** The masses at consecutive multiples of a gap, from `first`. */
interface Law {
  readonly first: number;
  readonly mass: Float64Array;
}

type Part = readonly [law: Law, probability: number, shift?: number];

function mixture(parts: readonly Part[]): Law {
  const first = Math.min(...parts.map(([law, , shift = 0]) => law.first + shift));
  const mass = new Float64Array(
    Math.max(...parts.map(([law, , shift = 0]) => law.first + shift + law.mass.length)) - first,
  );
  for (const [law, probability, shift = 0] of parts) {
    const [own, offset] = [law.mass, law.first + shift - first];
    for (let node = 0; node < own.length; node++) mass[offset + node] += probability * own[node];
  }
  const from = mass.findIndex((own) => own > 1e-13);
  return { first: first + from, mass: mass.subarray(from, mass.findLastIndex((own) => own > 1e-13) + 1) };
}

/** A normal law or, if that is too narrow for the nodes, its mean split between two of them. */
function normalLaw(centre: number, deviation: number): Law {
  if (deviation < 0.7)
    return {
      first: Math.floor(centre),
      mass: Float64Array.of(1 - (centre - Math.floor(centre)), centre - Math.floor(centre)),
    };
  const first = Math.floor(centre - 6 * deviation);
  const heights = new Float64Array(Math.ceil(12 * deviation) + 2).map((_, at) =>
    Math.exp(-(((first + at - centre) / deviation) ** 2) / 2),
  );
  const total = heights.reduce((sum, height) => sum + height);
  return { first, mass: heights.map((height) => height / total) };
}

/** The law of a multiple, with each mass split between two nodes. */
function scaled({ first, mass }: Law, factor: number): Law {
  const least = Math.floor(factor * first);
  const result = new Float64Array(mass.length + 2);
  mass.forEach((own, node) => {
    const place = factor * (first + node) - least;
    result[Math.floor(place)] += own * (1 - (place % 1));
    result[Math.floor(place) + 1] += own * (place % 1);
  });
  return { first: least, mass: result };
}

const meanOf = ({ first, mass }: Law): number => mass.reduce((sum, own, at) => sum + own * at, first);

function lowerBound(world: LongWorld, strength: Strength, sign: number, trait: number): number {
  const { gamma, isFresh, confoundedSteps = Infinity } = strength;
  const { horizon = world.steps, discount = 1, delta = Infinity, grid, policy, uses = [] } = world;
  const a = 1 - (1 - 1 / gamma) * (1 - 1 / delta);
  const b = gamma === 1 ? 1 : 1 + (gamma - 1) * Math.min((delta - 1) / gamma, 1 - 1 / delta);
  const tilted = ({ first, mass }: Law): Law => {
    const kappa = (m: number): number => Math.min(b * m, 1 - a * (1 - m));
    let m = 0;
    return { first, mass: mass.map((own) => -kappa(m) + kappa((m += own))) };
  };
  // Without noise, returns count events.
  const gap = world.noise > 0 ? world.noise / (isFresh ? 5 : discount < 1 ? 3 : 1) : isFresh ? 0.001 : 1;
  const isCollapsed = isFresh || gamma === 1;
  const states = range(grid[0] + grid[2] / 2, grid[1], grid[2]);
  const lawOfZ = (draw: (shock: number) => number): [state: number, probability: number][] => {
    const counts = new Map<number, number>();
    for (const shock of SHOCKS) {
      const state = Math.max(0, Math.min(states.length - 1, Math.floor((draw(shock) - grid[0]) / grid[2])));
      counts.set(state, (counts.get(state) ?? 0) + 1 / SHOCKS.length);
    }
    return [...counts];
  };
  const at = (z: number, previousAction: number, step: number): Situation => ({ z, trait, previousAction, step });
  const actions = [...world.behaviour(at(0, 0, 0)).keys()];
  const moves = states.map((z) => actions.map((action) => lawOfZ((shock) => world.move(at(z, 0, 0), action, shock))));
  const memories = uses.includes('previousAction') ? actions : [0];

  // By previous action and state, in gaps.
  const unit = 1 / gap;
  let later = memories.map(() => states.map(() => normalLaw(0, 0)));
  for (
    let step = (horizon < Infinity ? horizon : Math.ceil(Math.log(1e-4) / Math.log(discount))) - 1;
    step >= 0;
    step--
  ) {
    if (discount < 1) later = later.map((laws) => laws.map((law) => scaled(law, discount)));
    later = memories.map((previous) =>
      states.map((z, state) => {
        const now = at(z, previous, step);
        const outcome = (action: number): Law => {
          const after = later[memories.length > 1 ? action : 0];
          const hazard = world.hazard?.(now, action) ?? 0;
          const goesOn = moves[state][action].map(([to, share]): Part => [after[to], share * (1 - hazard)]);
          const rest = mixture(hazard > 0 ? [...goesOn, [normalLaw(sign * unit, 0), hazard]] : goesOn);
          const deviation = world.noise * (world.spread?.(now, action) ?? 1);
          const reward = normalLaw(sign * unit * world.reward(now, action), unit * deviation);
          return mixture(Array.from(reward.mass, (share, node): Part => [rest, share, reward.first + node]));
        };
        const propensity = world.behaviour(now);
        const law = mixture(
          (z < policy.threshold ? policy.below : policy.above).flatMap(([action, share]): Part[] => {
            if (action === AS_LOGGED) return actions.map((own) => [outcome(own), share * propensity[own]]);
            const m = outcome(action);
            return [
              [m, share * propensity[action]],
              [step < confoundedSteps ? tilted(m) : m, share * (1 - propensity[action])],
            ];
          }),
        );
        return isCollapsed ? normalLaw(meanOf(law), 0) : law;
      }),
    );
  }
  return (
    gap *
    lawOfZ((shock) => world.start(shock)).reduce((sum, [state, share]) => sum + share * meanOf(later[0][state]), 0)
  );
}
