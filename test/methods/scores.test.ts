import test from 'ava';

import { simulateEpisodes } from '../../src/environments/simulate.js';
import { limitOf } from '../../src/inference/interval.js';
import { samplingLaw } from '../../src/inference/sampling-law.js';
import { estimateFrom } from '../../src/inference/estimate.js';
import { sampleOf } from '../../src/methods/sample.js';
import { steadyState } from '../../src/methods/steady-state/method.js';
import { anyConfounder } from '../../src/methods/tables/methods.js';
import { CENSORED, END, episodeCount } from '../../src/model/episodes.js';
import { signOf } from '../../src/model/objective.js';
import { AS_LOGGED, decisionRule } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog } from '../../src/model/tabulate.js';
import { distribution, episodesOf, integer, near, ONE_STEP, randomEnvironment } from '../support/models.js';

const SIDES = ['lower', 'upper'] as const;
/** With this many copies of each episode, leaving a row out changes nothing, and one more copy is a small step. */
const COPIES = 1e7;

function randomLog(random, { episodes: count = 40, states = 4, noise = 0 } = {}) {
  const environment = randomEnvironment(random, { states, actions: 2, horizon: 4 });
  const log = simulateEpisodes(environment, { episodes: count, random });
  const reward = log.reward.map((value) => value + noise * random.double());
  return { ...log, reward, copies: new Int32Array(count).map(() => COPIES * (1 + random.double())) };
}

const randomRule = (random, states, actions = [0, 1]) =>
  decisionRule(states, () => distribution(random, actions.length).map((chance, index) => [actions[index], chance]));

const withGaps = (log, random) => {
  const next = log.next.map((to) => (to !== END && random.double() < 0.15 ? CENSORED : to));
  const lost = Uint8Array.from(next, (to) => Number(to === CENSORED && random.double() < 0.5));
  return { ...log, next, lost, reward: log.reward.map((reward, row) => (lost[row] ? 0 : reward)) };
};

interface Case {
  log?: object;
  question?: object;
  objective?: object;
  time?: 'pooled' | 'per-step';
  change?: (log, random) => object;
  actions?: number[];
  rules?: number;
}

const CASES: Record<string, Case> = {
  'no confounding': { question: { gamma: 1 } },
  'no limit on Δ': {},
  'a limit on Δ': { question: { delta: 1.7 } },
  'no limit on Γ': { question: { gamma: Infinity, delta: 3 } },
  'many rewards to each next state': { log: { episodes: 150, states: 3, noise: 1 } },
  'many rewards and a limit on Δ': { log: { episodes: 150, states: 3, noise: 1 }, question: { delta: 1.7 } },
  'a table for each step': { time: 'per-step', log: { episodes: 80 } },
  'two confounded steps of many': { question: { confoundedSteps: 2 }, objective: { horizon: 300 } },
  'an endless horizon': { objective: { horizon: Infinity, discount: 0.95 } },
  'a long horizon with no endings': {
    objective: { horizon: 500, discount: 1 },
    change: (log) => ({ ...log, next: log.next.map((to) => (to === END ? 0 : to)) }),
  },
  'a policy that changes, and is partly as logged': { actions: [AS_LOGGED, 0, 1], rules: 3 },
  'pairs with no data': { log: { episodes: 8, states: 6 }, actions: [AS_LOGGED, 0, 1] },
  'censored and lost rows': { change: withGaps, actions: [AS_LOGGED, 0, 1], time: 'per-step' },
  'sampling weights': {
    change: (log, random) => ({
      ...withGaps(log, random),
      weight: Float64Array.from(log.copies, () => 0.5 + random.double()),
    }),
  },
  'logged propensities': {
    actions: [AS_LOGGED, 0, 1],
    change: (log, random) => ({ ...log, propensity: log.reward.map(() => 0.2 + 0.6 * random.double()) }),
  },
};

