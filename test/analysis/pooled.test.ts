import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { deviation } from 'd3-array';
import Papa from 'papaparse';

import { Draws, episodesOf, logistic } from '../../bench/coverage/draws.js';
import { evaluateWorld } from '../../bench/coverage/gain-study.js';
import { NULL_WORLDS } from '../../bench/coverage/null-worlds.js';
import { cartPoleLog, cartPoleQuestion, cartPoleValue } from '../../bench/pooled/cart-pole.js';
import { exactBounds } from '../../bench/pooled/truth.js';
import { longRows } from '../../bench/pooled/world.js';
import { longWorld } from '../../bench/pooled/worlds.js';
import { evaluate } from '../../src/index.js';
import { cli, folderWith, runSweep } from '../support/commands.js';
import { near } from '../support/models.js';

const world = {
  ...longWorld('Reward'),
  episodes: 40,
  steps: 30,
  record: ({ z }, noise) => [z, noise()],
  grid: [-3.6, 3.6, 0.2],
};
const rowsOf = (own) => [...longRows(own, ['test'])];
const rows = rowsOf(world);
const RULE = '1 if x1 < 0 else 0';

const ask = (log, options) =>
  evaluate(
    { log, covariates: ['x1'], terminal: 'done', policy: RULE, gamma: 1, ...options },
    { brief: true, workers: 1 },
  );
const pooling = ({ diagnostics }) => diagnostics.policies[0].pooling;
const reach = ({ ciLower, ciUpper }) => (ciUpper - ciLower) / 2;
const holds = (t, { ciLower, ciUpper }, truth) =>
  t.true(ciLower <= truth && truth <= ciUpper, `${ciLower} to ${ciUpper} misses ${truth}`);
const valueOf = (own) => exactBounds(own, { gamma: 1 }).lower;

/** A new x at each step, and an action that does nothing. */
const independent = (episodes, steps, shift = () => 0) => {
  const draw = new Draws(['pooled']);
  return episodesOf(episodes, steps, () => (step) => {
    const x1 = draw.normal();
    return { x1, action: draw.coin(logistic(x1 + shift(step))), reward: x1 + shift(step) + draw.normal(), done: 0 };
  });
};

test('auto pools thin steps and a horizon past the log, and nothing else', async (t) => {
  t.like(await ask(rows), { fit: 'pooled', fitReason: 'thin steps' });
  const few = rowsOf({ ...world, episodes: 200, steps: 3 });
  t.like(await ask(few), { fit: 'regression' });
  const longer = await ask(few, { horizon: 12 });
  t.like(longer, { fit: 'pooled', fitReason: 'long horizon' });
  holds(t, longer.bounds[0], valueOf({ ...world, horizon: 12 }));
});

test('with only a category recorded, it gives the value of the tables', async (t) => {
  const draw = new Draws(['chain']);
  const log = episodesOf(60, 20, () => {
    let state = draw.pick([1, 1, 1]);
    return () => {
      const [now, action] = [state, draw.coin(0.3 + 0.2 * state)];
      state = draw.pick([1 + 2 * action, 1, 1 + now]);
      return { state: `s${now}`, next: `s${state}`, action, reward: now + draw.normal(), done: 0 };
    };
  });
  // A lower discount would ask mostly of early steps, and so bring in a trend, which tables lack.
  const question = { covariates: undefined, policy: 'always 1', horizon: 'inf', discount: 0.92 };
  const pooled = await ask(log, { ...question, fit: 'pooled' });
  // The pool leaves out the last step.
  const tables = await ask(
    log.filter(({ step }) => step < 19),
    { ...question, fit: 'tables', nextState: 'next' },
  );
  near(t, pooled.bounds[0].lower, tables.bounds[0].lower, 1e-3);
});

test('twelve patients with 2,000 steps each are enough', async (t) => {
  const patients = { ...world, episodes: 12, steps: 2000, horizon: 40 };
  const result = await ask(rowsOf(patients), { horizon: 40 });
  t.like(result, { fit: 'pooled', verdicts: [{ verdict: 'better' }] });
  holds(t, result.bounds[0], valueOf(patients));
});

for (const [name, added] of [
  ['Echo', { history: ['x1'], hasTime: false }],
  ['Trend', { history: [], hasTime: true }],
] as const) {
  test(`in ${name} it adds what confounds the action, and finds no gain`, async (t) => {
    const result = await ask(rowsOf({ ...longWorld(name), episodes: 50 }), {
      policy: 'always 1',
      baseline: 'always 0',
    });
    t.like(pooling(result), added);
    holds(t, result.bounds[0].gain, 0);
  });
}

const shocks = new Draws(['shocks']).normals(40);

