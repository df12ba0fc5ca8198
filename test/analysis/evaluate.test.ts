import test from 'ava';
import Papa from 'papaparse';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, improve, simulateLog } from '../../src/index.js';
import { randomStream } from '../../src/model/random.js';
import { near } from '../support/models.js';

const rowsOf = (spec, options) => Papa.parse([...simulateLog(spec, options)].join('').trim(), { header: true }).data;
const toy = rowsOf({ name: 'toy' }, { episodes: 3000, reveal: true });
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** Of 100 rows each, action a pays 1 in 80 and action b in 40. */
const bandit = tabulated(200, (row) => ({
  state: 'x',
  action: row < 100 ? 'a' : 'b',
  reward: Number(row < 80 || row >= 160),
}));

test('the tipping Γ of a bandit is the one worked out by hand', async (t) => {
  const { logged, verdicts } = await evaluate({
    log: bandit,
    policy: ['up: always a', 'down: always b', 'same: as logged'],
    bootstrap: 0,
  });
  near(t, logged.lower, 0.6);
  t.deepEqual(
    verdicts.map(({ verdict }) => verdict),
    ['better', 'worse', 'undecided'],
  );
  // a fails with chance 0.2·β and b succeeds with 0.4·β, or 1 − 0.6·α once that is less. Both meet 0.6 at Γ = 3.
  near(t, verdicts[0].tippingGamma, 3, 1e-5);
  near(t, verdicts[1].tippingGamma, 3, 1e-5);
  t.is(verdicts[2].tippingGamma, 1);
  t.regex(
    verdicts[1].sentence,
    /^down is worse than current practice unless .* more than 3\.00×\..*Sampling error is not allowed for/,
  );
});

test('the frontier lies where the bound meets current practice, and falls as Δ grows', async (t) => {
  const question = { log: toy, policy: 'one: always 1', bootstrap: 0 };
  const { logged, verdicts } = await evaluate(question);
  const { frontier, tippingGamma } = verdicts[0];
  t.deepEqual(frontier.at(-1), { delta: Infinity, gamma: tippingGamma });
  t.is(frontier[0].gamma, Infinity);
  for (const [index, { delta, gamma }] of frontier.entries()) {
    if (index > 0) t.true(gamma <= frontier[index - 1].gamma * 1.002);
    const { bounds } = await evaluate({ ...question, delta, gamma: [gamma, gamma * 1.003] });
    t.true(bounds[0].lower > logged.upper && (gamma === Infinity || bounds[1].lower < logged.upper));
  }
});

test('the tipping Γ is taken at the largest Δ, and the sentence says so', async (t) => {
  const [verdict] = (await evaluate({ log: toy, policy: 'one: always 1', delta: [3, 5], bootstrap: 0 })).verdicts;
  t.is(verdict.tippingGamma, verdict.frontier.find(({ delta }) => delta === 5).gamma);
  t.regex(verdict.sentence, /assumes that the hidden factor .* by at most 5×/);
});

test('sampling error is paired: noise that both policies share does not blur the verdict', async (t) => {
  const random = randomStream(['paired']);
  const log = tabulated(2000, () => {
    const [state, action] = [Number(random.double() < 0.5), Number(random.double() < 0.5)];
    return { state, action, reward: 30 * state + action + Number(random.double() < 0.5) };
  });
  const { logged, bounds, verdicts } = await evaluate({ log, policy: 'one: always 1' });
  t.true(bounds[0].ciLower < logged.ciUpper);
  t.true(verdicts[0].tippingGammaCi > 2);
});

test('a difference within the noise is called so', async (t) => {
  const log = bandit.map((row, index) => ({ ...row, reward: Number(index % 100 < (index < 100 ? 52 : 50)) }));
  const [verdict] = (await evaluate({ log, policy: 'up: always a' })).verdicts;
  t.like(verdict, { verdict: 'undecided', cause: 'sampling error', tippingGamma: 1, tippingGammaCi: 1 });
  t.regex(verdict.sentence, /sampling error/);
  t.notRegex(verdict.sentence, /×/);
});

test('what only a summary needs gives the same bounds and tipping points', async (t) => {
  const analysis = { log: toy, policy: 'one: always 1', fit: 'tables' } as const;
  const [whole, short] = [await evaluate(analysis), await evaluate(analysis, { summaryOnly: true })];
  t.true(whole.verdicts[0].fresh.tippingGammaCi > 1);
  t.deepEqual(short.verdicts, whole.verdicts);
  const shown = ({ bounds }) => bounds.map(({ fresh, ...own }) => [own, fresh.lower, fresh.upper]);
  t.deepEqual(shown(short), shown(whole));
  t.is(short.bounds.at(-1).fresh.ciLower, undefined);
});

test('results do not depend on the workers or the rest of the grid, and resamples depend on the seed', async (t) => {
  const at = async (options, workers = 1) =>
    (await evaluate({ log: toy, policy: 'one: always 1', gamma: 2, ...options }, { workers })).bounds.at(-1);
  t.deepEqual(await at({ gamma: [1.5, 2] }, 2), await at({}));
  t.not((await at({ nkyb: true, seed: 2 })).ciLower, (await at({ nkyb: true })).ciLower);
});

