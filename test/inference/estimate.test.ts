import test from 'ava';

import { simulateEpisodes } from '../../src/environments/simulate.js';
import { contribution, difference, estimateFrom, shareOf } from '../../src/inference/estimate.js';
import { portion, ratioFrom } from '../../src/inference/ratio.js';
import { sampleEstimator } from '../../src/inference/estimator.js';
import { limitOf } from '../../src/inference/interval.js';
import { samplingLaw } from '../../src/inference/sampling-law.js';
import { lasting } from '../../src/methods/lasting/method.js';
import { nkyb } from '../../src/methods/nkyb/method.js';
import { sampleOf } from '../../src/methods/sample.js';
import { anyConfounder } from '../../src/methods/tables/methods.js';
import { discountedReturns, END } from '../../src/model/episodes.js';
import { membersOf } from '../../src/model/group.js';
import { decisionRule } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { episodeWeights, indexLog } from '../../src/model/tabulate.js';
import { episodesOf, near, randomEnvironment } from '../support/models.js';

/** With this many copies of each episode, a thousand more is a small step. */
const COPIES = 1e7;
const GROUP = { includes: Uint8Array.of(1, 0, 1, 0) };
const always = (action) => ({ rules: [decisionRule(4, () => [[action, 1]])] });
const ASKED = { policy: always(0), objective: { horizon: 3, discount: 1 }, gamma: 1.7, delta: Infinity };
const LOWER = { ...ASKED, side: 'lower' } as const;
const RIVAL = { ...ASKED, policy: always(1), side: 'upper' } as const;

function weightedLog(seed, count = 120) {
  const random = randomStream(['algebra', seed]);
  const log = simulateEpisodes(randomEnvironment(random, { states: 4, actions: 2, horizon: 3 }), {
    episodes: count,
    random,
  });
  const least = Math.min(...log.reward);
  return {
    ...log,
    reward: log.reward.map((reward) => reward - least + 1),
    weight: new Float64Array(count).map(() => 0.5 + random.double()),
    copies: new Int32Array(count).map(() => COPIES * (1 + random.double())),
  };
}

/** The weighted mean of the returns, as a method with no tables. */
function meanReturn(hooks) {
  const scores = ({ episodes, counts }) => {
    const [weights, returns] = [episodeWeights(episodes, counts), discountedReturns(episodes, 1)];
    const total = weights.reduce((sum, weight) => sum + weight);
    const value = weights.reduce((sum, weight, at) => sum + weight * returns[at], 0) / total;
    return { value, scores: returns.map((own, at) => (episodes.weight[at] * (own - value)) / total) };
  };
  return { name: 'mean', parameters: {}, fit: (sample) => sample, bound: scores, scores, ...hooks };
}

const FUNCTIONS = {
  difference: async (of) => difference(await of.estimate(LOWER), await of.estimate(RIVAL)),
  ratio: async (of) => portion(await of.estimate(LOWER), await of.estimate(RIVAL)),
  subgroup: (of) => of.estimate(LOWER, GROUP),
  'ratio of a subgroup to the whole': async (of) => portion(await of.estimate(LOWER, GROUP), await of.estimate(RIVAL)),
  "subgroup's contribution": async (of) => {
    const { episodes, counts } = of.sample;
    return contribution(await of.estimate(LOWER, GROUP), shareOf(membersOf(GROUP, episodes), episodes, counts));
  },
};
const METHODS = {
  'fresh tables': anyConfounder,
  'lasting tables': lasting,
  'a mean of terms': meanReturn({ averagesEpisodes: true }),
  'a method with no hook': meanReturn({}),
};

