import test from 'ava';
import { deviation, mean } from 'd3-array';

import { HELD_OUT_LONG_WORLDS } from '../../../bench/pooled/held-out-worlds.js';
import { fitWorld, measureLong } from '../../../bench/pooled/study.js';
import { exactBounds } from '../../../bench/pooled/truth.js';
import { always, treating } from '../../../bench/pooled/world.js';
import { LONG_WORLDS, longWorld } from '../../../bench/pooled/worlds.js';
import { AS_LOGGED } from '../../../src/model/policy.js';

const width = ({ lower, upper }) => upper - lower;
const holds = ({ interval }, truth) => interval.lower <= truth.lower && truth.upper <= interval.upper;
const within = (t, value, least, most) =>
  t.true(least <= value && value <= most, `${value} is outside ${least} to ${most}`);

// With 1,500 rows a width has a standard error of about 4%, so these are the study's limits less two of those.
const RATIOS = [0.87, 1.3] as const;
const short = { ...longWorld('Reward'), episodes: 150, steps: 10, record: ({ z }) => [z], grid: [-3.6, 3.6, 0.2] };

for (const [name, change] of Object.entries({
  'a threshold': {},
  'a limit on Δ': { delta: 1.5 },
  'a discount': { discount: 0.8 },
  'a horizon past the log': { horizon: 20 },
  'an endless horizon': { horizon: Infinity, discount: 0.6 },
  'a lottery': {
    policy: {
      threshold: 0,
      below: [
        [0, 0.2],
        [1, 0.8],
      ],
      above: [
        [0, 0.6],
        [1, 0.4],
      ],
    },
  },
  'a policy that is partly as logged': { policy: { threshold: 0, below: [[1, 1]], above: [[AS_LOGGED, 1]] } },
})) {
  test(`both kinds of bound match the recursion on the true laws, for ${name}`, async (t) => {
    const world = { ...short, ...change };
    const ask = await fitWorld(world, 0);
    for (const strength of [{ gamma: 2, isFresh: true }, { gamma: 1.5 }]) {
      const [found, truth] = [await ask(strength), exactBounds(world, strength)];
      t.true(holds(found, truth));
      within(t, width(found) / width(truth), ...RATIOS);
    }
  });
}

test('a slice of the coverage study holds the truth where the action is rare and does nothing', async (t) => {
  // At 95%, fewer than 6 of 8 has a probability of 0.6%.
  const figures = await measureLong({ ...longWorld('Rare action'), grid: [-4, 4, 0.2] }, 8);
  for (const { coverage, quantity } of figures) t.true(coverage >= 6 / 8, quantity);
  // With 240 such rows an occasional log is far too wide, so only the whole study can limit the mean width from above.
  for (const { widthRatio } of figures.slice(2)) t.true(widthRatio >= RATIOS[0]);
});

test("each world's grid has an edge at its policy's threshold, or its truth would be another policy's", (t) => {
  for (const { name, policy, grid } of [...LONG_WORLDS, ...HELD_OUT_LONG_WORLDS]) {
    const gaps = (policy.threshold - grid[0]) / grid[2];
    if (String(policy.below) !== String(policy.above)) t.true(Math.abs(gaps - Math.round(gaps)) < 1e-6, name);
  }
});

// A trait that only shifts the rewards leaves the true width as it is, and draws the cells away from z.
const volatile = { ...longWorld('Volatile'), reward: ({ trait }) => trait, record: ({ z, trait }) => [z, trait] };

// Each fails without one part of loss-scale.ts. The true widths are those of the coverage study.
for (const [world, kind, truth, cause] of [
  [longWorld('Wear'), 'fresh', 0.957, 'values rise and fall with the steps that remain'],
  [volatile, 'fresh', 10.318, 'the action is rare where outcomes are noisy'],
  [longWorld('Trend'), 'lasting', 29.35, 'the action is rare while most of the return remains'],
  [longWorld('Lifelong treatment'), 'fresh', 0.0302, 'few events bear on the loss'],
] as const) {
  test(`the ${kind} bounds have their true width where ${cause}`, async (t) => {
    const ask = await fitWorld(world, 1000);
    within(t, width(await ask({ gamma: world.gamma[kind], isFresh: kind === 'fresh' })) / truth, 0.95, 1.3);
  });
}

// The state rises with the step, and so does the noise, whatever the state.
const noisier = {
  ...longWorld('Drifting'),
  steps: 20,
  episodes: 600,
  move: ({ z }, _, shock) => 0.9 * z + 0.15 + 0.3 * shock,
  reward: ({ z }) => z,
  noise: 0.3,
  spread: ({ step }) => 1 + step / 2,
  record: ({ z }) => [z],
  grid: [-3, 5, 0.1],
};

test('noise that grows with the step is not put down to the state', async (t) => {
  const losses = { lower: 0, upper: 0 };
  for (let seed = 0; seed < 8; seed++) {
    const ask = await fitWorld({ ...noisier, behaviour: () => treating(0.5) }, seed);
    const [{ lower: value }, { lower, upper }] = [await ask({ gamma: 1 }), await ask({ gamma: 4, isFresh: true })];
    losses.lower += value - lower;
    losses.upper += upper - value;
  }
  // With one propensity and normal shocks the true losses are equal. Over eight logs their ratio has a standard error of 3%.
  within(t, losses.upper / losses.lower, 0.92, 1.08);
});

test('the interval allows for the fitted slope where a hidden factor holds episodes at the edge of the log', async (t) => {
  const walk = {
    ...longWorld('Drifting'),
    episodes: 100,
    steps: 15,
    move: ({ z }, _, shock) => z + 0.1 + 0.3 * shock,
    reward: ({ z }) => 0.5 * z,
    noise: 1,
    spread: undefined,
    record: ({ z }) => [z],
  };
  const found = [];
  for (let seed = 0; seed < 40; seed++) found.push(await (await fitWorld(walk, seed))({ gamma: 4, isFresh: true }));
  // A limit lies 1.96 standard deviations out, and forty logs measure one to 11%.
  const reach = mean(found, ({ lower, interval }) => lower - interval.lower);
  within(t, reach / deviation(found, ({ lower }) => lower), 1.96 * 0.89, 1.96 * 1.33);
});

test('the bounds keep their width where the action is rare at the noisy steps', async (t) => {
  const world = { ...noisier, behaviour: ({ step }) => treating(0.95 - 0.04 * step) };
  const strength = { gamma: 1.5, isFresh: true };
  const ask = await fitWorld(world, 0);
  within(t, width(await ask(strength)) / width(exactBounds(world, strength)), 0.95, 1.3);
});

test('where only the first steps are confounded, the loss is that of their own propensities', async (t) => {
  const world = { ...short, behaviour: ({ step }) => treating(0.1 + 0.08 * step), policy: always(1), episodes: 300 };
  const ask = await fitWorld(world, 0);
  for (const isFresh of [true, false]) {
    const strength = { gamma: 2, isFresh, confoundedSteps: 2 };
    within(t, width(await ask(strength)) / width(exactBounds(world, strength)), ...RATIOS);
  }
});
