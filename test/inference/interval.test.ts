import test from 'ava';
import { randomExponential, randomNormal } from 'd3-random';

import { limitOf, quantile } from '../../src/inference/interval.js';
import { unitCount } from '../../src/inference/resample.js';
import { needsReplicates, samplingLaw } from '../../src/inference/sampling-law.js';
import { difference, estimateFrom } from '../../src/inference/estimate.js';
import type { Method } from '../../src/methods/method.js';
import { sampleOf } from '../../src/methods/sample.js';
import { nkyb } from '../../src/methods/nkyb/method.js';
import { anyConfounder, robustMdp } from '../../src/methods/tables/methods.js';
import { END } from '../../src/model/episodes.js';
import { currentPractice, stationaryPolicy } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { episodesOf, near, ONE_STEP, simulated } from '../support/models.js';

const ASKED = { policy: stationaryPolicy([[1, 0]]), objective: ONE_STEP, gamma: 1, delta: Infinity };

/** Single decisions from [action, reward, copies]. */
const decisions = (kinds) => ({
  ...episodesOf(kinds.map(([action, reward]) => [[0, action, reward, END]])),
  actionCount: 2,
  copies: Int32Array.from(kinds, (kind) => kind[2] ?? 1),
});

async function limit(
  side,
  episodes,
  { method = anyConfounder as Method, level = 0.95, replicates = [], gamma = 1 } = {},
) {
  const query = { ...ASKED, side, gamma };
  const bound = await method.scores(sampleOf({ episodes, time: 'pooled' }), query);
  const law = samplingLaw(estimateFrom(bound, side, episodes), episodes, query);
  return limitOf(side, { value: bound.value, law, replicates, units: unitCount(episodes) }, level);
}

/** The chance of at most `events`, summed term by term. */
function binomialTail(events, rows, risk) {
  let [term, sum] = [rows * Math.log1p(-risk), 0];
  for (let k = 0; k <= events; k++) {
    sum += Math.exp(term);
    term += Math.log(((rows - k) / (k + 1)) * (risk / (1 - risk)));
  }
  return sum;
}

test("a proportion gets Clopper and Pearson's limits, whatever else the log holds", async (t) => {
  for (const [events, rows] of [
    [0, 150],
    [1, 2],
    [1, 10],
    [9, 10],
    [30, 100],
    [3, 5000],
    [2, 1e7],
    [4e4, 9e4],
    [3e5, 1e6],
  ]) {
    for (const others of [
      [],
      [
        [1, 1, 30],
        [1, 0, 700],
      ],
    ]) {
      for (const level of [0.8, 0.95, 0.999]) {
        const log = decisions([[0, 1, events], [0, 0, rows - events], ...others].filter((kind) => kind[2] > 0));
        const [lower, upper] = [await limit('lower', log, { level }), await limit('upper', log, { level })];
        const tail = (1 - level) / 2;
        near(t, binomialTail(events, rows, upper), tail, 1e-3 * tail, `${events} of ${rows}, above`);
        if (events === 0) t.is(lower, 0);
        else near(t, 1 - binomialTail(events - 1, rows, lower), tail, 1e-3 * tail, `${events} of ${rows}, below`);
      }
    }
  }
});

test('in one decision, the imagined row counts against a gain only as far as a real row would move it', async (t) => {
  const kinds = [
    [0, 0, 880],
    [0, -1, 20],
    [1, 0, 95],
    [1, -1, 5],
  ];
  const gainOf = async (episodes) => {
    const sample = sampleOf({ episodes, time: 'pooled' });
    const own = await anyConfounder.scores(sample, { ...ASKED, side: 'lower' });
    const practice = await anyConfounder.scores(sample, { ...ASKED, policy: currentPractice(1), side: 'upper' });
    return {
      value: own.value - practice.value,
      imagined: difference(estimateFrom(own, 'lower'), estimateFrom(practice, 'upper')).imagined,
    };
  };
  const { value, imagined } = await gainOf(decisions(kinds));
  const moves = [];
  for (const row of kinds) moves.push(value - (await gainOf(decisions([...kinds, row.slice(0, 2)]))).value);
  near(t, imagined, Math.max(...moves), 0.1 * imagined);
});

test('methods that resample get the same imagined row', async (t) => {
  const log = decisions([
    [0, 0, 150],
    [1, 1, 5],
    [1, 0, 200],
  ]);
  for (const method of [robustMdp, nkyb]) {
    t.is(await limit('upper', log, { method }), undefined);
    near(t, await limit('upper', log, { method, replicates: Array(200).fill(0) }), 1 - 0.025 ** (1 / 150), 1e-6);
  }
});

