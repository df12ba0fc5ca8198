import test from 'ava';

import { trueConfounding, trueValue } from '../../src/environments/truth.js';
import { bounds, inspectBound } from '../../src/methods/tables/bounds.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { AS_LOGGED, currentPractice, decisionRule } from '../../src/model/policy.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import {
  benchmark,
  eachSeed,
  episodesOf,
  everywhere,
  modelOf,
  NAMES,
  near,
  number,
  ONE_STEP,
  randomEnvironment,
  reference,
  setting,
} from '../support/models.js';

const boundsIn = ({ model, policy, environment }, confounding, objective = environment) =>
  bounds(model, policy, objective, confounding);
const range = ({ lower, upper }) => [lower, upper];

test('infinite data give the reference bounds', (t) => {
  const rows = reference('population.csv').trim().split('\n').slice(1);
  t.is(rows.length, 96);
  for (const row of rows) {
    const [name, ...numbers] = row.trim().split(',');
    const [gamma, delta, confoundedSteps, lower, upper, perAction] = numbers.map(number);
    const any = boundsIn(benchmark(name), { gamma, delta, confoundedSteps });
    near(t, any.lower, lower, 1e-6, row);
    near(t, any.upper, upper, 1e-6, row);
    near(
      t,
      boundsIn(benchmark(name), { method: 'robust-mdp-per-action', gamma, delta, confoundedSteps }).lower,
      perAction,
      1e-6,
      row,
    );
  }
});

test('the s-rectangular bound on ope-gridworld has the reference values', (t) => {
  const expected = {
    2: [-0.444986, -0.612475, -0.663995],
    4: [-0.480423, -0.849594, -1.025517],
    10: [-0.49961, -0.977422, -1.44209],
  };
  for (const [gamma, values] of Object.entries(expected)) {
    [2, 10, Infinity].forEach((delta, index) => {
      const { lower, gap } = boundsIn(benchmark('ope-gridworld'), {
        method: 'robust-mdp',
        gamma: Number(gamma),
        delta,
      });
      near(t, lower, values[index], 1e-6);
      t.true(gap < 1e-8);
    });
  }
});

test("confounding only the first step gives the appendix's table at infinite data", (t) => {
  const expected = [
    [0.3551, 0.1911, -0.0288],
    [0.6043, 0.4355, 0.0921],
    [-15.768, -15.925, -16.23],
    [-0.3931, -0.4289, -0.4663],
  ];
  NAMES.forEach((name, row) => {
    [2, 4, 10].forEach((gamma, column) => {
      const { lower } = boundsIn(benchmark(name), { method: 'robust-mdp', gamma, confoundedSteps: 1 });
      near(t, lower, expected[row][column], name === 'ope-mc' ? 5e-4 : 5e-5);
    });
  });
});

test('with two to five levels, the true value lies within the bounds at the true Γ and Δ', (t) => {
  eachSeed('truth', 300, (random) => {
    const environment = randomEnvironment(random);
    const { lower, upper } = boundsIn(setting(environment), trueConfounding(environment));
    t.true(lower <= trueValue(environment) + 1e-12 && trueValue(environment) <= upper + 1e-12);
  });
});

const ORDER = ['confounded-fqe', 'any-confounder', 'robust-mdp-per-action', 'robust-mdp', 'fqe'];
const randomConfounding = (random) => ({
  gamma: 1 + 8 * random.double(),
  delta: 1 + 8 * random.double(),
  p: 0.05 + 0.9 * random.double(),
});
const contains = (outer, inner) => outer.lower <= inner.lower + 1e-8 && inner.upper <= outer.upper + 1e-8;