for (const [name, { log: size, question, objective, time = 'pooled', change, actions, rules = 1 }] of Object.entries(
  CASES,
)) {
  test(`scores agree with finite differences: ${name}`, async (t) => {
    for (const side of SIDES) {
      for (let seed = 0; seed < 3; seed++) {
        const random = randomStream([name, side, seed]);
        const plain = randomLog(random, size);
        const episodes = change ? change(plain, random) : plain;
        const log = indexLog(episodes, time);
        const policy = { rules: Array.from({ length: rules }, () => randomRule(random, episodes.stateCount, actions)) };
        const query = {
          policy,
          objective: { horizon: 4, discount: 0.9, ...objective },
          gamma: 2.3,
          delta: Infinity,
          ...question,
          side,
        };
        const valueWith = async (episode, more) => {
          const counts = episodes.copies.map((count, index) => count + (index === episode ? more : 0));
          return (await anyConfounder.bound(sampleOf(log, [], counts), query)).value;
        };
        const { value, scores } = await anyConfounder.scores(sampleOf(log), query);
        near(t, value, await valueWith(0, 0), 1e-9);
        const largest = Math.max(...scores.map(Math.abs));
        for (let episode = 0; episode < episodeCount(episodes); episode += 5) {
          const slope = ((await valueWith(episode, 1000)) - (await valueWith(episode, -1000))) / 2000;
          near(t, scores[episode], slope, 1e-3 * largest, `${side} ${seed} episode ${episode}`);
        }
      }
    }
  });
}

/** One decision between two actions, of which the policy takes the first. */
function oneDecision(rewards, others = rewards) {
  const episodes = episodesOf([...rewards.map((y) => [[0, 0, y, END]]), ...others.map((y) => [[0, 1, y, END]])]);
  const policy = { rules: [decisionRule(1, () => [[0, 1]])] };
  const sample = sampleOf({ episodes, time: 'pooled' });
  const scored = (side, gamma, delta = Infinity) =>
    anyConfounder.scores(sample, { policy, objective: ONE_STEP, gamma, delta, side });
  return { episodes, scored };
}

const events = (count, rows) => Array.from({ length: rows }, (_, row) => Number(row < count));

test('the scores add up to what taking each pivot from the other rows costs', async (t) => {
  // At Γ = 9 the pivot of two rows is the lesser. Then ψ is 4 − 9·3 for the row of 1, and 1 + 3/9 for the row of 4.
  const { value, scores } = await oneDecision([1, 4]).scored('lower', 9);
  near(t, value, 0.5 * 2.5 + 0.5 * (1 + 1.5 / 9));
  // That passes the worst outcome, at which the allowance stops.
  near(t, value + scores.reduce((sum, score) => sum + score), 0.5 * 2.5 + 0.5 * 1);
  const wide = await oneDecision([1, 4], [-100, 0]).scored('lower', 9);
  const leftOut = 0.5 * 2.5 + (0.5 * (4 - 9 * 3 + (1 + 3 / 9))) / 2;
  near(t, wide.value + wide.scores.reduce((sum, score) => sum + score), leftOut);
});

test('the imagined row moves the bound as far as a real one with the worst outcome', async (t) => {
  for (const gamma of [1, 3]) {
    const before = await oneDecision(events(4, 60), events(9, 61)).scored('upper', gamma);
    // The other action gets one more row too, to keep the propensity.
    const after = await oneDecision(events(5, 61), events(9, 62)).scored('upper', gamma);
    near(t, before.imagined, after.value - before.value, 1e-4);
  }
});

test('a limit does not jump where the pivot passes from one outcome to the other', async (t) => {
  const { episodes, scored } = oneDecision(events(100, 400));
  let last;
  for (let gamma = 2; gamma < 4.5; gamma += 0.01) {
    const bound = await scored('upper', gamma);
    const limit = limitOf(
      'upper',
      {
        ...bound,
        law: samplingLaw(estimateFrom(bound, 'upper', episodes), episodes, { gamma, delta: Infinity }),
        replicates: [],
        units: 800,
      },
      0.95,
    );
    if (last !== undefined) near(t, limit, last, 0.003, `the limit at Γ = ${gamma}`);
    last = limit;
  }
});