for (const [cause, log, options, step] of [
  ['unlike steps', independent(50, 40, (step) => shocks[step]), {}, 0],
  ['last step', independent(40, 20).map((row) => ({ ...row, reward: row.reward + 5 * +(row.step === 19) })), {}, 0],
  ['timetable', independent(40, 20), { policy: '1 if step < 10 else 0' }, 0],
  ['drift', independent(40, 20, (step) => step / 10 - 1), { horizon: 30 }, 20],
] as const) {
  test(`a failed check leaves only what the rewards allow: ${cause}`, async (t) => {
    const result = await ask(log, { fit: 'pooled', policy: 'always 1', ...options });
    t.deepEqual(pooling(result).cutShort, { cause, step });
    const rewards = log.map(({ reward }) => reward);
    const { lower, upper } = result.bounds[0];
    near(t, upper - lower, (result.horizon - step) * (Math.max(...rewards) - Math.min(...rewards)), 1e-3);
  });
}

// The first log is tested whole and the others on a sample. Evenly spaced rows of the last all have step 0.
for (const episodes of [1000, 20_000, 30_000]) {
  test(`a trend that confounds the action is found in exactly ${episodes} episodes`, async (t) => {
    const log = independent(episodes, 4, (step) => step - 1);
    // A shorter horizon would bring in the step whether or not it was found.
    const result = await ask(log, { fit: 'pooled', policy: 'always 1', horizon: 3 });
    t.like(pooling(result), { hasTime: true, cutShort: undefined });
    const { gain } = result.bounds[0];
    // Three standard errors.
    near(t, gain.lower, 0, 1.5 * reach(gain));
  });
}

test('a trend too weak to be found does not bias a short horizon', async (t) => {
  // The slope is two standard errors of the treated rows' own, which pooled would move the value by three of its own.
  const slope = 0.005;
  const results = [];
  for (let seed = 0; seed < 30; seed++) {
    const draw = new Draws(['weak trend', seed]);
    const log = episodesOf(60, 40, () => (step) => {
      return { x1: draw.normal(), action: draw.coin(0.5), reward: slope * step + draw.normal(), done: 0 };
    });
    results.push((await ask(log, { fit: 'pooled', policy: 'always 1', horizon: 5, gamma: 1, delta: 1 })).bounds[0]);
  }
  // A 95% interval misses five times in 30 under once in 60.
  t.true(results.filter(({ ciLower, ciUpper }) => ciLower > 10 * slope || ciUpper < 10 * slope).length < 5);
});

test("the order of a file's episodes changes nothing", async (t) => {
  const log = rowsOf({ ...world, episodes: 500 });
  const [{ bounds }, reversed] = await Promise.all(
    [log, log.toSorted((a, b) => b.episode - a.episode)].map((own) => ask(own, { fit: 'pooled', gamma: 1 })),
  );
  for (const end of ['lower', 'ciLower', 'ciUpper']) near(t, reversed.bounds[0][end], bounds[0][end], 1e-8);
});

test('a trend is not held level past the log, however it came into the model', async (t) => {
  const causeIn = async (log) =>
    pooling(await ask(log, { fit: 'pooled', policy: 'always 1', horizon: 60 })).cutShort?.cause;
  // This slope has a χ² between 9 and 16.
  t.is(await causeIn(independent(40, 20).map((row) => ({ ...row, reward: row.reward + 0.018 * row.step }))), 'drift');
  // The action grows commoner and more useful, while the log's mean reward stays level.
  const draw = new Draws(['growing effect']);
  const growing = episodesOf(100, 20, () => (step) => {
    const [x1, propensity] = [draw.normal(), 0.3 + 0.02 * step];
    const action = draw.coin(propensity);
    return { x1, action, reward: x1 + ((action - propensity) * step) / 10 + draw.normal(), done: 0 };
  });
  t.is(await causeIn(growing), 'drift');
  // A trend in the action alone is no drift.
  const rising = independent(40, 20, (step) => step / 10);
  t.is(await causeIn(rising.map((row) => ({ ...row, reward: row.reward - row.step / 10 }))), undefined);
});

test('noise that grows slowly does not make the last step unlike the others', async (t) => {
  const result = await ask(rowsOf({ ...longWorld('Drifting'), episodes: 100, steps: 25 }), { policy: 'always 1' });
  t.is(result.fit, 'pooled');
  t.is(pooling(result).cutShort, undefined);
});

test('a threshold on a drifting state is no timetable', async (t) => {
  const log = [...longRows(longWorld('Sinking'), ['study', 5])];
  const result = await ask(log, { fit: 'pooled', covariates: ['x1', 'x2'], policy: '1 if x1 < 0.4 else 0' });
  t.is(pooling(result).cutShort, undefined);
});