test('the methods nest in order, and widen with Γ and with Δ', (t) => {
  eachSeed('order', 60, (random) => {
    const [problem, confounding] = [setting(randomEnvironment(random)), randomConfounding(random)];
    const at = (method, change = {}) => boundsIn(problem, { ...confounding, method, ...change });
    ORDER.forEach((method, index) => {
      if (index > 0) t.true(contains(at(ORDER[index - 1]), at(method)), method);
      t.true(contains(at(method, { gamma: 1.5 * confounding.gamma }), at(method)));
      t.true(contains(at(method, { delta: 1.5 * confounding.delta }), at(method)));
      // Just above 1, so that the backups themselves run.
      near(t, at(method, { gamma: 1 + 1e-10 }).lower, at('fqe').lower, 1e-8);
      if (index > 0) near(t, at(method, { delta: 1 + 1e-10 }).lower, at('fqe').lower, 1e-8);
    });
  });
});

test('scaling the rewards scales the bounds, and negating them swaps the sides', (t) => {
  eachSeed('scale', 30, (random) => {
    const [environment, confounding] = [randomEnvironment(random), randomConfounding(random)];
    for (const method of ORDER) {
      for (const factor of [1e-9, 1e9, -3]) {
        const rewards = environment.rewards.map((rows) => rows.map((row) => row.map((reward) => factor * reward)));
        const scaled = boundsIn(setting({ ...environment, rewards }), { ...confounding, method });
        const plain = boundsIn(setting(environment), { ...confounding, method });
        near(t, scaled.lower / factor, factor > 0 ? plain.lower : plain.upper, 1e-7);
      }
    }
  });
});

test('a bandit with varying rewards has a width once Γ passes 1', (t) => {
  const model = modelOf([
    [0, 0, 0, END],
    [0, 0, 1, END],
    [0, 1, 0, END, 2],
  ]);
  const at = (gamma) => range(bounds(model, everywhere(model, [1, 0]), ONE_STEP, { gamma }));
  t.deepEqual(at(1), [0.5, 0.5]);
  // α = 0.75, and the lowest third of the rewards is all 0.
  near(t, at(2)[0], 0.375);
  near(t, at(2)[1], 0.625);
});

test('an unseen action leads to the worst and best outcomes anywhere, even in states that are never reached', (t) => {
  const model = modelOf([
    [0, 0, 1, END],
    [1, 1, -2, 2],
    [2, 0, 7, END],
    [2, 1, -5, END],
  ]);
  const policy = everywhere(model, [0, 1]);
  t.deepEqual(range(bounds(model, policy, ONE_STEP, { gamma: 1 })), [-5, 7]);
  t.deepEqual(range(bounds(model, policy, { horizon: 2, discount: 1 }, { gamma: 1 })), [-7, 7]);
});

test('a state never acted in, or a censored outcome, is not worth zero', (t) => {
  for (const next of [1, CENSORED]) {
    const model = modelOf([
      [0, 0, 3, next],
      [0, 1, 5, END],
    ]);
    for (const horizon of [2, 3]) {
      const { lower, upper } = bounds(model, everywhere(model, [1, 0]), { horizon, discount: 1 }, { gamma: 1 });
      t.deepEqual([lower, upper], horizon === 2 ? [6, 8] : [8, 11]);
    }
  }
});

test('minCount hides thin pairs from the policy, but not from current practice or the propensities', (t) => {
  const model = modelOf([
    [0, 0, 0, END, 4],
    [0, 0, 1, END, 4],
    [0, 1, 9, END, 2],
  ]);
  const at = (policy, minCount) => range(bounds(model, policy, { ...ONE_STEP, minCount }, { gamma: 2 }));
  t.deepEqual(at(everywhere(model, [0, 1]), 3), [0, 9]);
  t.deepEqual(at(everywhere(model, [1, 0]), 3), at(everywhere(model, [1, 0]), 0));
  t.deepEqual(at(currentPractice(1), 3), [2.2, 2.2]);
});

