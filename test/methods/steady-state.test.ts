import test from 'ava';

import { inspectBound } from '../../src/methods/tables/bounds.js';
import { linearSolver } from '../../src/methods/linear-program.js';
import { steadyStateBound } from '../../src/methods/steady-state/steady-state.js';
import { END } from '../../src/model/episodes.js';
import { currentPractice } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { benchmark, everywhere, modelOf, near, randomEnvironment, setting } from '../support/models.js';

const endless = benchmark('ope-gridworld', { goalEnds: false });
const random = [0, 1, 2, 3, 4].map((seed) =>
  setting({ ...randomEnvironment(randomStream(['steady', seed])), terminal: [] }),
);
const sparse = modelOf([
  [0, 0, 1, 1],
  [0, 0, -1, 0],
  [0, 1, 0, 0],
  [1, 1, 2, 0],
]);

test('it equals the long-horizon limit of confounded FQE', async (t) => {
  const others = [
    { model: sparse, policy: everywhere(sparse, [0.5, 0.5]) },
    { ...endless, policy: currentPractice(16) },
  ];
  for (const { model, policy } of [endless, ...random, ...others]) {
    for (const confounding of [{ gamma: 1 }, { gamma: 2 }, { gamma: 10 }, { gamma: 4, delta: 3 }]) {
      for (const side of ['lower', 'upper']) {
        const total = (horizon) =>
          inspectBound(model, policy, { horizon, discount: 1 }, confounding, side, () => {}).value;
        near(t, await steadyStateBound(model, policy, confounding, side), total(3001) - total(3000), 1e-7);
      }
    }
  }
});

test('it equals the program in occupancies and flows, written out in full', async (t) => {
  const minimise = await linearSolver();
  for (const { model, policy, environment } of [endless, ...random]) {
    const { stateStart, pairStart, action, propensity, probability, reward, next } = model.tables[0];
    const [gamma, states] = [3, [...model.start.keys()]];
    const flow = (i) => states.length + i;
    const equal = (terms, value = 0) => ({ terms, low: value, high: value });
    const constraints = [
      equal(
        states.map((state) => [state, 1]),
        1,
      ),
    ];
    for (const state of states) {
      constraints.push(
        equal([[state, -1], ...[...next.keys()].filter((i) => next[i] === state).map((i) => [flow(i), 1])]),
      );
      for (let pair = stateStart[state]; pair < stateStart[state + 1]; pair++) {
        const [target, pi] = [environment.evaluation[state][action[pair]], propensity[pair]];
        const own = [...next.keys()].slice(pairStart[pair], pairStart[pair + 1]);
        constraints.push(equal([[state, -target], ...own.map((i) => [flow(i), 1])]));
        for (const i of own) {
          const beyond = (factor) => [
            [flow(i), 1],
            [state, -target * probability[i] * (pi + (1 - pi) * factor)],
          ];
          constraints.push(
            { terms: beyond(1 / gamma), low: 0, high: Infinity },
            { terms: beyond(gamma), low: -Infinity, high: 0 },
          );
        }
      }
    }
    const cost = [...states.map(() => 0), ...reward];
    const { value } = minimise({ cost, variables: cost.map(() => ({ low: 0, high: Infinity })), constraints });
    near(t, await steadyStateBound(model, policy, { gamma }), value, 1e-7);
  }
});

test('a chain that cycles gets its average reward', async (t) => {
  const model = modelOf([
    [0, 0, 1, 1],
    [1, 0, 4, 0],
  ]);
  near(t, await steadyStateBound(model, everywhere(model, [1]), { gamma: 2 }), 2.5);
});

test('a chain for which it has no meaning gets the reason', async (t) => {
  const refusal = (rows, message) => {
    const model = modelOf(rows);
    return t.throwsAsync(steadyStateBound(model, everywhere(model, [1]), { gamma: 2 }), {
      name: 'InputError',
      message,
    });
  };
  await refusal(
    [
      [0, 0, 1, 0],
      [0, 0, 1, END],
    ],
    /episodes end/,
  );
  await refusal(
    [
      [0, 0, 0, 1],
      [0, 0, 0, 2],
      [1, 0, 1, 1],
      [2, 0, 2, 2],
    ],
    /more than one separate set/,
  );
});

test('too many states are refused before any program is solved, in a resample too', async (t) => {
  const model = modelOf(Array.from({ length: 2500 }, (_, state) => [state, 0, state % 2, (state + 1) % 2500]));
  for (const resampled of [undefined, true]) {
    const refused = steadyStateBound(model, everywhere(model, [1]), { gamma: 2 }, 'lower', { resampled });
    await t.throwsAsync(refused, { name: 'InputError', message: /limit of 2000/ });
  }
});