for (const [name, method] of Object.entries(METHODS)) {
  test(`the scores of each function agree with finite differences: ${name}`, async (t) => {
    const episodes = weightedLog(name);
    const log = indexLog(episodes, 'pooled');
    for (const [title, of] of Object.entries(FUNCTIONS)) {
      const valueWith = async (episode, more) => {
        const counts = episodes.copies.map((count, at) => count + (at === episode ? more : 0));
        return (await of(sampleEstimator(method, sampleOf(log, [], counts), false))).value;
      };
      const { value, scores } = await of(sampleEstimator(method, sampleOf(log), true));
      near(t, value, await valueWith(0, 0), 1e-9, title);
      const largest = Math.max(...scores.map(Math.abs));
      for (let episode = 0; episode < scores.length; episode += 7) {
        const slope = ((await valueWith(episode, 1000)) - (await valueWith(episode, -1000))) / 2000;
        near(t, scores[episode], slope, 1e-3 * largest, `${title}, episode ${episode}`);
      }
    }
  });
}

test("a group's bound on tables is the mean of the bounds from its members' first states", async (t) => {
  const episodes = weightedLog('states');
  const sample = sampleOf({ episodes, time: 'pooled' });
  const members = membersOf(GROUP, episodes);
  t.true(members.includes(0) && members.includes(1));
  const weights = episodeWeights(episodes).map((weight, at) => weight * members[at]);
  const { lower } = await lasting.details(sample, ASKED);
  const sum = weights.reduce(
    (total, weight, at) => total + weight * lower[episodes.state[episodes.episodeStart[at]]],
    0,
  );
  const { value } = await sampleEstimator(lasting, sample, false).estimate(LOWER, GROUP);
  near(t, value, sum / weights.reduce((total, weight) => total + weight), 1e-9);
});

test('a method with no hook bounds a group as it would a log of that group', async (t) => {
  const rows = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].map((at) => [[at % 2, Number(at % 3 === 0), at * at, END]]);
  const query = { ...LOWER, objective: { horizon: 1, discount: 1 } };
  const valueOf = async (kept, group?) =>
    (
      await sampleEstimator(nkyb, sampleOf({ episodes: episodesOf(kept), time: 'pooled' }), false).estimate(
        query,
        group,
      )
    ).value;
  near(t, await valueOf(rows, GROUP), await valueOf(rows.filter(([[state]]) => state === 0)));
});

test('unexplained errors add in quadrature, to the scores and to each other', (t) => {
  const episodes = episodesOf([0, 1, 2, 3].map(() => [[0, 0, 0, END]]));
  const own = estimateFrom({ value: 0, scores: Float64Array.of(1, -1, 1, -1), unexplained: 3 }, 'upper');
  const other = estimateFrom({ value: 0, scores: new Float64Array(4), unexplained: 6 }, 'lower');
  near(t, samplingLaw(difference(own, other), episodes, ASKED).deviation, 7);
  const law = samplingLaw(other, episodes, ASKED);
  near(t, limitOf('lower', { value: 0, law, replicates: [], units: 4 }, 0.95), -6 * 1.959964, 1e-4);
});

test('a ratio to a value that may be 0 has no upper limit', (t) => {
  const side = (value, name) => estimateFrom({ value, scores: Float64Array.of(1, -1) }, name);
  for (const own of [0, 1]) {
    const upper = portion(side(own, 'upper'), side(0, 'lower')).value;
    t.like(ratioFrom({ lower: 0.2, upper }), { lower: 0.25, upper: Infinity });
  }
});

test('a baseline is bounded once, however often it is asked for', async (t) => {
  let calls = 0;
  const method = meanReturn({ parameters: anyConfounder.parameters, bound: () => ({ value: ++calls }) });
  const sample = sampleOf({ episodes: weightedLog('once'), time: 'pooled' });
  const valueOf = async (how, gamma) => (await sampleEstimator(method, sample, false)[how]({ ...RIVAL, gamma })).value;
  const values = [await valueOf('baseline', 2), await valueOf('baseline', 2), await valueOf('estimate', 2)];
  t.deepEqual([...values, await valueOf('baseline', 3)], [1, 1, 1, 2]);
});
