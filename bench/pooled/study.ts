// How often the pooled regression's intervals hold the infinite-data bounds, and how wide its bounds are beside them.
import { mean } from 'd3-array';

import { difference, estimateFrom } from '../../src/inference/estimate.js';
import { limitOf } from '../../src/inference/interval.js';
import { samplingLaw } from '../../src/inference/sampling-law.js';
import type { Method, Query } from '../../src/methods/method.js';
import { pooled } from '../../src/methods/pooled/method.js';
import { sampleOf } from '../../src/methods/sample.js';
import { opposite, type Range, type Side } from '../../src/model/objective.js';
import { AS_LOGGED } from '../../src/model/policy.js';
import { HELD_OUT_LONG_WORLDS } from './held-out-worlds.js';
import { exactBounds, type Strength } from './truth.js';
import { type LongWorld, simulateLong } from './world.js';
import { LONG_WORLDS } from './worlds.js';

/** The worlds that the method was developed on get half as many, to keep the study within a quarter of an hour. */
const LOGS = 40;

export interface Interval extends Range {
  readonly interval: Range;
}

/** The value and the gain with no hidden factor, and the value under each kind. */
export type Findings<Figure> = Record<'value' | 'gain' | 'fresh' | 'lasting', Figure>;

export function truthsOf(world: LongWorld): Findings<Range> {
  const choices = [[world.baseline ?? AS_LOGGED, 1] as const];
  const value = exactBounds(world, { gamma: 1 });
  const baseline = exactBounds({ ...world, policy: { threshold: 0, below: choices, above: choices } }, { gamma: 1 });
  return {
    value,
    gain: { lower: value.lower - baseline.upper, upper: value.upper - baseline.lower },
    fresh: exactBounds(world, { gamma: world.gamma.fresh, isFresh: true }),
    lasting: exactBounds(world, { gamma: world.gamma.lasting }),
  };
}

/** A function that gives bounds and their 95% interval on one simulated log. */
export async function fitWorld(
  world: LongWorld,
  seed: number,
): Promise<(strength: Strength, isGain?: boolean) => Promise<Interval>> {
  const { episodes, policy, baseline } = simulateLong(world, ['study', seed]);
  const fitted = await pooled.fit(sampleOf({ episodes, time: 'pooled' }, [seed]));
  const objective = { horizon: world.horizon ?? world.steps, discount: world.discount ?? 1 };
  return async ({ isFresh, ...strength }, isGain) => {
    const method: Method<typeof fitted> = isFresh ? pooled.fresh! : pooled;
    const endOf = async (side: Side): Promise<[bound: number, limit: number]> => {
      const query: Query = { policy, objective, ...strength, delta: world.delta ?? Infinity, side };
      const own = estimateFrom(await method.scores!(fitted, query), side, episodes);
      const rival = { ...query, policy: baseline, side: opposite(side) };
      const estimate = isGain
        ? difference(own, estimateFrom(await method.scores!(fitted, rival), rival.side, episodes))
        : own;
      const { value } = estimate;
      const law = samplingLaw(estimate, episodes, query);
      return [value, limitOf(side, { value, law, replicates: [], units: world.episodes }, 0.95)!];
    };
    const [[lower, ciLower], [upper, ciUpper]] = [await endOf('lower'), await endOf('upper')];
    return { lower, upper, interval: { lower: ciLower, upper: ciUpper } };
  };
}

export async function findingsOn(world: LongWorld, seed: number): Promise<Findings<Interval>> {
  const ask = await fitWorld(world, seed);
  return {
    value: await ask({ gamma: 1 }),
    gain: await ask({ gamma: 1 }, true),
    fresh: await ask({ gamma: world.gamma.fresh, isFresh: true }),
    lasting: await ask({ gamma: world.gamma.lasting }),
  };
}

const widthOf = ({ lower, upper }: Range): number => upper - lower;

export interface LongFigures {
  readonly world: string;
  readonly heldOut: boolean;
  readonly quantity: keyof Findings<Range>;
  readonly logs: number;
  readonly trueLower: number;
  readonly trueUpper: number;
  /** Means over the logs. */
  readonly lower: number;
  readonly upper: number;
  readonly intervalWidth: number;
  /** The share of logs whose 95% interval held both true bounds. */
  readonly coverage: number;
  /** The bounds' mean width over their true width, under a hidden factor. */
  readonly widthRatio?: number;
}

export async function measureLong(world: LongWorld, logs: number): Promise<LongFigures[]> {
  const truths = truthsOf(world);
  const all: Findings<Interval>[] = [];
  for (let seed = 0; seed < logs; seed++) all.push(await findingsOn(world, seed));
  return (['value', 'gain', 'fresh', 'lasting'] as const).map((quantity) => {
    const [truth, found] = [truths[quantity], all.map((own) => own[quantity])];
    return {
      world: world.name,
      heldOut: HELD_OUT_LONG_WORLDS.includes(world),
      quantity,
      logs,
      trueLower: truth.lower,
      trueUpper: truth.upper,
      lower: mean(found, ({ lower }) => lower)!,
      upper: mean(found, ({ upper }) => upper)!,
      intervalWidth: mean(found, ({ interval }) => widthOf(interval))!,
      coverage: mean(found, ({ interval }) => +(interval.lower <= truth.lower && truth.upper <= interval.upper))!,
      widthRatio: quantity in world.gamma ? mean(found, widthOf)! / widthOf(truth) : undefined,
    };
  });
}

export async function* pooledStudy(only: RegExp): AsyncGenerator<LongFigures> {
  for (const world of [...HELD_OUT_LONG_WORLDS, ...LONG_WORLDS])
    if (only.test(world.name)) yield* await measureLong(world, LONG_WORLDS.includes(world) ? LOGS / 2 : LOGS);
}
