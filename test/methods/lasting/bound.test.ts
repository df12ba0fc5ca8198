import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import test from 'ava';

import { evaluate } from '../../../src/index.js';
import { lastingBound } from '../../../src/methods/lasting/bound.js';
import { exponentialBound } from '../../../src/methods/lasting/exponential.js';
import { choosePlan } from '../../../src/methods/lasting/plan/choose.js';
import { gridPlan } from '../../../src/methods/lasting/plan/grids.js';
import { outlineOf, planOf } from '../../../src/methods/lasting/plan/plan.js';
import { plannedValue } from '../../../src/methods/lasting/recursion.js';
import { referenceBound } from '../../../src/methods/lasting/reference.js';
import { bounds } from '../../../src/methods/tables/bounds.js';
import { END } from '../../../src/model/episodes.js';
import { signOf } from '../../../src/model/objective.js';
import { randomStream } from '../../../src/model/random.js';
import { indexLog, tabulate } from '../../../src/model/tabulate.js';
import { lastingBounds, pick, randomLog, randomPolicy, SIDES } from '../../support/lasting.js';
import { benchmark, eachSeed, everywhere, integer, modelOf, near, number, reference } from '../../support/models.js';

const path = (relative) => fileURLToPath(new URL(`../../../../${relative}`, import.meta.url));
const SEPSIS = path('../shared/data/icu-sepsis/');

const onGrid = (model, query, nodes) => {
  const plan = gridPlan(outlineOf(model, query, query.objective.horizon), nodes);
  return plannedValue(plan, query);
};

test('infinite data give the reference bounds', (t) => {
  const rows = reference('lasting.csv').trim().split('\n').slice(1);
  t.is(rows.length, 32);
  const settings = {};
  for (const row of rows) {
    const [name, ...numbers] = row.trim().split(',');
    const [gamma, delta, ...expected] = numbers.map(number);
    const { model, policy, environment } = (settings[name] ??= benchmark(name));
    lastingBounds(model, { policy, objective: environment, gamma, delta }).forEach((value, side) =>
      near(t, value, expected[side], 1e-6, row),
    );
  }
});

test('a useless treatment with a delayed outcome tips at 1.381, where a fresh factor never explains it', async (t) => {
  const {
    bounds: [found],
    verdicts: [verdict],
  } = await evaluate({
    log: path('test/fixtures/delayed-outcome.csv.gz'),
    policy: 'treat if state == "intake" else as logged',
    gamma: [1.5],
    bootstrap: 0,
  });
  near(t, found.lower, 0.4833, 5e-5);
  near(t, verdict.tippingGamma, 1.381, 5e-4);
  t.is(verdict.fresh.tippingGamma, Infinity);
});

(existsSync(SEPSIS) ? test : test.skip)('ICU-Sepsis has the reference bounds (needs ../shared/data)', async (t) => {
  const result = await evaluate({
    table: `${SEPSIS}transitions.csv`,
    initial: `${SEPSIS}initial.csv`,
    policy: `${SEPSIS}greedy-policy.csv`,
    horizon: 50,
    gamma: [1.05, 1.1, 1.5, 2],
    delta: [Infinity, 1.5, 2],
  });
  for (const [gamma, delta, lower, upper] of [
    [1.05, Infinity, 0.767545, 0.893334],
    [1.1, Infinity, 0.558773, 0.905907],
    [1.5, Infinity, 0.320766, 0.929398],
    [1.5, 1.5, 0.507167, 0.909923],
    [2, 2, 0.363641, 0.924718],
  ]) {
    const found = result.bounds.find((row) => row.gamma === gamma && row.delta === delta);
    near(t, found.lower, lower, 1e-6);
    near(t, found.upper, upper, 1e-6);
  }
  near(t, result.verdicts[0].tippingGamma, 1.046686, 2e-6);
});

test('the kernel equals the plain recursion, with gaps in the data, censoring and logged propensities', (t) => {
  eachSeed('kernel', 150, (random, seed) => {
    const rewards = pick(random, [
      [0, 1],
      [-1, 0, 3],
      [0.1, 0.2, 0.7],
      [Math.PI, -Math.E, 1e3],
    ]);
    const log = randomLog(random, {
      episodes: pick(random, [8, 40]),
      actions: 3,
      censoring: 0.1,
      pay: () => pick(random, rewards),
    });
    const propensity = seed % 5 === 0 ? log.reward.map(() => 0.1 + 0.8 * random.double()) : undefined;
    const model = tabulate(indexLog({ ...log, propensity }, pick(random, ['pooled', 'per-step'])));
    const question = {
      policy: randomPolicy(random, model),
      objective: { horizon: 3, discount: pick(random, [1, 0.9]), minCount: pick(random, [0, 3]) },
      gamma: pick(random, [1, 1.0001, 1.3, 4, Infinity]),
      delta: pick(random, [1.2, 3, Infinity]),
      confoundedSteps: pick(random, [undefined, undefined, 1, 2]),
    };
    lastingBounds(model, question).forEach((value, side) =>
      near(t, value, referenceBound(model, { ...question, side: SIDES[side] }), 1e-8, `seed ${seed}`),
    );
  });
});

