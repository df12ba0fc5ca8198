import test from 'ava';
import { median, range } from 'd3-array';

import * as chain from '../../bench/coverage/own-action-worlds.js';
import { simulateEpisodes } from '../../src/environments/simulate.js';
import { sampleEstimator } from '../../src/inference/estimator.js';
import { gainOf } from '../../src/inference/gain.js';
import { lasting } from '../../src/methods/lasting/method.js';
import { sampleOf, startingIn } from '../../src/methods/sample.js';
import { anyConfounder } from '../../src/methods/tables/methods.js';
import { onParted, partedSample } from '../../src/methods/tables/parted.js';
import { END, episodeCount } from '../../src/model/episodes.js';
import { currentPractice, ownActionRule } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { indexLog } from '../../src/model/tabulate.js';
import { hiddenWorld, STEPS } from '../support/hidden-worlds.js';
import { integer, modelOf, near, ONE_STEP, randomEnvironment } from '../support/models.js';

const SIDES = ['lower', 'upper'] as const;
const WORLDS = 300;

/** `decide(state, own)` gives an action. */
const policyOf = ({ stateCount, actionCount }, decide) => ({
  rules: [ownActionRule(stateCount, actionCount, (state, own) => [[decide(state, own), 1]])],
});

const takers = ({ stateCount, actionCount }, counts) => ({
  includes: Uint8Array.from(range(stateCount * actionCount), (at) => counts(at % actionCount)),
  byAction: true,
});

async function gains(method, model, question, baseline, among?) {
  const estimator = sampleEstimator(method, sampleOf(model), false, among);
  const ends: number[] = [];
  for (const side of SIDES) {
    const query = { delta: Infinity, ...question, side };
    ends.push((await gainOf(estimator, query, await estimator.estimate(query), baseline)).value);
  }
  return ends;
}

const asLogged = (_step, _signal, own) => own;

/** Each gives the two policies, as functions of the step, the signal and the row's own action. */
const QUESTIONS = {
  'a shift'({ actions }, random) {
    const by = random.double() < 0.5 ? 1 : -1;
    return { decide: (_step, _signal, own) => actions[own + by] ?? own, rival: asLogged };
  },
  'a paired gain'({ actions }, random) {
    const usual = range(2 * STEPS).map(() => integer(random, 0, actions.length - 1));
    const changed = integer(random, 2, 2 * STEPS - 1);
    const rival = (step, signal) => usual[2 * step + signal];
    return {
      decide: (step, signal) => (rival(step, signal) + +(2 * step + signal === changed)) % actions.length,
      rival,
    };
  },
  'a gain among those who took one action': () => ({ decide: () => 0, rival: asLogged, counts: (own) => +(own === 1) }),
};

const FACTORS = [
  { factor: 'lasting', method: lasting, worlds: WORLDS },
  { factor: 'fresh', method: anyConfounder, worlds: WORLDS / 3 },
];

for (const { factor, method, worlds } of FACTORS) {
  for (const [name, questionIn] of Object.entries(QUESTIONS)) {
    test(`${name} is held at the true Γ and Δ in ${worlds} worlds with a ${factor} factor`, async (t) => {
      const alone = { ...method, paired: undefined };
      let missedAtOne = 0;
      const narrowing: number[] = [];
      for (const seed of range(worlds)) {
        const random = randomStream([name, factor, seed]);
        const world = hiddenWorld(random, factor === 'lasting');
        const { model, histories, gamma } = world;
        const { decide, rival, counts } = { counts: undefined, ...questionIn(world, random) };
        const [policy, baseline] = [decide, rival].map((of) =>
          policyOf(model, (state, own) => of(histories[state].step, histories[state].signal, own)),
        );
        const truth = world.truth(decide, counts) - world.truth(rival, counts);
        const question = { policy, objective: { horizon: STEPS, discount: 1 }, gamma };
        const at = (own, by = method) =>
          gains(by, model, { ...question, ...own }, baseline, counts && takers(model, counts));
        const holds = ([lower, upper]) => lower - 1e-9 <= truth && truth <= upper + 1e-9;

        const ends = await at({});
        t.true(holds(ends as [number, number]), `world ${seed}`);
        if (seed % 5 === 0)
          t.true(holds((await at({ delta: world.delta })) as [number, number]), `world ${seed}, with Δ`);
        missedAtOne += +!holds((await at({ gamma: 1 }, alone)) as [number, number]);
        if (name !== 'a paired gain') continue;
        const apart = await at({}, alone);
        narrowing.push((ends[1] - ends[0]) / (apart[1] - apart[0]));
      }
      t.true(missedAtOne > 0.8 * worlds, `the factor matters in only ${missedAtOne}`);
      if (narrowing.length === 0) return;
      t.log(`median width over that of bounding each apart: ${median(narrowing)}`);
      t.true(Math.max(...narrowing.filter(Number.isFinite)) <= 1 + 1e-9);
      // The change is met by about half of the episodes, at one of the last two steps.
      t.true(median(narrowing)! < 0.5);
    });
  }
}

/** One decision whose outcome is u. `acting` has each level's propensities. */
function oneDecision(prior, acting) {
  const rows = acting.flatMap((law, u) => law.map((chance, action) => [0, action, u, END, prior[u] * chance]));
  return modelOf(rows);
}