test('a policy may mix "as logged" with an action, and change with the step', (t) => {
  const model = modelOf([
    [0, 0, 0, 0],
    [0, 0, 1, 0],
    [0, 1, 4, 0, 2],
  ]);
  const rules = [
    decisionRule(1, () => [
      [0, 0.5],
      [AS_LOGGED, 0.5],
    ]),
    decisionRule(1, () => [[1, 1]]),
  ];
  near(t, bounds(model, { rules }, { horizon: 3, discount: 1 }, { gamma: 2 }).lower, 0.5 * 0.375 + 0.5 * 2.25 + 8);
  near(
    t,
    bounds(model, { rules }, { horizon: Infinity, discount: 0.5 }, { gamma: 2 }).lower,
    0.5 * 0.375 + 0.5 * 2.25 + 4,
  );
});

test('a horizon past the logged steps needs every episode to have ended', (t) => {
  const perStep = (last) =>
    tabulate(
      indexLog(
        episodesOf([
          [
            [0, 0, 1, 0],
            [0, 0, 2, last],
          ],
        ]),
        'per-step',
      ),
    );
  const longer = (model) => bounds(model, currentPractice(1), { horizon: 9, discount: 1 }, { gamma: 1 }).lower;
  t.is(longer(perStep(END)), 3);
  t.throws(() => longer(perStep(0)), {
    name: 'InputError',
    message: /the log has 2, so it says nothing of a longer horizon/,
  });
});

test('an endless horizon is the limit of long ones, on the safe side', (t) => {
  const problems = [benchmark('ope-gridworld', { goalEnds: false }), ...NAMES.map((name) => benchmark(name))];
  const sparse = modelOf([
    [0, 0, 1, 1],
    [0, 0, -1, 0],
    [1, 1, 2, CENSORED],
  ]);
  for (const problem of [...problems, { model: sparse, policy: everywhere(sparse, [0.5, 0.5]) }]) {
    for (const confounding of [
      { gamma: 3, delta: 5 },
      { gamma: 3, confoundedSteps: 2 },
      { gamma: 2, method: 'robust-mdp' },
    ]) {
      const [endless, long] = [Infinity, 400].map((horizon) =>
        boundsIn(problem, confounding, { horizon, discount: 0.9 }),
      );
      near(t, endless.lower, long.lower, 1e-7);
      near(t, endless.upper, long.upper, 1e-7);
      if (!confounding.method) t.true(endless.lower <= long.lower + 1e-13);
    }
  }
  t.throws(() => boundsIn(problems[0], { gamma: 1 }, { horizon: Infinity, discount: 1 }), {
    message: /discount below 1/,
  });
});

test('skipping the steps after a chain has mixed agrees with taking every one', (t) => {
  const sparse = modelOf([
    [0, 0, 1, 1],
    [0, 0, -1, 0],
    [1, 1, 2, CENSORED],
  ]);
  const problems = [
    benchmark('ope-gridworld', { goalEnds: false }),
    benchmark('toy'),
    { model: sparse, policy: everywhere(sparse, [0.5, 0.5]) },
  ];
  for (const { model, policy } of problems) {
    for (const discount of [1, 0.999, 0.9]) {
      for (const confounding of [{ gamma: 3 }, { gamma: 3, delta: 2, confoundedSteps: 40 }]) {
        const objective = { horizon: 2000, discount };
        const stepped = inspectBound(model, policy, objective, confounding, 'lower', () => {}).value;
        near(t, bounds(model, policy, objective, confounding).lower, stepped, 1e-11 * (1 + Math.abs(stepped)));
      }
    }
  }
});

test('a chain that never mixes stops at the step limit with a valid bound and its gap', (t) => {
  const model = modelOf([
    [0, 0, 1, 1],
    [1, 0, 0, 0],
  ]);
  const discount = 0.999999999;
  const { lower, upper, gap } = bounds(model, everywhere(model, [1]), { horizon: Infinity, discount }, { gamma: 1 });
  const exact = 1 / (1 - discount ** 2);
  t.true(lower < exact && exact < upper && exact - lower <= gap);
});
