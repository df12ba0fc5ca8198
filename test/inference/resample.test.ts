import test from 'ava';

import { resampleCounts } from '../../src/inference/resample.js';
import { randomStream } from '../../src/model/random.js';
import { near, simulated } from '../support/models.js';

test('a resample draws as many episodes as there are, each equally often', (t) => {
  const [log, random, rounds] = [simulated('toy', 7), randomStream(['resample']), 20_000];
  const draws = Array.from({ length: rounds }, () => resampleCounts(log, random));
  t.true(draws.every((counts) => counts.reduce((sum, count) => sum + count) === 7));
  for (let episode = 0; episode < 7; episode++) {
    near(t, draws.reduce((sum, counts) => sum + counts[episode], 0) / rounds, 1, 0.03);
    near(t, draws.filter((counts) => counts[episode] === 0).length / rounds, (6 / 7) ** 7, 0.015);
  }
});

test('clusters are drawn whole', (t) => {
  const log = { ...simulated('toy', 5), cluster: Int32Array.of(0, 1, 0, 2, 1) };
  for (let seed = 0; seed < 20; seed++) {
    const [a, b, c, d, e] = resampleCounts(log, randomStream([seed]));
    t.deepEqual([c, e, a + b + d], [a, b, 3]);
  }
});