test('on tiny logs and at extreme strengths, a limit lies between its bound and what the rewards allow', async (t) => {
  const strengths = [1, 1 + 1e-12, 1.5, 50, 1e6, Infinity];
  for (let seed = 0; seed < 400; seed++) {
    const random = randomStream(['extremes', seed]);
    const pick = (values) => values[integer(random, 0, values.length - 1)];
    const drawn = { ...randomLog(random, { episodes: pick([2, 3, 10, 60]), noise: pick([0, 1]) }), copies: undefined };
    const scale = pick([0, 1, 1, 1e-90, 1e90]);
    const scaled = { ...drawn, reward: drawn.reward.map((reward) => scale * reward) };
    const episodes = {
      ...(episodeCount(drawn) > 10 ? withGaps(scaled, random) : scaled),
      cluster: pick([undefined, drawn.episodeStart.slice(1).map((_, episode) => episode % 2)]),
    };
    const time = pick(['pooled', 'per-step']);
    const horizon = time === 'pooled' ? pick([1, 4, 100, Infinity]) : 1;
    const objective = { horizon, discount: pick([0.5, horizon < Infinity ? 1 : 0.99]), minCount: pick([0, 3]) };
    const policy = { rules: [randomRule(random, 4, pick([[0], [0, 1], [AS_LOGGED, 1]]))] };
    const side = pick(SIDES);
    const query = { policy, objective, gamma: pick(strengths), delta: pick(strengths), side };
    const bound = await anyConfounder.scores(sampleOf({ episodes, time }), query);
    const law = samplingLaw(estimateFrom(bound, side, episodes), episodes, query);
    t.false(Object.values(law).some(Number.isNaN), `the law of log ${seed}`);
    const limit = limitOf(side, { value: bound.value, law, replicates: [], units: 2 }, 0.95);
    const [edge, inner, value] = [bound.possible[side], limit, bound.value].map((x) => signOf(side) * x);
    // With two clusters, a third may lie twice the range beyond them.
    const unseen = episodes.cluster ? 2 * (bound.possible.upper - bound.possible.lower) : 0;
    t.true(edge - unseen - 1e-9 * scale <= inner && inner <= value, `log ${seed}: ${edge}, ${inner}, ${value}`);
  }
});

test('the imagined row may lead to a state that the policy never reached', async (t) => {
  const stays = Array.from({ length: 99 }, () => [[0, 0, 0, 0]]);
  const episodes = episodesOf([
    ...stays,
    [
      [0, 1, 0, 1],
      [1, 0, -1, 1],
    ],
  ]);
  const query = {
    policy: { rules: [decisionRule(2, () => [[0, 1]])] },
    gamma: 1,
    delta: Infinity,
    side: 'lower' as const,
  };
  const objective = { horizon: 3, discount: 1 };
  const { value, imagined } = await anyConfounder.scores(sampleOf({ episodes, time: 'pooled' }), {
    ...query,
    objective,
  });
  t.is(value, 0);
  near(t, imagined, (3 + 2 + 1) / 100);
});

test('the steady-state bound imagines one row, and no ending', async (t) => {
  const rows = Array.from({ length: 99 }, () => [0, 0, 5, 0]);
  const sample = sampleOf({ episodes: episodesOf([rows, [[0, 1, 3, 0]]]), time: 'pooled' });
  const query = {
    policy: { rules: [decisionRule(1, () => [[0, 1]])] },
    objective: ONE_STEP,
    gamma: 1,
    delta: Infinity,
  };
  const { imagined, possible } = await steadyState.scores(sample, { ...query, side: 'lower' });
  near(t, imagined, (5 - 3) / 100);
  t.deepEqual(possible, { lower: 3, upper: 5 });
});

test('recording only some steps of a long recursion barely moves the scores', async (t) => {
  const random = randomStream(['thinned']);
  const episodes = randomLog(random);
  // Two states that take turns keep the chain from mixing, so that no step is skipped.
  const turns = {
    ...episodes,
    state: episodes.step.map((step) => step % 2),
    next: episodes.step.map((step) => 1 - (step % 2)),
  };
  const [few, many] = await Promise.all(
    [2, 4000].map(async (stateCount) => {
      const policy = { rules: [decisionRule(stateCount, (state) => (state < 2 ? [[0, 1]] : []))] };
      const query = {
        policy,
        objective: { horizon: 2500, discount: 1 },
        gamma: 2,
        delta: Infinity,
        side: 'lower' as const,
      };
      return anyConfounder.scores(sampleOf({ episodes: { ...turns, stateCount }, time: 'pooled' }), query);
    }),
  );
  const largest = Math.max(...few.scores.map(Math.abs));
  few.scores.forEach((score, episode) => near(t, many.scores[episode], score, 0.01 * largest));
});
