import { simulateEpisodes } from '../src/environments/simulate.js';
import { resampleCounts } from '../src/inference/resample.js';
import { episodeCount } from '../src/model/episodes.js';
import { randomStream } from '../src/model/random.js';
import { type IndexedLog, indexLog, tabulate } from '../src/model/tabulate.js';
import { confoundedBenchmarks } from './kernels.js';
import { sideBySide, targetRow } from './measure.js';

/** About a million rows of ope-gridworld. */
const EPISODES = 125_000;

export async function* dataTargets(): AsyncGenerator<string[]> {
  const gridworld = confoundedBenchmarks()[3];
  const random = randomStream(['bench']);
  const log = indexLog(simulateEpisodes(gridworld, { episodes: EPISODES, random }), 'pooled');
  const counts = resampleCounts(log.episodes, random);
  const table = (): unknown => tabulate(log, resampleCounts(log.episodes, random));
  yield targetRow(
    'A bootstrap table of a million rows, against one weighted pass',
    await sideBySide(table, () => weightedPass(log, counts)),
    3,
  );
}

function weightedPass({ episodes, patterns, patternOfRow }: IndexedLog, counts: Int32Array): Float64Array {
  const { episodeStart } = episodes;
  const weight = new Float64Array(patterns.next.length);
  for (let episode = 0, total = episodeCount(episodes); episode < total; episode++) {
    for (let row = episodeStart[episode], end = episodeStart[episode + 1]; row < end; row++)
      weight[patternOfRow[row]] += counts[episode];
  }
  return weight;
}
