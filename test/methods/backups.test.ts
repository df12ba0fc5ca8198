import test from 'ava';

import { tabulated } from '../../src/environments/mdp.js';
import { PartitionFill } from '../../src/methods/tables/backups/partition-fill.js';
import { BranchFill } from '../../src/methods/tables/backups/branch-fill.js';
import { rarerPosterior, worstDirection } from '../../src/methods/tables/backups/knapsack.js';
import { bound } from '../../src/methods/tables/bounds.js';
import { linearSolver } from '../../src/methods/linear-program.js';
import { STATE_OFFSET } from '../../src/methods/tables/branches.js';
import { selectionAt } from '../../src/methods/tables/selection.js';
import { END } from '../../src/model/episodes.js';
import { tabulateWeighted } from '../../src/model/tabulate.js';
import {
  distribution,
  eachSeed,
  everywhere,
  integer,
  modelOf,
  near,
  number,
  ONE_STEP,
  oneState,
  reference,
} from '../support/models.js';

const minimise = await linearSolver();
const cases = JSON.parse(reference('backups.json')).map((entry) => ({ ...entry, delta: number(entry.delta) }));

function lower(actions, confounding) {
  const { model, policy } = oneState(actions);
  return bound(model, policy, ONE_STEP, confounding, 'lower');
}

const box = (q, k) => (q >= 1 ? [1, 1] : k === Infinity ? [0, 1] : [q / (q + k * (1 - q)), (k * q) / (k * q + 1 - q)]);
const sumsToOne = (variables) => ({ terms: variables.map((variable) => [variable, 1]), low: 1, high: 1 });

/** The paper's program for one pair at a fixed posterior, with both levels' laws as variables. */
function fixedPosterior(probabilities, values, p, w, delta) {
  const n = values.length;
  const limits = probabilities.map((q) => ({ low: box(q, delta)[0], high: box(q, delta)[1] }));
  return minimise({
    cost: [...values.map((value) => p * value), ...values.map((value) => (1 - p) * value)],
    variables: [...limits, ...limits],
    constraints: [
      sumsToOne([...values.keys()]),
      ...probabilities.map((q, i) => ({
        terms: [
          [i, w],
          [n + i, 1 - w],
        ],
        low: q,
        high: q,
      })),
    ],
  }).value;
}

const randomAction = (random, propensity, target) => {
  const size = integer(random, 1, 12);
  return {
    propensity,
    target,
    probabilities: distribution(random, size),
    values: tabulated(size, () => integer(random, -9, 9)),
  };
};

for (const [method, key] of [
  ['any-confounder', 'any'],
  ['robust-mdp-per-action', 'binaryPerAction'],
  ['robust-mdp', 'binary'],
]) {
  test(`${method} gives the reference backups`, (t) => {
    t.is(cases.length, 80);
    for (const { actions, gamma, delta, p, lower: expected } of cases) {
      near(t, lower(actions, { method, gamma, delta, p }).value, expected[key], 1e-6);
    }
  });
}

test('confounded FQE agrees with its linear program', (t) => {
  eachSeed('confounded FQE', 60, (random) => {
    const [propensity, gamma] = [0.05 + 0.9 * random.double(), 1 + 10 * random.double()];
    const action = randomAction(random, propensity, 1);
    const { probabilities, values } = action;
    const { value } = minimise({
      cost: values.map((y, i) => y * probabilities[i]),
      variables: values.map(() => ({
        low: propensity + (1 - propensity) / gamma,
        high: propensity + (1 - propensity) * gamma,
      })),
      constraints: [{ terms: [...probabilities.entries()], low: 1, high: 1 }],
    });
    near(
      t,
      lower([action, randomAction(random, 1 - propensity, 0)], { method: 'confounded-fqe', gamma }).value,
      value,
      1e-8,
    );
  });
});