test('among the treated, with two actions, a hidden factor attains the bound', async (t) => {
  // The odds of treatment are 1/2 and 2 against 1 overall, so Γ = 2. Treatment does nothing.
  const model = oneDecision(
    [1 / 2, 1 / 2],
    [
      [2 / 3, 1 / 3],
      [1 / 3, 2 / 3],
    ],
  );
  const question = { policy: policyOf(model, () => 1), objective: ONE_STEP, gamma: 2 };
  const treated = takers(model, (own) => own);
  for (const method of [lasting, anyConfounder])
    near(
      t,
      (
        await gains(
          method,
          model,
          question,
          policyOf(model, () => 0),
          treated,
        )
      )[0],
      0,
    );
});

test('with three actions, rows that took one can differ from those that took another by more than Γ', async (t) => {
  // No action's odds move by more than Γ = 2, and none does anything.
  const model = oneDecision(
    [2 / 3, 1 / 3],
    [
      [0.06, 0.13, 0.81],
      [0.18, 0.055, 0.765],
    ],
  );
  const question = { policy: policyOf(model, (_, own) => Math.max(1, own)), objective: ONE_STEP };
  const upperAt = async (gamma) => (await gains(lasting, model, { ...question, gamma }, currentPractice(1)))[1];
  t.true((await upperAt(2)) >= 0);
  t.true((await upperAt(Math.SQRT2)) < 0, 'a tilt of Γ itself would miss the truth');
});

test('a rule that takes one action whatever its own is an ordinary rule', (t) => {
  for (const action of range(3)) t.is(ownActionRule(2, 3, () => [[action, 1]]).ownActions, undefined);
  t.is(ownActionRule(2, 2, (_, own) => [[Math.min(1, own + 1), 1]]).ownActions, undefined);
  t.is(ownActionRule(2, 3, (_, own) => [[Math.min(2, own + 1), 1]]).ownActions, 3);
});

/** With this many copies of each episode, leaving a row out changes nothing, and one more copy is a small step. */
const COPIES = 1e7;
const shifted = (episodes) => policyOf(episodes, (_, own) => Math.min(2, own + 1));
const OBJECTIVE = { horizon: 3, discount: 0.9 };
const amongDosed = (sample) =>
  startingIn(
    sample,
    takers(sample.episodes, (own) => +(own > 0)),
  );
const parted = (sample) =>
  partedSample(sample, OBJECTIVE, (steps) =>
    range(steps).map((step) => ({
      differs: Uint8Array.of(1, 0, 1, 0),
      centre: Float64Array.of(1, 0, -1, 0),
      level: step,
    })),
  );

for (const [name, policyFor, viewOf] of [
  ['a shift', shifted, (sample) => sample],
  ['a group that reads the action', (episodes) => policyOf(episodes, () => 1), amongDosed],
  ['a shift in that group', shifted, amongDosed],
  ['a shift after parting, in that group', shifted, (sample) => parted(amongDosed(sample))],
] as const) {
  test(`scores agree with finite differences: ${name}`, async (t) => {
    for (const [method, time, side, delta] of [
      [lasting, 'pooled', 'lower', Infinity],
      [lasting, 'per-step', 'upper', 2],
      [anyConfounder, 'pooled', 'upper', 2],
      [anyConfounder, 'per-step', 'lower', Infinity],
    ] as const) {
      const random = randomStream([name, method.name, time]);
      const environment = randomEnvironment(random, { states: 4, actions: 3, horizon: 3 });
      const simulated = simulateEpisodes(environment, { episodes: 300, random });
      const episodes = {
        ...simulated,
        reward: simulated.reward.map(Math.round),
        copies: new Int32Array(300).map(() => COPIES * (1 + random.double())),
      };
      const log = indexLog(episodes, time);
      const asked = { policy: policyFor(episodes), objective: OBJECTIVE, gamma: 1.4, delta, side };
      const sample = viewOf(sampleOf(log));
      const query = sample.model.origin ? onParted(sample, asked) : asked;
      const valueWith = async (episode, more) => {
        const counts = episodes.copies.map((count, index) => count + (index === episode ? more : 0));
        return (await method.bound(viewOf(sampleOf(log, [], counts)), query)).value;
      };
      const { scores } = await method.scores!(sample, query);
      const largest = Math.max(...scores!.map(Math.abs));
      for (let episode = 0; episode < episodeCount(episodes); episode += 23) {
        const slope = ((await valueWith(episode, 1000)) - (await valueWith(episode, -1000))) / 2000;
        near(t, scores![episode], slope, 1e-3 * largest, `${method.name} ${time} episode ${episode}`);
      }
    }
  });
}

test("the coverage study's chain has the bounds that it states", async (t) => {
  const levels = range(chain.LEVELS);
  const rows = levels.flatMap((level) =>
    chain
      .doseChances(level)
      .flatMap((chance, dose) =>
        chain
          .nextChances(level, dose)
          .map((move, next) => [level, dose, chain.rewardOf(dose, next), next, chance * move]),
      ),
  );
  const model = modelOf(
    rows,
    levels.map(() => 1),
  );
  const threshold = (least) => policyOf(model, (level) => (level >= least ? 2 : 1));
  const practice = currentPractice(chain.LEVELS);
  for (const [name, policy, baseline, among] of [
    ['shift', shifted(model), practice],
    ['paired', threshold(3), threshold(4)],
    ['among', policyOf(model, () => 0), practice, takers(model, (own) => +(own >= 1))],
  ] as const) {
    const question = { policy, objective: { horizon: chain.STEPS, discount: 1 }, gamma: chain.CHAIN.gamma };
    const ends = await gains(lasting, model, question, baseline, among);
    ends.forEach((end, at) => near(t, end, chain.CHAIN_QUESTIONS[name].bounds[at], 1e-4, name));
  }
});
