import test from 'ava';
import Papa from 'papaparse';

import { Draws, episodesOf } from '../../bench/coverage/draws.js';
import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, improve, simulateLog } from '../../src/index.js';
import { randomStream } from '../../src/model/random.js';
import { near } from '../support/models.js';

const toy = (options) => Papa.parse([...simulateLog({ name: 'toy' }, options)].join('').trim(), { header: true }).data;
const [markov, lasting] = [toy({ episodes: 3000 }), toy({ episodes: 3000, persistent: true })];
const ask = (log, options) => evaluate({ log, policy: 'always 1', gamma: 1, ...options }, { brief: true });

const NOISE = ['p', 'q', 'r', 's', 't'];

/** x drives both the action and the reward, and the action does nothing. */
const random = randomStream(['fit']);
const confounded = tabulated(3000, () => {
  const x = 4 * random.double() - 2;
  const noise = Object.fromEntries(NOISE.map((name) => [name, Math.floor(4 * random.double())]));
  const propensity = 1 / (1 + Math.exp(-x));
  const action = Number(random.double() < propensity);
  return { x, ...noise, action, reward: x + random.double(), chance: action ? propensity : 1 - propensity };
});

test('tables serve a Markov log', async (t) => {
  t.like(await ask(markov), { fit: 'tables', fitReason: 'enough', diagnostics: { markov: { status: 'passed' } } });
});

test('regression takes over when the past still predicts, unless tables are asked for', async (t) => {
  t.like(await ask(lasting), { fit: 'regression', fitReason: 'not markov' });
  for (const options of [{ fit: 'tables' }, { time: 'pooled' }, { minCount: 2 }]) {
    const result = await ask(lasting, options);
    t.like(result, { fit: 'tables', fitReason: 'asked' });
    t.regex(result.verdicts[0].sentence, /Markov/);
  }
});

test('where no fit can serve there is no verdict, and the remedy works', async (t) => {
  const few = lasting.slice(0, 60).map((row, at) => ({ ...row, x: at }));
  await t.throwsAsync(ask(few, { covariates: ['x'] }), {
    name: 'InputError',
    message: /no verdict.*covariates.*--fit tables/,
  });
  t.like(await ask(few, { fit: 'tables' }), { fit: 'tables' });
});

test('past the log, outcomes that change with time leave only what the rewards allow', async (t) => {
  // A lasting factor sorts the episodes that go on. With 3,000 of them, whether that trend is significant is a matter of luck.
  const result = await ask(toy({ episodes: 15_000, persistent: true }), { horizon: 50 });
  t.like(result, { fit: 'pooled', fitReason: 'long horizon', verdicts: [{ verdict: 'undecided' }] });
  const [{ pooling, noData }] = result.diagnostics.policies;
  t.deepEqual(pooling.cutShort, { cause: 'drift', step: 5 });
  // Those still running may lose 1 at each of 45 steps. At best they gain 1, since a gain ends an episode.
  near(t, (result.bounds[0].upper - result.bounds[0].lower) / noData, 46, 1);
});

test('past the log, a past that logged propensities cannot undo leaves only what the rewards allow', async (t) => {
  const draw = new Draws(['echo']);
  const log = episodesOf(40, 20, () => {
    let x = 0;
    return () => {
      const reward = 2 * x + draw.normal();
      x = draw.normal();
      return { x, action: draw.coin(0.5), chance: 0.5, reward, terminal: 0 };
    };
  });
  const result = await ask(log, { covariates: ['x'], propensity: 'chance', horizon: 30 });
  t.like(result, { fit: 'pooled', fitReason: 'long horizon', verdicts: [{ verdict: 'undecided' }] });
  t.deepEqual(result.diagnostics.policies[0].pooling.cutShort, { cause: 'past predicts', step: 0 });
  near(t, result.bounds[0].lower, 30 * Math.min(...log.map(({ reward }) => Number(reward))), 1e-3);
});

for (const [fitReason, options] of Object.entries({
  covariates: { covariates: ['x'] },
  'continuous state': { state: 'x' },
  'coarse bins': { state: 'x', bins: ['x=q2'] },
  'fine state': { state: ['x', ...NOISE], bins: ['x=q40'] },
  propensities: { state: 'p', propensity: 'chance' },
})) {
  test(`regression takes over for ${fitReason}, and finds that a useless action is useless`, async (t) => {
    const result = await ask(confounded, options);
    t.like(result, { fit: 'regression', fitReason, verdicts: [{ verdict: 'undecided' }] });
    near(t, result.bounds[0].lower, 0.5, 0.1);
    t.regex(result.data.description, /regression/i);
  });
}

test('covariates are never dropped to suit tables', async (t) => {
  await t.throwsAsync(ask(confounded, { covariates: ['x'], fit: 'tables' }), {
    name: 'InputError',
    message: /covariates/,
  });
  await t.throwsAsync(improve({ log: confounded, covariates: ['x'], gamma: 1, fit: 'tables' }), {
    name: 'InputError',
    message: /covariates/,
  });
});

test('improve is certified by regression when tables fail', async (t) => {
  const { certified, candidateStates, evaluation } = await improve({
    log: confounded,
    state: 'x',
    bins: ['x=q2'],
    gamma: 1,
  });
  t.deepEqual([certified, candidateStates, evaluation.fit], [false, 2, 'regression']);
});
