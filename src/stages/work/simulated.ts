import type { ConfoundedEnvironment } from '../../environments/mdp.js';
import { populationModel } from '../../environments/population.js';
import { simulateEpisodes } from '../../environments/simulate.js';
import { mergeIdentical } from '../../model/merge.js';
import { currentPractice, stationaryPolicy } from '../../model/policy.js';
import { randomStream, type SeedPath } from '../../model/random.js';
import { indexLog } from '../../model/tabulate.js';
import type { DatasetContents } from '../dataset.js';

export interface Simulation {
  readonly episodes: number;
  readonly persistent: boolean;
  readonly seed: SeedPath;
}

export default function simulated(
  { episodes, persistent, seed }: Simulation,
  environment: ConfoundedEnvironment,
): DatasetContents {
  const { evaluation, horizon, discount } = environment;
  const infinite = episodes === Infinity;
  return {
    source: infinite
      ? populationModel(environment, { persistent })
      : mergeIdentical(
          indexLog(simulateEpisodes(environment, { episodes, persistent, random: randomStream(seed) }), 'pooled'),
        ),
    policies: [
      { name: 'evaluation', ...stationaryPolicy(evaluation) },
      { name: 'logged', ...currentPractice(evaluation.length) },
    ],
    objective: { horizon, discount },
    infinite,
  };
}