test('a skewed mean gets the quantile that drawing the weights gives', async (t) => {
  const random = randomStream(['skewed']);
  const weight = randomExponential.source(() => random.double())(1);
  const costs = Array.from({ length: 60 }, () => weight() ** 2);
  const log = decisions(costs.map((cost) => [0, cost]));
  for (const [side, worst, q] of [
    ['lower', Math.min(...costs), 0.025],
    ['upper', Math.max(...costs), 0.975],
  ] as const) {
    const draws = Float64Array.from({ length: 20_000 }, () => {
      let [sum, total] = [0, 0];
      for (const cost of [worst, ...costs]) {
        const drawn = weight();
        sum += drawn * cost;
        total += drawn;
      }
      return sum / total;
    }).sort();
    near(t, await limit(side, log), quantile(draws, q), 0.02 * (quantile(draws, 0.975) - quantile(draws, 0.025)));
  }
});

test("a few clusters get about Student's interval for their means", async (t) => {
  const means = [-2, -1, -1, 0, 0, 1, 1, 2];
  const kinds = means.flatMap((mean) => Array.from({ length: 500 }, (_, row) => [0, mean + (row % 2 ? 1 : -1)]));
  const log = { ...decisions(kinds), copies: undefined, cluster: Int32Array.from(kinds, (_, row) => row / 500) };
  const overStudent = (await limit('upper', log)) / (2.365 * Math.sqrt(12 / 7 / 8));
  t.true(overStudent >= 1 && overStudent < 1.05, String(overStudent));
  // Under eight may well have missed the worst kind, so they get more.
  const six = kinds.slice(1000);
  const fewer = { ...decisions(six), copies: undefined, cluster: log.cluster.subarray(0, six.length) };
  t.true((await limit('upper', fewer)) > 0.5 + 2.571 * Math.sqrt(1.1 / 6) + 0.1);
  t.is(await limit('upper', { ...log, cluster: log.cluster.map(() => 0) }), undefined);
});

test('a limit passes the logged rewards only where their extreme belongs to one cluster', async (t) => {
  const clustered = (rewards) => {
    const kinds = rewards.flat().flatMap((reward) => [
      [0, reward],
      [1, reward],
    ]);
    const cluster = Int32Array.from(rewards.flatMap((own, at) => own.flatMap(() => [at, at])));
    return { ...decisions(kinds), copies: undefined, cluster };
  };
  const ratings = clustered([
    [1, 2, 3],
    [1, 4, 5],
    [2, 3, 4],
  ]);
  t.is(await limit('lower', ratings, { gamma: 5 }), 1);
  t.true((await limit('upper', ratings, { gamma: 5 })) > 5);
  t.is(
    await limit(
      'upper',
      clustered([
        [0, 0, 0],
        [0, 1, 1],
        [0, 0, 0],
      ]),
      { gamma: 5 },
    ),
    1,
  );
});

test('replicates are ignored where scores serve, and are asked for only on a small log of several steps', async (t) => {
  const log = decisions([
    [0, 1, 5],
    [0, 0, 5],
  ]);
  t.is(await limit('upper', log, { replicates: [-9, 9] }), await limit('upper', log));
  const needs = (count) =>
    needsReplicates(
      samplingLaw(estimateFrom({ value: 0, scores: new Float64Array(count) }, 'lower'), simulated('toy', count), ASKED),
    );
  t.deepEqual([needs(6), needs(100)], [true, false]);
});

test('rewards at the limit of their size give the same interval, scaled', async (t) => {
  const at = (scale) => limit('upper', decisions([1, 2, 2.5, 7, 3].map((reward) => [0, reward * scale])));
  near(t, (await at(1e99)) / 1e99, await at(1));
});

const ofReplicates = (side, value, replicates) => limitOf(side, { value, replicates, units: Infinity }, 0.95);

test('replicates centred on the estimate give the percentile interval', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 1);
  near(t, ofReplicates('lower', 100, replicates), 5);
  near(t, ofReplicates('upper', 100, replicates), 195);
});

test('replicates that lean inward push the limit outward', (t) => {
  const replicates = Array.from({ length: 199 }, (_, index) => index + 11);
  near(t, ofReplicates('lower', 100, replicates), -5);
});

test('five replicates still give the level asked for', (t) => {
  const random = randomStream(['few']);
  const normal = randomNormal.source(() => random.double())();
  let misses = 0;
  for (let trial = 0; trial < 4000; trial++) {
    const estimate = normal();
    misses += Number(
      ofReplicates(
        'lower',
        estimate,
        Array.from({ length: 5 }, () => estimate + normal()),
      ) > 0,
    );
  }
  near(t, misses / 4000, 0.025, 0.008);
});
