import test from 'ava';

import { nkybBound } from '../../src/methods/nkyb/nkyb.js';
import { resampleCounts, unitCount } from '../../src/inference/resample.js';
import { episodeCount } from '../../src/model/episodes.js';
import { mergeIdentical, unmerged, unmergedCounts } from '../../src/model/merge.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { benchmark, near, simulated } from '../support/models.js';

const log = indexLog(simulated('ope-graph', 10_000), 'per-step');
const merged = mergeIdentical(log);

test('merging identical episodes changes no estimate', (t) => {
  t.true(episodeCount(merged.episodes) <= 128);
  t.is(unitCount(merged.episodes), 10_000);
  t.deepEqual(tabulate(merged), tabulate(log));
  const { policy, environment } = benchmark('ope-graph');
  near(t, ...[merged, log].map(({ episodes }) => nkybBound(episodes, policy, environment, 3, 'lower')));
});

test('resamples of merged episodes have the multinomial mean and variance', (t) => {
  const random = randomStream(['merged']);
  const draws = Array.from({ length: 2000 }, () => resampleCounts(merged.episodes, random));
  t.true(draws.every((counts) => counts.reduce((sum, count) => sum + count) === 10_000));
  merged.episodes.copies.forEach((copies, kind) => {
    const variance = copies * (1 - copies / 10_000);
    near(t, draws.reduce((sum, counts) => sum + counts[kind], 0) / 2000, copies, 4 * Math.sqrt(variance / 2000));
    near(t, draws.reduce((sum, counts) => sum + (counts[kind] - copies) ** 2, 0) / 2000 / variance, 1, 0.16);
  });
});

test('a log of clusters, or of mostly different episodes, is left alone', (t) => {
  const clustered = indexLog({ ...log.episodes, cluster: new Int32Array(10_000) }, 'pooled');
  const varied = indexLog(simulated('ope-mc', 500), 'pooled');
  for (const whole of [clustered, varied]) t.is(mergeIdentical(whole), whole);
});

test("unmerging gives a log of the original size, and counts that give the resample's model", (t) => {
  const whole = indexLog(unmerged(merged.episodes), 'per-step');
  const counts = resampleCounts(merged.episodes, randomStream(['unmerged']));
  t.is(episodeCount(whole.episodes), 10_000);
  t.deepEqual(tabulate(whole), tabulate(log));
  t.deepEqual(tabulate(whole, unmergedCounts(merged.episodes, counts)), tabulate(merged, counts));
});