test('auto fits the steps apart for a policy with a timetable', async (t) => {
  t.like(await ask(independent(100, 8), { policy: '1 if step < 2 else as logged' }), { fit: 'regression' });
});

test('where the log never takes the action, the bounds take the worst and the best', async (t) => {
  const log = independent(60, 20).map((row) => ({ ...row, action: row.x1 < -1 ? 0 : row.action }));
  const {
    diagnostics,
    bounds: [{ lower, upper }],
  } = await ask(log, { policy: 'always 1', horizon: 3, fit: 'pooled' });
  // x is below −1 at one of three steps.
  near(t, diagnostics.policies[0].noData, 1 - 0.841 ** 3, 0.08);
  t.true(lower < -2 && upper > 2);
});

test('drop-out that follows the covariate does not bias a risk', async (t) => {
  const leaving = {
    ...longWorld('Survival'),
    steps: 10,
    episodes: 800,
    dropOut: ({ z }) => logistic(z - 1.5),
    hazard: ({ z }) => logistic(z - 2.5),
    uses: [],
  };
  const {
    bounds: [bound],
  } = await ask(rowsOf(leaving), { fit: 'pooled', policy: 'always 1' });
  holds(t, bound, valueOf({ ...leaving, grid: [-4, 4, 0.2] }));
  t.true(reach(bound) < 0.12);
});

test('where the sites differ, the interval counts sites', async (t) => {
  const levels = new Draws(['sites']).normals(10);
  const log = independent(100, 10).map((row) => ({
    ...row,
    site: row.episode % 10,
    x2: levels[row.episode % 10],
    reward: row.reward + levels[row.episode % 10],
  }));
  const question = { fit: 'pooled', policy: 'always 1', covariates: ['x1', 'x2'] };
  const [apart, bySite] = [await ask(log, question), await ask(log, { ...question, cluster: 'site' })];
  // Ten steps multiply the mean level, and Student's t on ten sites is 2.26.
  const expected = (10 * 2.26 * deviation(levels)) / Math.sqrt(10);
  near(t, reach(bySite.bounds[0]) / expected, 1, 0.2);
  t.true(reach(apart.bounds[0]) < 0.5 * expected);
});

test('copies of an episode in its cluster add no terms, fail no check and leave the interval as it was', async (t) => {
  const log = independent(30, 12);
  const copies = log.flatMap((row) =>
    Array.from({ length: 10 }, (_, copy) => ({ ...row, site: row.episode, episode: row.episode + 30 * copy })),
  );
  const question = { fit: 'pooled', policy: 'always 1' };
  const [once, bySite] = [await ask(log, question), await ask(copies, { ...question, cluster: 'site' })];
  t.like(pooling(bySite), { hasTime: false, cutShort: undefined });
  t.deepEqual(pooling(bySite).history, []);
  t.is(bySite.diagnostics.policies[0].noData, 0);
  // The imagined row weighs a tenth as much among the copies.
  near(t, reach(bySite.bounds[0]) / reach(once.bounds[0]), 1, 0.2);
});

test('a region with no action is not found in the habit of one site, but is where every site has it', async (t) => {
  const draw = new Draws(['habits']);
  const habits = [0, 0.9, 0.1, 0.95, 0.5, 0.05, 0.9, 0.2];
  const log = independent(16, 60).map((row) => {
    const site = row.episode % 8;
    return { ...row, site, x2: site + 0.5, action: draw.coin(habits[site]) };
  });
  const question = { fit: 'pooled', policy: 'always 1', covariates: ['x1', 'x2'], cluster: 'site', horizon: 1 };
  t.is((await ask(log, question)).diagnostics.policies[0].noData, 0);
  // With a coefficient for each site, nothing bridges that one. The other seven keep their data.
  t.is((await ask(log, { ...question, covariates: ['x1', 'site'] })).diagnostics.policies[0].noData, 1 / 8);
  const barred = independent(160, 20).map((row) => ({
    ...row,
    site: row.episode % 8,
    action: row.x1 < -1 ? 0 : row.action,
  }));
  const { diagnostics } = await ask(barred, { ...question, covariates: ['x1'] });
  near(t, diagnostics.policies[0].noData, 0.159, 0.08);
});

test('sampling weights decide where episodes start', async (t) => {
  // Even episodes start higher, so their weight shows in the value of one step.
  const log = independent(60, 10).map((row) => {
    const shift = row.step === 0 && row.episode % 2 === 0 ? 2 : 0;
    return { ...row, x1: row.x1 + shift, reward: row.reward + shift, w: row.episode % 2 === 0 ? 9 : 1 };
  });
  const starts = log.filter(({ step }) => step === 0);
  const {
    bounds: [weighted],
  } = await ask(log, { fit: 'pooled', policy: 'always 1', weight: 'w', horizon: 1 });
  near(t, weighted.lower, starts.reduce((sum, { x1, w }) => sum + x1 * w, 0) / 300, 0.4);
});