test('Γ = 1 and Δ = 1 are FQE exactly, and a grid leaves it continuously', (t) => {
  eachSeed('nominal', 4, (random) => {
    const model = tabulate(indexLog(randomLog(random, { episodes: 400, pay: () => random.double() }), 'pooled'));
    const question = { policy: randomPolicy(random, model), objective: { horizon: 6, discount: 0.95 } };
    const { lower, upper } = bounds(model, question.policy, question.objective, { method: 'fqe', gamma: 1 });
    t.deepEqual(lastingBounds(model, { ...question, gamma: 1 }), [lower, upper]);
    t.deepEqual(lastingBounds(model, { ...question, gamma: 3, delta: 1 }), [lower, upper]);
    t.truthy(choosePlan(model, { ...question, side: 'lower' }).plan.grid);
    lastingBounds(model, { ...question, gamma: 1 + 1e-9 }).forEach((value, side) =>
      near(t, value, [lower, upper][side], 1e-8),
    );
  });
});

test('a grid is never narrower than the exact bound, and within 1% of the width', (t) => {
  const kinds = [
    (random) => random.double(),
    (random) => Math.exp(6 * random.double() ** 2),
    (random) => (random.double() < 0.7 ? 0 : 100 * random.double() - 20),
  ];
  eachSeed('grid', 3, (random, seed) => {
    // Rewards in 400ths of their range are too many to keep, and few enough for a far longer exact pass to check.
    const pay = (next) => Math.round([400, 1, 4][seed % 3] * kinds[seed % 3](random)) + 20 * next;
    const model = tabulate(indexLog(randomLog(random, { episodes: 300, pay }), 'pooled'));
    const question = { policy: everywhere(model, [0.3, 0.7]), objective: { horizon: 6, discount: 1 }, delta: Infinity };
    for (const gamma of [1.001, 1.5, 10]) {
      const exact = SIDES.map((side) => {
        const query = { ...question, gamma, side };
        t.truthy(choosePlan(model, query).plan.grid);
        const everyReturn = planOf(outlineOf(model, query, 6));
        return signOf(side) * plannedValue(everyReturn, query);
      });
      const [lower, upper] = lastingBounds(model, { ...question, gamma });
      t.true(lower <= exact[0] && upper >= exact[1]);
      t.true(upper - lower < 1.01 * (exact[1] - exact[0]), `seed ${seed}, Γ ${gamma}`);
    }
  });
});

test('any grid only widens the bound, and leaving nodes out widens it further', (t) => {
  eachSeed('coarser', 40, (random) => {
    const log = randomLog(random, { episodes: 12, censoring: 0.1, pay: () => integer(random, -3, 9) ** 3 });
    const model = tabulate(indexLog(log, pick(random, ['pooled', 'per-step'])));
    const query = {
      policy: randomPolicy(random, model),
      objective: { horizon: 3, discount: 0.9 },
      gamma: pick(random, [1.1, 3, Infinity]),
      delta: pick(random, [2, Infinity]),
      side: pick(random, SIDES),
    };
    const plan = gridPlan(outlineOf(model, query, 3), pick(random, [8, 40]));
    const grid = plan.grid.map((nodes) => nodes.filter((_, at) => at % 2 === 0 || at === nodes.length - 1));
    const [fine, coarse] = [plan, { ...plan, grid }].map((on) => plannedValue(on, query));
    t.true(coarse <= fine + 1e-9 && fine <= signOf(query.side) * referenceBound(model, query) + 1e-9);
  });
});

test('the bound contains the fresh one, and widens with Γ and Δ', (t) => {
  eachSeed('order', 16, (random, seed) => {
    const pay = () => (seed % 2 === 0 ? random.double() : integer(random, 0, 1));
    const model = tabulate(indexLog(randomLog(random, { episodes: 30, actions: 3, censoring: 0.05, pay }), 'pooled'));
    const question = { policy: randomPolicy(random, model), objective: { horizon: 5, discount: 1 } };
    const holds = ([lower, upper], inner) =>
      t.true(lower <= inner[0] + 1e-10 && upper >= inner[1] - 1e-10, `seed ${seed}`);
    const strengths = [1, 1.01, 1.5, 4, Infinity];
    const found = strengths.map((gamma) =>
      strengths.map((delta) => lastingBounds(model, { ...question, gamma, delta })),
    );
    strengths.forEach((gamma, g) =>
      strengths.forEach((delta, d) => {
        const fresh = bounds(model, question.policy, question.objective, { gamma, delta });
        holds(found[g][d], [fresh.lower, fresh.upper]);
        if (g > 0) holds(found[g][d], found[g - 1][d]);
        if (d > 0) holds(found[g][d], found[g][d - 1]);
      }),
    );
  });
});

/** Tosses a fair coin for a reward of 0 or 1 at every step, whichever of two equally common actions is taken. */
const coin = modelOf([0, 1].flatMap((action) => [0, 1].map((reward) => [0, action, reward, 0])));
const tosses = (horizon, gamma, discount = 1) =>
  ({
    policy: everywhere(coin, [1, 0]),
    objective: { horizon, discount },
    gamma,
    delta: Infinity,
    side: 'lower',
  }) as const;

