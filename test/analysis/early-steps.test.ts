import test from 'ava';
import { deviation, mean, range, sum } from 'd3-array';

import { Draws, episodesOf } from '../../bench/coverage/draws.js';
import { improve } from '../../src/index.js';
import { near } from '../support/models.js';
import { resultOf } from './support.js';

/** A trial in which `effect` is what the action adds to the reward. */
function trial(seed, { episodes = 200, steps = 20, states = 2 }, effect) {
  const draw = new Draws(['growing effect', seed]);
  return episodesOf(episodes, steps, () => (step) => {
    const [action, state] = [draw.coin(0.5), Math.floor(states * draw.uniform())];
    return { state: `s${state}`, action, reward: action * effect(step, state) + draw.normal() };
  });
}

/** The slope is two standard errors, and the effects that count add up to 0. */
function slowGrowth({ horizon = 20, discount = 1 }) {
  const weights = range(horizon).map((step) => discount ** step);
  const middle = sum(weights, (weight, step) => weight * step) / sum(weights);
  return (step) => 0.011 * (step - middle);
}

const PER_STEP = { fit: 'tables', time: 'per-step' };

for (const [name, [world, question, fit]] of Object.entries({
  'a short horizon': [{}, { horizon: 5 }, PER_STEP],
  'a discount': [{}, { discount: 0.7 }, PER_STEP],
  'thin steps': [{ states: 30 }, { horizon: 5 }, { fit: 'pooled', fitReason: 'early steps' }],
  'thin steps on tables': [{ states: 30 }, { horizon: 5, hidden: 'fresh', verify: true }, PER_STEP],
})) {
  test(`an effect that grows too slowly to be found gives no false verdict, with ${name}`, async (t) => {
    const results = [];
    for (let seed = 0; seed < 30; seed++)
      results.push(await resultOf(trial(seed, world, slowGrowth(question)), { episodeEnd: 'censored', ...question }));
    // A 95% interval misses five times in 30 under once in 60.
    t.true(results.filter(({ verdicts }) => verdicts[0].verdict !== 'undecided').length < 5);
    const gains = results.map(({ bounds: [{ gain }] }) => (gain.lower + gain.upper) / 2);
    near(t, mean(gains), 0, (3 * deviation(gains)) / Math.sqrt(gains.length));
    t.like(results[0], fit);
  });
}

test('under a mild discount, such an effect moves a pooled regression by under 0.3 standard errors', async (t) => {
  const question = { episodeEnd: 'censored', discount: 0.91, fit: 'pooled' };
  const gainOn = async (log) => (await resultOf(log, question)).bounds[0].gain;
  const moves = [];
  for (let seed = 0; seed < 10; seed++) {
    const [flat, growing] = await Promise.all(
      [() => 0, slowGrowth(question)].map((effect) => gainOn(trial(seed, {}, effect))),
    );
    moves.push((growing.lower - flat.lower) / ((flat.ciUpper - flat.ciLower) / 3.92));
  }
  near(t, mean(moves), 0, 0.3);
});

test('steps stay pooled where that is asked for or assumed, or the early ones count little more', async (t) => {
  const log = trial(0, {}, () => 0);
  for (const question of [
    { horizon: 5, time: 'pooled' },
    { horizon: 'inf', discount: 0.7 },
    // The steps that count lie 0.5 and 0.33 before the log's, whose standard deviation is 5.8.
    { horizon: 19 },
    { discount: 0.99 },
  ])
    t.like(await resultOf(log, { episodeEnd: 'censored', ...question }), { fit: 'tables', time: 'pooled' });
});

test('tables that are asked for on thin steps pool them, and the verdict says that it assumes so', async (t) => {
  const log = trial(0, { states: 30 }, () => 1);
  const { time, verdicts } = await resultOf(log, { episodeEnd: 'censored', horizon: 5, fit: 'tables' });
  t.is(time, 'pooled');
  t.regex(verdicts[0].sentence, /assumes .* that all steps are alike/);
});

test('a log too small for a regression gets a table for each step', async (t) => {
  const log = trial(0, { episodes: 8, steps: 10, states: 3 }, () => 0);
  const question = { episodeEnd: 'censored', horizon: 3 };
  t.like(await resultOf(log, question), PER_STEP);
  t.like(await improve({ log, gamma: 1, ...question }), { certified: false, evaluation: PER_STEP });
});

for (const [world, question, best] of [
  [{ episodes: 400, states: 4 }, { discount: 0.8 }, 1 - 0.8 ** 20],
  [{ episodes: 300, states: 30 }, { horizon: 5 }, 1],
]) {
  test(`improve learns from all steps, and certifies nine tenths of the best gain among ${world.states} states`, async (t) => {
    const effect = (_, state) => (state % 2 ? 0.4 : -0.4);
    const gains = [];
    for (let seed = 0; seed < 10; seed++) {
      const log = trial(seed, world, effect);
      const { certified, evaluation } = await improve(
        { log, gamma: 1, episodeEnd: 'censored', ...question },
        { brief: true },
      );
      t.true(certified);
      gains.push(evaluation.bounds[0].gain.lower);
    }
    t.true(mean(gains) > 0.9 * best - (3 * deviation(gains)) / Math.sqrt(gains.length));
  });
}
