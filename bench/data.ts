import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import Papa from 'papaparse';

import { openFile } from '../src/commands/open-file.js';
import { simulateEpisodes } from '../src/environments/simulate.js';
import { resampleCounts } from '../src/inference/resample.js';
import { readLog } from '../src/input/log.js';
import { episodeCount } from '../src/model/episodes.js';
import { randomStream } from '../src/model/random.js';
import { type IndexedLog, indexLog, tabulate } from '../src/model/tabulate.js';
import { simulateLog } from '../src/commands/simulate/simulate.js';
import { confoundedBenchmarks } from './kernels.js';
import { sideBySide, targetRow } from './measure.js';

/** About a million rows of ope-gridworld. */
const EPISODES = 125_000;

export async function* dataTargets(folder: string): AsyncGenerator<string[]> {
  const file = join(folder, 'gridworld.csv');
  await writeFile(file, simulateLog({ name: 'ope-gridworld' }, { episodes: EPISODES }));
  const parse = (): Promise<unknown> =>
    new Promise((complete) => Papa.parse(createReadStream(file, 'utf8'), { chunk: () => {}, complete }));
  yield targetRow(
    'Reading a million rows of CSV, against a bare papaparse pass',
    await sideBySide(() => readLog(openFile(file)), parse, 5),
    1.3,
  );

  const gridworld = confoundedBenchmarks()[3];
  const random = randomStream(['bench']);
  const simulate = (): ReturnType<typeof simulateEpisodes> =>
    simulateEpisodes(gridworld, { episodes: EPISODES, random });
  const log = indexLog(simulate(), 'pooled');
  // The simulator draws once for each row and once for each start.
  const draws = (): number => {
    let sum = 0;
    for (let left = log.episodes.state.length + EPISODES; left > 0; left--) sum += random.double();
    return sum;
  };
  yield targetRow('Simulating a million rows, against their random draws', await sideBySide(simulate, draws), 2.5);

  const counts = resampleCounts(log.episodes, random);
  const table = (): unknown => tabulate(log, resampleCounts(log.episodes, random));
  yield targetRow(
    'A bootstrap table of them, against one weighted pass',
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