for (const Kernel of [PartitionFill, BranchFill]) {
  test(`${Kernel.name} and the plain knapsack agree with the fixed-posterior program, step after warm-started step`, (t) => {
    eachSeed('knapsack', 40, (random, seed) => {
      const states = integer(random, 1, 12);
      const rows = tabulated(integer(random, 1, 60), () => [
        0,
        0,
        integer(random, -20, 20) / 4,
        integer(random, END, states - 1),
        integer(random, 1, 9),
      ]);
      const model = modelOf([...rows, [states - 1, 1, 0, END]]);
      const chosen = selectionAt(model, everywhere(model, [1, 0]), {}, 0).chosen;
      const { probability, reward, next, pairStart } = chosen.table;
      const [p, w, sign] = [random.double(), random.double(), seed % 2 ? 1 : -1];
      const delta = seed % 4 < 2 ? Infinity : 1 + 8 * random.double();
      const kernel = new Kernel(chosen, sign, { prior: Float64Array.of(p), posterior: Float64Array.of(w) }, delta);
      const future = new Float64Array(model.stateCount + STATE_OFFSET);
      const q = new Float64Array(1);
      for (const jolt of [0, 0.01, 0.3, 20, 0, 1, 0.1]) {
        for (let slot = STATE_OFFSET; slot < future.length; slot++) future[slot] += jolt * integer(random, -2, 2);
        kernel.run(future, q);
        const values = tabulated(pairStart[1], (i) => sign * reward[i] + future[next[i] + STATE_OFFSET]);
        const logged = probability.subarray(0, pairStart[1]);
        const direction = worstDirection(logged, Float64Array.from(values), rarerPosterior(p, w), delta);
        const plain = values.reduce((sum, value, i) => sum + (logged[i] + Math.abs(p - w) * direction[i]) * value, 0);
        near(t, q[0], plain, 1e-10);
        near(t, plain, fixedPosterior([...logged], values, p, w, delta), 1e-7);
      }
    });
  });
}

test('the two kernels agree through ties, outliers, no room and any surplus, and on the worst law', (t) => {
  eachSeed('awkward knapsacks', 200, (random, seed) => {
    const rewardOf = [() => integer(random, 0, 3), () => random.double(), () => 1 / random.double() ** 2][seed % 3];
    const rows = tabulated(integer(random, 1, 300), () => [0, 0, rewardOf(), integer(random, END, 3)]);
    const model = modelOf([...rows, [3, 1, 0, END]]);
    const { chosen } = selectionAt(model, everywhere(model, [1, 0]), {}, 0);
    const posterior = Float64Array.of(seed % 7 ? random.double() : 0);
    const prior = seed % 5 ? Float64Array.of(random.double()) : posterior;
    const surplus = Float64Array.of(seed % 4 ? 0 : 2 * random.double() - 1);
    const [sign, delta] = [random.double() < 0.5 ? 1 : -1, random.double() < 0.5 ? Infinity : 3];
    const kernels = [PartitionFill, BranchFill].map(
      (Kernel) => new Kernel(chosen, sign, { prior, posterior, surplus }, delta),
    );
    for (const spread of [0, 1, 1, 100, 0, 0.01]) {
      const future = new Float64Array(model.stateCount + STATE_OFFSET).map(() => spread * integer(random, -2, 2));
      const [expected, actual] = kernels.map((kernel) => {
        const [q, law] = [new Float64Array(1), new Float64Array(future.length)];
        kernel.run(future, q);
        kernel.follow(0, 1, law);
        const total = law.reduce((sum, mass) => sum + mass);
        near(t, total, 1 + surplus[0], 1e-10);
        return { q: q[0], later: law.reduce((sum, mass, slot) => sum + mass * future[slot], 0) };
      });
      near(t, actual.q, expected.q, 1e-9 * (1 + Math.abs(expected.q)));
      // With ties, the worst law is not unique.
      if (seed % 3 > 0) near(t, actual.later, expected.later, 1e-8);
    }
  });
});