test('whole-number rewards stay exact over hundreds of steps', (t) => {
  for (const gamma of [1.001, 1.2]) {
    near(t, lastingBound(coin, tosses(300, gamma)).value, referenceBound(coin, tosses(300, gamma)), 1e-7);
  }
});

test('the exponential bound is never narrower, and closes in as the horizon grows', (t) => {
  eachSeed('exponential', 30, (random) => {
    const log = randomLog(random, { episodes: 15, censoring: 0.1, pay: () => integer(random, -1, 2) });
    const model = tabulate(indexLog(log, 'pooled'));
    const query = {
      policy: randomPolicy(random, model),
      objective: { horizon: pick(random, [4, 25]), discount: 1 },
      gamma: pick(random, [1.01, 2, 1e6, Infinity]),
      delta: pick(random, [2, Infinity]),
      confoundedSteps: pick(random, [undefined, 2]),
      side: pick(random, SIDES),
    };
    t.true(exponentialBound(model, query).value <= signOf(query.side) * lastingBound(model, query).value + 1e-9);
  });
  const [exact, loose] = [lastingBound, exponentialBound].map((of) => 500 - of(coin, tosses(1000, 1.5)).value);
  t.true(loose > exact && loose < 1.03 * exact);
});

test('the longest horizon loses what large deviations say it should', (t) => {
  // The worst case has a share s of heads for which log 2 + s·log s + (1 − s)·log(1 − s) = log β.
  const share = 0.3;
  const beta = 2 * share ** share * (1 - share) ** (1 - share);
  const { value, gap } = lastingBound(coin, tosses(100_000, 2 * beta - 1));
  near(t, value, 100_000 * share, 1);
  t.true(gap > 0);
  near(t, lastingBound(coin, tosses(100_000, Infinity)).value, 0);
});

test('an endless horizon is on the safe side of a long one, and within 1% of its loss', (t) => {
  for (const gamma of [1.001, 1.5]) {
    const endless = lastingBound(coin, tosses(Infinity, gamma, 0.8));
    const fine = onGrid(coin, tosses(120, gamma, 0.8), 4000);
    t.true(endless.value <= fine && fine - endless.value < 0.01 * (2.5 - fine));
    t.true(endless.gap < 1e-6);
  }
});

test('survival is exact at the longest horizon', (t) => {
  const rows = [0, 1].flatMap((action) => [
    [0, action, 0, 0, 6],
    [0, action, 1, END, 3],
    [0, action, 0, END, 1],
  ]);
  const model = modelOf(rows);
  const question = {
    policy: everywhere(model, [1, 0]),
    objective: { horizon: 100_000, discount: 1 },
    gamma: 1.1,
    delta: Infinity,
  };
  // The chance of dying solves F = β·(0.1 + 0.6·F), with β = 1.05.
  const { value, gap } = lastingBound(model, { ...question, side: 'lower' });
  near(t, value, 1 - 0.105 / (1 - 0.63));
  t.true(gap < 1e-9);
});

test('rewards with light tails are put on a lattice, which is never narrower and within 1% of the width', (t) => {
  const random = randomStream(['lattice']);
  const log = randomLog(random, {
    episodes: 200,
    states: 2,
    steps: 12,
    ending: 0.02,
    pay: (next) => 30 * next + integer(random, -20, 80),
  });
  const model = tabulate(indexLog(log, 'pooled'));
  for (const side of SIDES) {
    const problem = { policy: everywhere(model, [0, 1]), objective: { horizon: 12, discount: 1 }, side };
    const everyReturn = planOf(outlineOf(model, problem, 12));
    const { grid } = choosePlan(model, problem).plan;
    near(t, grid[0][1] - grid[0][0], grid[11][1] - grid[11][0]);
    const nominal = plannedValue(everyReturn, { gamma: 1, delta: 1 });
    for (const gamma of [1.001, 3]) {
      const exact = plannedValue(everyReturn, { gamma, delta: Infinity });
      const error = exact - signOf(side) * lastingBound(model, { ...problem, gamma, delta: Infinity }).value;
      t.true(error >= 0 && error < 0.01 * (nominal - exact), `${side}, Γ ${gamma}`);
    }
  }
});

test('steps are not left out where having no data keeps an episode running', (t) => {
  // State 1 was never acted in, so it gets the worst outcome at every step, which is to pay and stay there.
  const model = modelOf([
    [0, 0, 0, END],
    [0, 0, -1, 1],
    [0, 1, 0, END],
    [2, 0, -1e3, END],
  ]);
  const query = {
    policy: everywhere(model, [1, 0]),
    objective: { horizon: 5000, discount: 1 },
    delta: Infinity,
    side: 'lower' as const,
  };
  const nominal = lastingBound(model, { ...query, gamma: 1 }).value;
  near(t, lastingBound(model, { ...query, gamma: 1 + 1e-12 }).value, nominal, 1e-4 * Math.abs(nominal));
});
