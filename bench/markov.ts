import { markovTest } from '../src/inference/markov/markov.js';
import { simulateEpisodes } from '../src/environments/simulate.js';
import { randomStream } from '../src/model/random.js';
import { indexLog } from '../src/model/tabulate.js';
import { confoundedBenchmarks } from './kernels.js';

const SIZES = [100, 1000, 10_000];
const LOGS = 400;

export const MARKOV_COLUMNS = [
  'Environment',
  ...['Fresh', 'Lasting'].flatMap((kind) => SIZES.map((size) => `${kind}, ${size.toLocaleString('en')}`)),
];

/** False alarms with a fresh hidden factor, and power with a lasting one, by number of episodes. */
export function* markovRates(): Generator<string[]> {
  for (const environment of confoundedBenchmarks()) {
    const rate = (persistent: boolean, episodes: number): string => {
      const random = randomStream(['markov', environment.name, episodes]);
      let failures = 0;
      for (let run = 0; run < LOGS; run++) {
        const log = indexLog(simulateEpisodes(environment, { episodes, persistent, random }), 'pooled');
        if (markovTest(log)?.status === 'failed') failures++;
      }
      return `${Number(((100 * failures) / LOGS).toFixed(1))}%`;
    };
    yield [environment.name, ...[false, true].flatMap((persistent) => SIZES.map((size) => rate(persistent, size)))];
  }
}