test('the two kernels agree on a table of a million distinct rewards', (t) => {
  eachSeed('blocks', 1, (random) => {
    const size = 1_200_000;
    const column = (least, greatest) => new Int32Array(size).map(() => integer(random, least, greatest));
    const numbers = () => new Float64Array(size).map(() => random.double());
    const rows = { stateCount: 3, actionCount: 2, state: column(0, 2), action: column(0, 1), next: column(END, 2) };
    const model = tabulateWeighted({ ...rows, reward: numbers() }, numbers(), Float64Array.of(1, 1, 1));
    const { chosen } = selectionAt(model, everywhere(model, [0.5, 0.5]), {}, 0);
    const tilts = { prior: numbers().subarray(0, 6), posterior: numbers().subarray(0, 6) };
    for (const [sign, delta] of [1, -1].flatMap((side) => [
      [side, Infinity],
      [side, 3],
    ])) {
      const kernels = [PartitionFill, BranchFill].map((Kernel) => new Kernel(chosen, sign, tilts, delta));
      const [expected, actual] = kernels.map(() => new Float64Array(6));
      for (const shift of [0, 1e-4, 0.4]) {
        const future = Float64Array.of(0, 0, shift, -shift, 0.1);
        kernels[0].run(future, expected);
        kernels[1].run(future, actual);
        actual.forEach((q, row) => near(t, q, expected[row], 1e-10));
      }
    }
  });
});

test('the s-rectangular bound is at or below every point of a grid of policies, and close to the best', (t) => {
  eachSeed('grid', 3, (random) => {
    const [propensities, targets] = [distribution(random, 3, 0.3), distribution(random, 3)];
    const actions = propensities.map((propensity, a) => randomAction(random, propensity, targets[a]));
    const [gamma, delta, p] = [3, 4, 0.35];
    const [first, second] = propensities.map((propensity) => box(propensity, gamma));
    let best = Infinity;
    for (let i = 0; i <= 20; i++) {
      for (let j = 0; j <= 20; j++) {
        const given = [first[0] + ((first[1] - first[0]) * i) / 20, second[0] + ((second[1] - second[0]) * j) / 20];
        given.push(1 - given[0] - given[1]);
        const isAllowed = propensities.every((propensity, a) =>
          [given[a], (propensity - p * given[a]) / (1 - p)].every(
            (q) => q >= box(propensity, gamma)[0] - 1e-12 && q <= box(propensity, gamma)[1] + 1e-12,
          ),
        );
        if (!isAllowed) continue;
        const q = actions.map((action, a) =>
          fixedPosterior(action.probabilities, action.values, p, (p * given[a]) / action.propensity, delta),
        );
        best = Math.min(
          best,
          q.reduce((sum, value, a) => sum + targets[a] * value, 0),
        );
      }
    }
    const { value } = lower(actions, { method: 'robust-mdp', gamma, delta, p });
    t.true(value <= best + 1e-8);
    near(t, value, best, 0.05);
  });
});

test('a capped search returns a valid bound, and a gap that reaches the exact one', (t) => {
  let stoppedEarly = 0;
  for (const { actions, gamma, delta, p, lower: exact } of cases) {
    for (const maxSplits of [0, 1, 3]) {
      const { value, gap } = lower(actions, { method: 'robust-mdp', gamma, delta, p, maxSplits });
      t.true(value <= exact.binary + 1e-7 && value + gap >= exact.binary - 1e-7);
      t.true(value >= exact.binaryPerAction - 1e-7);
      if (gap > 1e-4) stoppedEarly++;
    }
  }
  t.true(stoppedEarly > 20);
});

test('fixing p at a half is optimistic', (t) => {
  const actions = [
    { propensity: 0.1, target: 1, probabilities: [0.5, 0.5], values: [0, 1] },
    { propensity: 0.9, target: 0, probabilities: [1], values: [0] },
  ];
  near(t, lower(actions, { method: 'robust-mdp', gamma: 3 }).value, 0.304, 5e-4);
  near(t, lower(actions, { gamma: 3 }).value, 0.2);
});

test('an infinite Γ is the limit of large ones', (t) => {
  for (const { actions, delta, p } of cases) {
    for (const method of ['any-confounder', 'robust-mdp', 'robust-mdp-per-action']) {
      const at = (gamma) => lower(actions, { method, gamma, delta, p }).value;
      near(t, at(Infinity), at(1e9), 1e-5, method);
    }
  }
});
