// Simulated studies whose true values are known, each asked as an analyst would ask it.
import { join } from 'node:path';
import test from 'ava';

import { evaluate } from '../../src/index.js';
import { ROOT } from '../support/commands.js';
import { covers } from '../support/models.js';
import { refuses } from './support.js';

const PANEL = { episode: 'id', state: 'L', action: 'A' };
const MODEL = { action: 'a', reward: 'y' };

function ask(name, options) {
  const log = join(ROOT, 'test/fixtures/questions', `${name}.csv.gz`);
  return evaluate({ log, policy: 'always 1', gamma: 1, ...options }, { workers: 1 });
}

function near(t, actual, expected, tolerance) {
  t.true(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

const VALUES = [
  { name: 'survey-weights', options: { weight: 'weight' }, value: 0.52, practice: 0.545, widthOfTables: 0.12 },
  { name: 'logged-propensity', options: { propensity: 'pscore' }, value: 0.35, practice: 0.375, widthOfTables: 0.07 },
  {
    name: 'policy-column',
    options: { ...MODEL, state: 'g', policy: 'column recommended' },
    value: 0.899,
    widthOfTables: 0.1,
  },
  {
    name: 'dropout',
    options: { ...PANEL, step: 't0', reward: 'Y', rewardTiming: 'end' },
    value: 0.747,
    practice: 0.641,
    widthOfTables: 0.06,
  },
  {
    name: 'competing-event',
    options: { ...PANEL, step: 't0', reward: 'd.D ? 0 : d.Y', terminal: 'd.D || d.Y' },
    value: 0.185,
    practice: 0.251,
    widthOfTables: 0.05,
  },
  {
    name: 'start-stop',
    options: { ...PANEL, step: 'tstart', stop: 'tstop', reward: 'event', terminal: 'event' },
    value: 0.275,
    practice: 0.327,
    widthOfTables: 0.065,
  },
  {
    name: 'wide',
    options: { wide: true, state: 'L', action: 'A', reward: 'Y' },
    value: 0.65,
    practice: 0.543,
    widthOfTables: 0.06,
  },
];

// A result for a lasting factor has the fresh one's bounds beside it, so each call tests both.
for (const fit of ['tables', 'regression']) {
  for (const { name, options, value, practice, widthOfTables } of VALUES) {
    test.serial(`${name}, by ${fit}`, async (t) => {
      const { bounds, logged } = await ask(name, { ...options, fit, gamma: [1, 1.5] });
      const [plain, confounded] = bounds;
      // Regression does not assume that the state is all that matters, and pays for it in width.
      const width = fit === 'tables' ? widthOfTables : 1.5 * widthOfTables;
      for (const range of [plain, plain.fresh]) covers(t, range, value, width);
      if (practice) covers(t, logged, practice, width);
      for (const { lower, upper } of [confounded, confounded.fresh]) t.true(lower < plain.lower && plain.upper < upper);
    });
  }

  test.serial(`two-policies, by ${fit}`, async (t) => {
    const { bounds, verdicts } = await ask('two-policies', { fit, baseline: 'always 0' });
    near(t, bounds[0].gain.lower, 0.1, 0.005);
    for (const { tippingGamma } of [verdicts[0], verdicts[0].fresh]) near(t, tippingGamma, 1.25, 0.02);
  });

  test.serial(`lower-is-better, by ${fit}`, async (t) => {
    const options = { fit, reward: 'dropout', minimise: true, gamma: [1, 2] };
    const { logged, bounds, verdicts } = await ask('lower-is-better', options);
    near(t, logged.lower, 0.17, 0.005);
    near(t, bounds[0].lower, 0.14, 0.005);
    for (const { lower, upper } of [bounds[1], bounds[1].fresh]) {
      near(t, lower, 0.105, 0.005);
      near(t, upper, 0.21, 0.005);
    }
    t.is(verdicts[0].verdict, 'better');
  });

  test.serial(`no-events, by ${fit}`, async (t) => {
    t.is((await ask('no-events', { fit })).verdicts[0].verdict, 'undecided');
  });

  test.serial(`delayed-outcome, by ${fit}`, async (t) => {
    const policy = 'treat if state == "intake" else as logged';
    const { bounds, verdicts } = await ask('delayed-outcome', { fit, policy, gamma: [1, 1.5] });
    near(t, bounds[0].lower, 0.58, 0.005);
    // Tables are exact. A regression that fits less than perfectly may only widen the bound.
    const widening = fit === 'tables' ? 0 : 0.01;
    t.true(bounds[1].lower < 0.4834 && bounds[1].lower > 0.4832 - widening, String(bounds[1].lower));
    near(t, verdicts[0].tippingGamma, 1.381, fit === 'tables' ? 0.001 : 0.03);
  });
}

test.serial('a column of probabilities', async (t) => {
  covers(
    t,
    (await ask('policy-column', { ...MODEL, covariates: 'g,x', policy: 'column p_treat' })).bounds[0],
    0.803,
    0.1,
  );
});

test.serial('five continuous confounders hide no effect, as covariates or as the state', async (t) => {
  for (const option of ['covariates', 'state']) {
    const { fit, bounds, verdicts } = await ask('five-covariates', {
      ...MODEL,
      [option]: 'x1,x2,x3,x4,x5',
      gamma: [1, 2],
    });
    t.deepEqual([fit, verdicts[0].verdict], ['regression', 'undecided']);
    covers(t, bounds[0], 0, 0.3);
    near(t, bounds[1].upper - bounds[1].lower, 2 * 0.273, 0.06);
  }
});

test.serial('the remedies that are offered are the ones that give the right values', async (t) => {
  const offers = async (name, options, remedy) => {
    const { message } = await refuses(t, ask(name, { ...PANEL, ...options }), remedy);
    t.notRegex(message, /--drop-missing|--gaps ignore|\?\? 0/);
  };
  await offers('dropout', { step: 't0', reward: 'Y' }, /Give --reward-timing end\.$/);
  for (const rewardTiming of [undefined, 'end']) {
    await offers(
      'competing-event',
      { step: 't0', reward: 'Y', rewardTiming },
      /d\.died \? 0 : .*either event with --terminal/,
    );
  }
  await offers('start-stop', { step: 'tstart', reward: 'event' }, /Give --stop "tstop"/);
  await refuses(t, ask('survey-weights', {}), /Give --weight "weight"/);
  await refuses(t, ask('logged-propensity', {}), /Give --propensity "pscore"/);
});

test.serial('with delayed entry, the first line says where the clock starts', async (t) => {
  const options = { episode: 'id', step: 'year', state: 'group', action: 'A', reward: 'died', terminal: 'died' };
  t.regex(
    (await ask('delayed-entry', { ...options, fit: 'tables' })).data.description,
    /each clock starts at the episode's first row/,
  );
});
