import test from 'ava';

import { imaginedRows } from '../../src/methods/tables/backups/rare-outcomes.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { confidenceInterval, confidenceLimit } from '../../src/inference/interval.js';
import { resampleCounts } from '../../src/inference/resample.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, near, simulated } from '../support/models.js';

test('replicates centred on the estimate give the percentile interval', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 1);
  near(t, confidenceLimit('lower', 100, replicates), 5);
  near(t, confidenceLimit('upper', 100, replicates), 195);
});

test('replicates that lean inward push the limit outward', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 11);
  near(t, confidenceLimit('lower', 100, replicates), -5);
});

for (const name of ['ope-gridworld', 'ope-mc']) {
  test(`100 episodes of ${name}, which miss most rare outcomes, still cover its bounds at Γ = 10`, (t) => {
    const { model, policy, environment } = benchmark(name);
    const truth = bounds(model, policy, environment, { gamma: 10 });
    let covered = 0;
    for (let seed = 0; seed < 20; seed++) {
      const log = indexLog(simulated(name, 100, seed), 'pooled');
      const replicates = Array.from({ length: 100 }, (_, index) => {
        const resample = tabulate(log, resampleCounts(log.episodes, randomStream([seed, index])));
        const resampled = { imaginedRows: imaginedRows(resample, [seed, index]) };
        return bounds(resample, policy, { ...environment, resampled }, { gamma: 10 });
      });
      const { ciLower, ciUpper } = confidenceInterval(
        bounds(tabulate(log), policy, environment, { gamma: 10 }),
        replicates,
      );
      covered += Number(ciLower <= truth.lower && truth.upper <= ciUpper);
    }
    t.true(covered >= 19);
  });
}

test('five replicates still give the level asked for', (t) => {
  const random = randomStream(['few']);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random.double())) * Math.cos(2 * Math.PI * random.double());
  let misses = 0;
  for (let trial = 0; trial < 4000; trial++) {
    const estimate = normal();
    misses += Number(
      confidenceLimit(
        'lower',
        estimate,
        Array.from({ length: 5 }, () => estimate + normal()),
      ) > 0,
    );
  }
  near(t, misses / 4000, 0.025, 0.008);
});