test('clusters that differ widen the interval to what their number supports', async (t) => {
  const random = randomStream(['sites']);
  const effects = tabulated(20, () => 4 * random.double());
  const log = tabulated(2000, (row) => ({
    site: `s${row % 20}`,
    state: 0,
    action: Number(random.double() < 0.5),
    reward: effects[row % 20],
  }));
  const width = async (options) => {
    const { logged } = await evaluate({ log, policy: 'one: always 1', gamma: 1, bootstrap: 2000, ...options });
    return logged.ciUpper - logged.ciLower;
  };
  const spread = Math.sqrt(effects.reduce((sum, effect) => sum + (effect - mean(effects)) ** 2, 0) / 19);
  // Student's interval for the mean of the 20 sites.
  near(t, (await width({ cluster: 'site' })) / ((2 * 2.093 * spread) / Math.sqrt(20)), 1, 0.08);
  t.true((await width({})) < (await width({ cluster: 'site' })) / 5);
});

test('a single episode gets no interval, and a warning', async (t) => {
  const log = tabulated(50, (step) => ({
    episode: 1,
    step,
    state: step % 2,
    action: step % 3,
    reward: step % 5,
    truncated: step === 49,
  }));
  const { bounds, diagnostics } = await evaluate({ log, policy: 'one: always 1', fit: 'tables' });
  t.is(bounds[0].ciLower, undefined);
  t.true(diagnostics.findings.some(({ warning, text }) => warning && /single episode/.test(text)));
});

test("benchmarking the toy's own u overturns its false verdict", async (t) => {
  const { verdicts, benchmarks } = await evaluate({
    log: toy,
    policy: 'one: always 1',
    benchmark: ['u'],
    bootstrap: 0,
  });
  t.is(verdicts[0].verdict, 'better');
  near(t, benchmarks[0].gamma.median, 3, 0.4);
  t.false(benchmarks[0].atYardstick[0].verdictHolds);
});

test('fixed-length episodes that are all flagged terminal are worth their mean return', async (t) => {
  const log = tabulated(120, (row) => ({
    episode: Math.floor(row / 4),
    state: row % 3,
    action: row % 2,
    reward: (row * row) % 7,
    terminal: row % 4 === 3,
  }));
  const { time, logged, bounds } = await evaluate({ log, policy: 'same: as logged', gamma: 5, bootstrap: 0 });
  t.is(time, 'per-step');
  for (const value of [logged.lower, bounds[0].lower, bounds[0].upper])
    near(t, value, 4 * mean(log.map(({ reward }) => reward)));
});

test('a log that is not stationary gives its mean return, and pooled tables stop for --time', async (t) => {
  const log = tabulated(400, (row) => ({
    episode: Math.floor(row / 4),
    state: 0,
    action: row % 3,
    reward: 10 * (row % 4) + (row % 5),
    truncated: row % 4 === 3,
  }));
  const question = { log, policy: 'one: always 1', bootstrap: 0 };
  await t.throwsAsync(evaluate({ ...question, fit: 'tables' }), { name: 'InputError', message: /not stationary/ });
  near(t, (await evaluate(question)).logged.lower, 68);
  near(t, (await evaluate({ ...question, time: 'per-step' })).logged.lower, 68);
});

test('NKYB, the steady state, the robust MDP and an endless horizon are all within reach', async (t) => {
  const lower = async (log, options) =>
    (await evaluate({ log, policy: 'one: always 1', gamma: 2, bootstrap: 20, hidden: 'fresh', ...options })).bounds[0]
      .lower;
  // The expectile of 40 ones in 100 at Γ = 2 is 0.25.
  near(t, (await evaluate({ log: bandit, policy: 'down: always b', gamma: 2, nkyb: true })).bounds[0].lower, 0.325);
  t.true((await lower(toy, { binary: 0.1 })) > (await lower(toy, {})) + 0.1);
  const endless = rowsOf({ name: 'ope-gridworld', goalEnds: false, horizon: 50 }, { episodes: 300 });
  const perStep = (await lower(endless, { horizon: 2001 })) - (await lower(endless, { horizon: 2000 }));
  near(t, await lower(endless, { steadyState: true }), perStep, 1e-7);
  near(
    t,
    await lower(endless, { horizon: 'inf', discount: 0.9 }),
    await lower(endless, { horizon: 400, discount: 0.9 }),
    1e-8,
  );
});

test('improve reports on episodes that it did not learn from', async (t) => {
  // The rewards are pure noise, so any gain on the learning half is luck.
  const random = randomStream(['noise']);
  const log = tabulated(4000, (row) => ({
    state: row % 100,
    action: Number(random.double() < 0.5),
    reward: Number(random.double() < 0.5),
  }));
  const [held, reused] = [await improve({ log, gamma: 1 }), await improve({ log, gamma: 1, holdout: 0 })];
  t.deepEqual(held.episodes, { learnedOn: 2000, heldOut: 2000 });
  t.like(held, { certified: false, changedStates: 0, policy: 'state,action\n*,*\n' });
  t.true(held.candidateStates > 50);
  t.true(reused.evaluation.verdicts[0].tippingGammaCi > 1);
});

test('a misspelt option is refused, not ignored', async (t) => {
  await t.throwsAsync(evaluate({ log: bandit, policy: 'up: always a', gama: 2 }), {
    name: 'InputError',
    message: /--gama: there is no such option/,
  });
});

test('a bound that meets current practice only in the limit never tips', async (t) => {
  // The worst that a could do to the other rows is 0, which is what they got.
  const log = tabulated(30, (row) => ({ state: 'x', action: row < 20 ? 'a' : 'b', reward: Number(row < 10) }));
  t.is((await evaluate({ log, policy: 'always a', bootstrap: 0 })).verdicts[0].tippingGamma, Infinity);
});
