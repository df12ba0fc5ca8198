import test from 'ava';
import { sum } from 'd3-array';

import { safestPolicy } from '../../src/methods/tables/safest-policy.js';
import { behaviourValue, trueConfounding } from '../../src/environments/truth.js';
import { dot, tabulated } from '../../src/environments/mdp.js';
import { bound } from '../../src/methods/tables/bounds.js';
import { END } from '../../src/model/episodes.js';
import { AS_LOGGED, decisionRule, ruleAt } from '../../src/model/policy.js';
import { benchmark, eachSeed, modelOf, NAMES, near, ONE_STEP, randomEnvironment, setting } from '../support/models.js';

/** In the simulator's own terms: "as logged" sees u, and a chosen action does not. */
function truthOf({ levels, rewards, start, terminal, horizon, discount }, policy) {
  let values = start.map(() => 0);
  for (let step = horizon - 1; step >= 0; step--) {
    const later = values;
    values = start.map((_, state) => {
      if (terminal.includes(state)) return 0;
      const choice = ruleAt(policy, step).action[state];
      const under = ({ behaviour, transitions }) => {
        const q = transitions[state].map(
          (row, action) => dot(row, rewards[state][action]) + discount * dot(row, later),
        );
        return choice === AS_LOGGED ? dot(behaviour[state], q) : q[choice];
      };
      return sum(levels.map((level) => level.prior * under(level)));
    });
  }
  return dot(start, values);
}

test('no policy of a tiny MDP has a greater lower bound', (t) => {
  eachSeed('brute force', 12, (random, seed) => {
    const { model, environment } = setting(randomEnvironment(random, { states: 3, actions: 2, horizon: 3 }));
    const confounding = {
      gamma: 1 + 2 * random.double(),
      delta: seed % 2 ? Infinity : 2,
      confoundedSteps: seed % 3 ? undefined : 1,
    };
    const lowerOf = (policy) => bound(model, policy, environment, confounding, 'lower').value;
    const nth = (code) => ({
      rules: tabulated(3, (step) =>
        decisionRule(3, (state) => [[(Math.floor(code / 3 ** (2 * step + (state % 2))) % 3) - 1, 1]]),
      ),
    });
    const { policy, value: lower } = safestPolicy(model, environment, confounding);
    near(t, lower, Math.max(...tabulated(3 ** 6, (code) => lowerOf(nth(code)))));
    near(t, lowerOf(policy), lower);
  });
});

test('with infinite data its true value is at least its bound, which is at least current practice', (t) => {
  let gains = 0;
  const check = ({ model, environment }) => {
    const { policy, value: lower } = safestPolicy(model, environment, trueConfounding(environment));
    t.true(truthOf(environment, policy) >= lower - 1e-9);
    t.true(lower >= behaviourValue(environment) - 1e-9);
    if (lower > behaviourValue(environment) + 0.01) gains++;
  };
  for (const name of NAMES) check(benchmark(name));
  eachSeed('no worse', 100, (random) => check(setting(randomEnvironment(random))));
  t.true(gains > 20);
});

test("the toy's false gain is taken at Γ = 1 and refused at the true Γ", (t) => {
  const { model, environment } = benchmark('toy');
  const actions = (gamma) => safestPolicy(model, environment, { gamma }).policy.rules.map(({ action }) => [...action]);
  t.deepEqual(actions(1), [[1, 1, AS_LOGGED]]);
  t.deepEqual(actions(3.5), [[AS_LOGGED, AS_LOGGED, AS_LOGGED]]);
});

test('a lucky thin pair is not chosen', (t) => {
  const model = modelOf([
    [0, 0, 1, END, 50],
    [0, 1, 9, END, 1],
  ]);
  const choice = (minCount) => safestPolicy(model, { ...ONE_STEP, minCount }, { gamma: 2 }).policy.rules[0].action[0];
  t.deepEqual([choice(0), choice(5)], [1, AS_LOGGED]);
});

test('an endless horizon gives one rule that attains its bound', (t) => {
  const { model } = benchmark('ope-gridworld', { goalEnds: false });
  const objective = { horizon: Infinity, discount: 0.9 };
  const { policy, value: lower } = safestPolicy(model, objective, { gamma: 1.5 });
  t.is(policy.rules.length, 1);
  near(t, bound(model, policy, objective, { gamma: 1.5 }, 'lower').value, lower, 1e-8);
});

test('where lower is better, it makes the choices that the negated rewards would', (t) => {
  eachSeed('minimise', 10, (random) => {
    const environment = randomEnvironment(random);
    const rewards = environment.rewards.map((byAction) => byAction.map((row) => row.map((reward) => -reward)));
    const least = safestPolicy(setting(environment).model, environment, { gamma: 1.2 }, 'upper');
    const greatest = safestPolicy(setting({ ...environment, rewards }).model, environment, { gamma: 1.2 });
    t.deepEqual(least.policy, greatest.policy);
    near(t, least.value, -greatest.value);
  });
});
