// How often the regression's intervals hold the infinite-data bounds, and how near its bounds come to them.
import { deviation, mean } from 'd3-array';

import { limitOf } from '../src/inference/interval.js';
import { samplingLaw } from '../src/inference/sampling-law.js';
import { estimateFrom } from '../src/inference/estimate.js';
import { regression } from '../src/methods/regression/method.js';
import { sampleOf } from '../src/methods/sample.js';
import type { Range } from '../src/model/objective.js';
import { type Asked, trueBounds } from './regression-truth.js';
import { HELD_OUT_WORLDS, simulateWorld, type World, WORLDS } from './regression-worlds.js';

const COVERAGE = { episodes: 1000, logs: 40 };
const HELD_OUT_COVERAGE = { episodes: 1000, logs: 100 };
const ACCURACY = { episodes: 5000, logs: 3 };

export const REGRESSION_COLUMNS = [
  'World',
  'Γ',
  ...['Γ = 1', 'fresh', 'lasting'].map((kind) => `Covered, ${kind}`),
  'Width over ideal, fresh',
  'Width over ideal, lasting',
  'Width at 5,000, fresh',
  'Width at 5,000, lasting',
  'Furthest bound',
];

export interface Estimated extends Range {
  readonly interval: Range;
}

/** The bounds and their 95% interval on one simulated log, for each question. */
export async function estimates(
  world: World,
  count: number,
  seed: number,
  asked: readonly Asked[],
): Promise<Estimated[]> {
  const { episodes, policy } = simulateWorld(world, count, ['study', count, seed]);
  const fitted = await regression.fit(sampleOf({ episodes, time: 'per-step' }, [seed]));
  const objective = { horizon: world.horizon, discount: 1 };
  const results: Estimated[] = [];
  for (const { gamma, delta = Infinity, isFresh } of asked) {
    const method = isFresh ? regression.fresh! : regression;
    const [lower, upper] = await Promise.all(
      (['lower', 'upper'] as const).map(async (side) => {
        const query = { policy, objective, gamma, delta, side };
        const bound = await method.scores!(fitted, query);
        const uncertain = {
          value: bound.value,
          law: samplingLaw(estimateFrom(bound, side, episodes), episodes, query),
          replicates: [],
          units: count,
        };
        return { value: bound.value, limit: limitOf(side, uncertain, 0.95)! };
      }),
    );
    results.push({ lower: lower.value, upper: upper.value, interval: { lower: lower.limit, upper: upper.limit } });
  }
  return results;
}

const width = ({ lower, upper }: Range): number => upper - lower;

export async function* regressionStudy(pattern: RegExp): AsyncGenerator<string[]> {
  for (const world of [...HELD_OUT_WORLDS, ...WORLDS].filter(({ name }) => pattern.test(name))) {
    const coverage = HELD_OUT_WORLDS.includes(world) ? HELD_OUT_COVERAGE : COVERAGE;
    const asked = [{ gamma: 1 }, { gamma: world.gamma, isFresh: true }, { gamma: world.gamma }];
    const truths = asked.map((question) => trueBounds(world, question));
    const study = async ({ episodes, logs }: typeof COVERAGE): Promise<Estimated[][]> => {
      const byLog: Estimated[][] = [];
      for (let seed = 0; seed < logs; seed++) byLog.push(await estimates(world, episodes, seed, asked));
      return asked.map((_, index) => byLog.map((results) => results[index]));
    };
    const [small, large] = [await study(coverage), await study(ACCURACY)];
    const covered = truths.map(
      ({ lower, upper }, index) =>
        small[index].filter(({ interval }) => interval.lower <= lower && upper <= interval.upper).length,
    );
    // The ideal interval knows the standard deviation of each bound, and has no bias.
    const overIdeal = [1, 2].map((index) => {
      const deviations = deviation(small[index], (own) => own.lower)! + deviation(small[index], (own) => own.upper)!;
      return mean(small[index], ({ interval }) => width(interval))! / (width(truths[index]) + 1.96 * deviations);
    });
    const misses = [1, 2].flatMap((index) =>
      (['lower', 'upper'] as const).map(
        (side) => Math.abs(mean(large[index], (own) => own[side])! - truths[index][side]) / width(truths[index]),
      ),
    );
    yield [
      world.name,
      String(world.gamma),
      ...covered.map((count) => `${count} of ${coverage.logs}`),
      ...overIdeal.map((ratio) => ratio.toFixed(2)),
      ...[1, 2].map((index) => (mean(large[index], width)! / width(truths[index])).toFixed(2)),
      `${(100 * Math.max(...misses)).toFixed(0)}%`,
    ];
  }
}
