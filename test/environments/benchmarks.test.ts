import test from 'ava';

import { factsOf, trueValue } from '../../src/environments/truth.js';
import { environmentSpecSchema } from '../../src/environments/spec.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { currentPractice } from '../../src/model/policy.js';
import { benchmark, NAMES, near } from '../support/models.js';

const EXPECTED = {
  behaviourValue: [0.36234, -0.1818, -18.194804, -0.502982],
  trueValue: [0.36234, 0.39996, -17.775598, -0.387293],
  trueGamma: [3, 4.384615, 4.384615, 8.727273],
  trueDelta: [15, 8.625995, Infinity, 19.654822],
  nkybGamma: [9, 13.571429, 13.571429, 21],
};
const NOMINAL = [0.516524, 0.701879, -15.684177, -0.357525];

const nominal = ({ model, policy, environment }) => bounds(model, policy, environment, { gamma: 1 }).lower;

NAMES.forEach((name, index) => {
  test(`${name} has the reference values`, (t) => {
    const { environment, model } = benchmark(name);
    const facts = factsOf(environment);
    for (const [key, values] of Object.entries(EXPECTED)) near(t, facts[key], values[index], 1e-6, key);
    near(t, nominal(benchmark(name)), NOMINAL[index], 1e-6);
    const logged = bounds(model, currentPractice(model.stateCount), environment, { gamma: 10 });
    near(t, logged.lower, EXPECTED.behaviourValue[index], 1e-6, 'as logged');
    near(t, logged.upper, logged.lower, 1e-12);
  });
});

test("the appendix's slippage gives its own nominal values", (t) => {
  near(t, nominal(benchmark('ope-mc', { slip: 0.25 })), -17.744951, 1e-6);
  near(t, nominal(benchmark('ope-gridworld', { slip: 0.05 })), -0.370007, 1e-6);
});

test('without confounded transitions the nominal value is the true one', (t) => {
  for (const clean of [benchmark('toy', { theta: 0.45 }), benchmark('ope-gridworld', { strength: 0 })]) {
    near(t, nominal(clean), trueValue(clean.environment));
  }
});

const mdp = {
  transitions: [
    [
      [0.3, 0.7],
      [0.6, 0.4],
    ],
    [
      [0, 1],
      [0, 1],
    ],
  ],
  rewards: [
    [
      [-1, 1],
      [-1, 1],
    ],
    [
      [0, 0],
      [0, 0],
    ],
  ],
  start: [1, 0],
  terminal: [1],
};
const own = { mdp, horizon: 1, evaluation: [1, 0], transformation: { by: 'reward', strength: 0.2, shift: 0.1 } };

test("the reward transformation applies to the user's own MDP", (t) => {
  const [lucky, unlucky] = benchmark('own', own).environment.levels;
  near(t, lucky.transitions[0][0][1], 0.9);
  near(t, unlucky.transitions[0][0][1], 0.5);
  near(t, lucky.behaviour[0][0], 0.65 / 1.1);
});

test('a spec whose parts disagree in shape is refused by name', (t) => {
  const fault = (spec) => environmentSpecSchema.safeParse(spec).error?.issues[0].message;
  t.is(fault({ name: 'own', ...own }), undefined);
  t.regex(fault({ name: 'own', ...own, evaluation: [0.5, 0.25, 0.25] }), /evaluation must have the shape 2 × 2/);
  t.regex(fault({ name: 'own', ...own, mdp: { ...mdp, terminal: [0] } }), /cannot start in the terminal state 0/);
  t.regex(fault({ name: 'ope-gridworld', evaluation: [0.5, 0.5] }), /16 × 4/);
});