test('no bound or limit passes what the rewards allow', async (t) => {
  const log = rows.map((row) => ({ ...row, reward: +(row.reward > -1) }));
  const { bounds } = await ask(log, { gamma: [2, 1000], horizon: 60 });
  for (const { ciLower, lower, upper, ciUpper } of bounds)
    t.true(0 <= ciLower && ciLower <= lower && upper <= ciUpper && ciUpper <= 60);
  t.true(bounds[1].lower < 1 && bounds[1].upper > 59);
});

test('a benchmark tells a confounder from noise', async (t) => {
  const { benchmarks } = await ask(
    independent(60, 20).map((row, at) => ({ ...row, x2: rows[at].x2 })),
    {
      covariates: ['x1', 'x2'],
      benchmark: ['x1', 'x2'],
      policy: 'always 1',
      horizon: 2,
      fit: 'pooled',
    },
  );
  // x1 is a standard normal that is the action's log odds, and nine in ten lie within 1.645.
  near(t, Math.log(benchmarks[0].gamma.q90), 1.645, 0.4);
  t.true(benchmarks[0].delta.yardstick > 3);
  // By chance a slope in log odds has a standard error of 0.07 here, and three of those at 1.645 make 1.41.
  for (const { yardstick } of [benchmarks[1].gamma, benchmarks[1].delta]) t.true(yardstick < 1.41, `${yardstick}`);
});

for (const [name, most] of [
  ['Rare action', 15],
  ['Survival', 0.06],
] as const) {
  test(`by default, the value in ${name} is known to ±${most}`, async (t) => {
    const { fit, bounds } = await evaluateWorld(
      NULL_WORLDS.find((own) => own.name === name),
      0,
    );
    t.is(fit, 'pooled');
    t.true(reach(bounds[0]) < most);
    holds(t, bounds[0].gain, 0);
  });
}

test('on a cart and pole the answer is wide, not wrong', async (t) => {
  const log = cartPoleLog(new Draws(['c', 0]), 40, { angle: 1, spin: 0.5 }, 0.3);
  // The first drops the pole within about 40 steps, and the others keep it up for most or all of the 200.
  for (const controller of [
    { angle: 1, spin: 0 },
    { angle: 1, spin: 0.02 },
    { angle: 0, spin: 1 },
  ]) {
    const {
      bounds: [bound],
    } = await ask(log, cartPoleQuestion(controller));
    const truth = cartPoleValue(controller, 100);
    holds(t, bound, truth);
    if (controller.angle === 1) t.true(bound.lower <= truth && truth <= bound.upper);
  }
});

test('the command says why it pools, warns of a scarce action, and writes a report and details', async (t) => {
  const log = rowsOf({ ...longWorld('Rare action'), episodes: 30, steps: 12 });
  const folder = folderWith({ 'log.csv': Papa.unparse(log) });
  const options = '--covariates x1 --terminal done --gamma 1 --hidden fresh --report report.html --details details.csv';
  const { code, stdout, stderr } = await cli(folder, [
    'evaluate',
    'log.csv',
    '--policy',
    'always 1',
    ...options.split(' '),
  ]);
  t.is(code, 0, stderr);
  t.regex(stderr, /one regression for all steps, because .* too few rows/);
  t.regex(stdout, /Warning: The policy is followed in \d+ rows/);
  t.regex(readFileSync(join(folder, 'report.html'), 'utf8'), /One regression captures what was recorded/);
  t.is(readFileSync(join(folder, 'details.csv'), 'utf8').trim().split('\n').length, 1 + 30);
});

test('in a sweep, both kinds are near the bounds of the tables', async (t) => {
  const names = ['pooled', 'lasting', 'pooled-fresh', 'any-confounder'];
  const sweep = {
    version: 1,
    environments: ['toy'],
    episodes: 1000,
    replicates: 0,
    estimators: names.map((name) => ({ name, gamma: 1.5 })),
    figures: [],
  };
  const folder = folderWith({ 'sweep.json': sweep });
  const { code, stderr } = await runSweep(folder, ['--workers', '1']);
  t.is(code, 0, stderr);
  const { data } = Papa.parse(readFileSync(join(folder, 'artifacts/tables/sweep/summary.csv'), 'utf8').trim(), {
    header: true,
    dynamicTyping: true,
  });
  t.deepEqual(
    data.map(({ estimator }) => estimator),
    names,
  );
  // The pool does without a fifth of the rows, which moves a value by a standard error of about 0.01.
  for (const at of [0, 2]) for (const side of ['lower', 'upper']) near(t, data[at][side], data[at + 1][side], 0.03);
});
