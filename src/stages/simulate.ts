import type { OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { workIn } from '../engine/task.js';
import { InputError } from '../model/errors.js';
import { DEFAULT_SEED } from '../model/random.js';
import type { Confounded } from './environment.js';
import { grid } from './grid.js';
import type { SimulatedDataset } from './dataset.js';
import type { Simulation } from './work/simulated.js';

const simulated = workIn('stages/work/simulated.js', () => import('./work/simulated.js'), {
  stage: 'simulate',
});

type OneOrMore<T> = T | readonly T[];

/** A size of `Infinity` gives the model that infinite data would. */
export type SampleSize =
  | { readonly episodes: OneOrMore<number>; readonly steps?: undefined }
  /** As many episodes as fit in this many steps, at each environment's horizon. */
  | { readonly steps: OneOrMore<number>; readonly episodes?: undefined };

export type SimulateOptions = SampleSize & {
  /** Independent data sets of each finite size. By default 1. */
  readonly datasets?: number;
  /** The hidden factor lasts the episode. If this is given, rows have a `persistent` column. */
  readonly persistent?: OneOrMore<boolean>;
  readonly seed?: number | string;
};

/**
 * Stage 3: logs drawn from each environment under its logged policy. Every setting gets its first data set before any
 * gets a second, so that partial results soon cover the whole sweep and the pace so far predicts the time left.
 */
export function simulate(options: SimulateOptions): OperatorFunction<Confounded, SimulatedDataset> {
  const { datasets = 1, seed: root = DEFAULT_SEED } = options;
  const sizes = [options.episodes ?? options.steps].flat();
  if (!sizes.every((size) => size === Infinity || isCount(size)) || !isCount(datasets)) {
    throw new InputError('Sample sizes and the number of data sets must be whole numbers from 1.');
  }

  function* datasetsOf({ environment, facts }: Confounded, dataset: number): Generator<SimulatedDataset> {
    const { env, horizon } = facts;
    const counts = new Set(sizes.map((size) => (options.steps ? episodesIn(size, horizon) : size)));
    for (const { persistent, episodes } of grid({ persistent: options.persistent, episodes: [...counts] })) {
      const hasEpisodes = episodes < Infinity;
      if (!hasEpisodes && dataset > 1) continue;
      const seed = hasEpisodes ? [root, env.normalize(), episodes, dataset] : [];
      const params: Simulation = { episodes, persistent: persistent === true, seed };
      const labels = { env, ...(persistent !== undefined && { persistent: params.persistent }), episodes, dataset };
      const data = simulated(params, environment);
      yield { labels, data, seed, units: episodes, facts };
    }
  }

  function* laterDatasets(environments: readonly Confounded[]): Generator<SimulatedDataset> {
    for (let dataset = 2; dataset <= datasets; dataset++) {
      for (const environment of environments) yield* datasetsOf(environment, dataset);
    }
  }

  return rx.connect((environments) =>
    rx.merge(
      environments.pipe(rx.mergeMap((environment) => datasetsOf(environment, 1))),
      environments.pipe(rx.toArray(), rx.mergeMap(laterDatasets)),
    ),
  );
}

export function episodesIn(steps: number, horizon: number): number {
  return Math.max(1, Math.floor(steps / horizon));
}

function isCount(value: number): boolean {
  return Number.isInteger(value) && value >= 1;
}
