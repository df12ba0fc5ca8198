// Columns of many levels that confound, in logs where the action does nothing.
import test from 'ava';
import { mean, median, range } from 'd3-array';

import { Draws, episodesOf, logistic } from '../../bench/coverage/draws.js';
import { near } from '../support/models.js';
import { gainOn } from './regression/support.js';

/** Each level adds `sway`·u to the log odds, and `effect`·u to the reward. */
function wards(draw, { levels, episodes, steps, moves, sway = 1, effect = 0.5, feedback = 0, isLasting }) {
  const u = draw.normals(levels);
  const anyLevel = () => Math.floor(levels * draw.uniform());
  return episodesOf(episodes, steps, () => {
    let [ward, reward, lasting] = [anyLevel(), 0, 0];
    return () => {
      if (moves) ward = anyLevel();
      const x = draw.normal();
      const action = draw.coin(logistic(sway * u[ward] + 0.4 * x + feedback * reward));
      reward = effect * u[ward] + lasting + 0.3 * x + draw.normal();
      if (isLasting) lasting += effect * u[ward];
      return { ward, x, action, reward };
    };
  });
}

const [AS_CODES, AS_TEXT] = [{}, { bins: ['ward=none'] }];

async function gainsOn(world, options, count = 4) {
  const gains = [];
  for (const seed of range(count)) {
    const draw = new Draws(['levels', seed]);
    const log = typeof world === 'function' ? world(draw) : wards(draw, world);
    const { lower, upper, ciLower, ciUpper } = await gainOn(log, {
      covariates: 'ward,x',
      episodeEnd: 'terminal',
      ...options,
    });
    gains.push({ gain: (lower + upper) / 2, error: (ciUpper - upper + lower - ciLower) / 3.92 });
  }
  return gains;
}

/** A 95% interval covers 92% of the time at a bias of half a standard error, and the mean of the logs has its own error. */
function isUnbiased(t, gains) {
  const error = median(gains, (own) => own.error);
  near(
    t,
    mean(gains, ({ gain }) => gain),
    0,
    error * (0.5 + 2 / Math.sqrt(gains.length)),
  );
}

for (const [name, [world, options]] of Object.entries({
  'that an episode keeps': [{ levels: 300, episodes: 1500, steps: 6, effect: 1 }, AS_CODES],
  'with few rows at each step': [{ levels: 1500, episodes: 200, steps: 25, moves: true }, AS_CODES],
  'that still acts once it is left': [{ levels: 300, episodes: 1500, steps: 4, moves: true, isLasting: true }, AS_TEXT],
  'of about one episode, whose actions follow its rewards': [
    { levels: 900, episodes: 1000, steps: 5, feedback: 0.5 },
    AS_TEXT,
  ],
  'of about one decision': [{ levels: 3000, episodes: 4000, steps: 1 }, AS_CODES],
})) {
  test(`a regression adjusts for a level ${name}`, async (t) => {
    isUnbiased(t, await gainsOn(world, { fit: 'regression', ...options }));
  });
}

test('a regression gives codes the gain that it gives their names', async (t) => {
  const world = { levels: 30, episodes: 1000, steps: 5, feedback: 0.5 };
  const [codes, text] = [await gainsOn(world, AS_CODES), await gainsOn(world, AS_TEXT)];
  near(
    t,
    mean(codes, ({ gain }, seed) => (gain - text[seed].gain) / text[seed].error),
    0,
    0.5,
  );
});

const POOLED = { fit: 'pooled', episodeEnd: 'censored' };

for (const [name, world] of Object.entries({
  'that change at each step': { levels: 50, episodes: 100, steps: 30, moves: true },
  'with two long episodes each': { levels: 40, episodes: 80, steps: 100, sway: 0.6, effect: 0.4 },
  'whose effect on the outcome is too weak to find': {
    levels: 50,
    episodes: 100,
    steps: 30,
    moves: true,
    sway: 1.5,
    effect: 0.12,
  },
  'that leave no room for splines': { levels: 120, episodes: 100, steps: 30, moves: true },
})) {
  test(`a pooled regression gives codes ${name} the gain that it gives their names`, async (t) => {
    const [codes, text] = [await gainsOn(world, POOLED), await gainsOn(world, { ...POOLED, ...AS_TEXT })];
    codes.forEach(({ gain }, seed) => near(t, gain, text[seed].gain, text[seed].error));
  });
}

for (const [name, episodes] of Object.entries({ with: 200, without: 100 })) {
  test(`a pooled regression adjusts for the cells of two categories, ${name} room for them`, async (t) => {
    const world = (draw) =>
      wards(draw, { levels: 49, episodes, steps: 20, moves: true }).map(({ ward, ...row }) => ({
        ...row,
        floor: `f${ward % 7}`,
        wing: `w${Math.floor(ward / 7)}`,
      }));
    isUnbiased(t, await gainsOn(world, { ...POOLED, covariates: 'floor,wing,x' }));
  });
}

const PATIENTS = { levels: 1e5, episodes: 150, steps: 20 };

for (const [name, world, options] of [
  [
    'an age, though each episode agrees with itself',
    (draw) => wards(draw, PATIENTS).map((row) => ({ ...row, ward: row.ward % 50 })),
    {},
  ],
  [
    'the size of a site that was assigned its action',
    (draw) => {
      const u = draw.normals(30);
      return wards(draw, { ...PATIENTS, levels: 30, effect: 0 }).map(({ ward, reward, ...row }) => ({
        ...row,
        ward,
        site: ward,
        action: ward % 2,
        reward: reward + u[ward],
      }));
    },
    { cluster: 'site' },
  ],
  [
    'a measurement that a spline follows all but exactly',
    (draw) =>
      episodesOf(200, 100, () => () => {
        const ward = Math.floor(40 * draw.uniform());
        const wobble = 0.07 * Math.sin(ward ** 2);
        return { ward, x: draw.normal(), action: draw.coin(logistic(2 * wobble)), reward: wobble + draw.normal() };
      }),
    {},
  ],
] as const) {
  test(`a pooled regression does not take for codes ${name}`, async (t) => {
    const halved = (draw) => world(draw).map((row) => ({ ...row, ward: row.ward + 0.5 }));
    const [whole, fractional] = [
      await gainsOn(world, { ...POOLED, ...options }),
      await gainsOn(halved, { ...POOLED, ...options }),
    ];
    // Chance takes it for codes in one log of twenty.
    t.true(whole.filter(({ gain }, seed) => Math.abs(gain - fractional[seed].gain) > 1e-6).length <= 1);
  });
}
