import { join } from 'node:path';
import test from 'ava';
import { mean, range } from 'd3-array';

import { measureQuestions } from '../../bench/coverage/question-study.js';
import { QUESTION_WORLDS } from '../../bench/coverage/question-worlds.js';
import { eValueOf } from '../../src/inference/ratio.js';
import { ROOT } from '../support/commands.js';
import { covers, near } from '../support/models.js';
import { resultOf } from './support.js';

/** A trial with so many events in each arm. */
const trial = (treated, control, size = 1000) =>
  [control, treated].flatMap((events, action) => range(size).map((row) => ({ action, reward: +(row < events) })));
const inTrial = (log, options = {}) => resultOf(log, { state: '', ...options });

test("a ratio of common risks has about Katz's interval, and tips where the gain does", async (t) => {
  const { bounds, verdicts } = await inTrial(trial(300, 200));
  const reach = 1.96 * Math.sqrt(0.7 / 300 + 0.8 / 200);
  near(t, bounds[0].ratio.lower, 1.5);
  // The imagined row is one event in 200, or 0.5%.
  near(t, Math.log(bounds[0].ratio.ciLower), Math.log(1.5) - reach, 0.01);
  near(t, Math.log(bounds[0].ratio.ciUpper), Math.log(1.5) + reach, 0.01);
  const tipped = await inTrial(trial(300, 200), { gamma: verdicts[0].tippingGamma });
  near(t, tipped.bounds[0].ratio.lower, 1, 1e-5);
  near(t, verdicts[0].eValue.value, 1.5 + Math.sqrt(0.75));
  t.true(verdicts[0].tippingGamma < verdicts[0].eValue.value);
});

test('an arm with no events gives the exact conditional limit for one event fewer', async (t) => {
  // For 0 of n events, Clopper and Pearson's limit on the share is 1 − 0.025^(1/n). To first order the imagined row moves
  // the share by 1/10 and not 1/11, so n is 9.
  const odds = 0.025 ** (-1 / 9) - 1;
  const [none, all] = await Promise.all(
    [trial(0, 10), trial(10, 0)].map(async (log) => (await inTrial(log)).bounds[0].ratio),
  );
  t.like(none, { lower: 0, upper: 0, ciLower: 0 });
  t.like(all, { lower: Infinity, ciUpper: Infinity });
  near(t, none.ciUpper / odds, 1, 0.01);
  near(t, all.ciLower * odds, 1, 0.01);
  t.like((await inTrial(trial(0, 0))).bounds[0].ratio, { ciLower: 0, ciUpper: Infinity });
});

test('a policy against itself has a ratio of 1, and a negative reward gives none', async (t) => {
  const same = await inTrial(trial(300, 200), { baseline: 'same: always 1', gamma: 3 });
  t.deepEqual(same.bounds[0].ratio, { lower: 1, upper: 1, ciLower: 1, ciUpper: 1 });
  const signed = await inTrial(trial(300, 200), { reward: 'd.reward - 0.1' });
  t.like(signed, { bounds: [{ ratio: undefined }], verdicts: [{ eValue: undefined }] });
});

test('the E-value is the same either way round, and 1 for an interval that holds 1', (t) => {
  near(t, eValueOf({ lower: 4, upper: 5 }).value, 4 + Math.sqrt(12));
  t.deepEqual(eValueOf({ lower: 0.2, upper: 0.25, ciLower: 0.1, ciUpper: 1.1 }), { value: 4 + Math.sqrt(12), ci: 1 });
});

test('each point of a curve of follow-up times is what its horizon gives alone', async (t) => {
  const log = join(ROOT, 'test/fixtures/questions/follow-up.csv.gz');
  const asked = { action: 'treat', reward: 'event', terminal: 'event', stop: 'time', covariates: 'x', gamma: [1, 1.5] };
  const result = await resultOf(log, { ...asked, horizon: [24, 7.5] });
  t.like(result, { horizon: 24, curve: [{ horizon: 7.5 }, { horizon: 24 }] });
  covers(t, result.curve[1].bounds[0], 0.271, 0.1);
  covers(t, result.curve[1].bounds[0].baseline, 0.398, 0.1);
  const alone = await resultOf(log, { ...asked, horizon: 7.5 });
  t.deepEqual(
    result.curve[0].bounds,
    alone.bounds.map((row) => ({ ...row, fresh: undefined })),
  );
  t.regex(result.data.command, /--horizon 7.5,24 /);
  await t.throwsAsync(resultOf(trial(3, 2), { state: '', horizon: [0.5, 1] }), { message: /--horizon.*whole number/ });
});

test('early horizons get a table for each step, where pooled ones would misplace the rewards', async (t) => {
  // Half of the episodes end at each step, and only the first step pays.
  const log = range(1, 512).flatMap((episode) =>
    range(1 + Math.log2(episode & -episode)).map((step) => ({
      episode,
      step,
      state: 'a',
      action: +(episode % 5 < 2),
      reward: step === 0 ? episode % 3 : 0,
    })),
  );
  const asked = { episodeEnd: 'terminal', fit: 'tables' };
  t.like(await resultOf(log, { ...asked, horizon: 9 }), { horizon: 9 });
  const { curve } = await resultOf(log, { ...asked, horizon: [1, 9] });
  near(
    t,
    curve[0].logged.lower,
    mean(range(1, 512), (episode) => episode % 3),
  );
  // Where the first step lacks an action, later steps do not stand in for it.
  const thin = log.map((row) => ({ ...row, action: row.step === 0 ? 0 : row.action }));
  const { curve: gapped } = await resultOf(thin, { ...asked, fit: 'auto', minCount: 1, horizon: [1, 9] });
  t.like(gapped[0].bounds[0], { lower: 0, upper: 2 });
  await t.throwsAsync(resultOf(thin, { ...asked, horizon: [1, 9] }), { message: /not stationary.* over 1 steps/ });
});

for (const name of ['Tables, rare events', 'Tables, on the bound']) {
  test(`intervals for groups and ratios hold the truth: ${name}`, async (t) => {
    const world = QUESTION_WORLDS.find((own) => own.name === name);
    // Two standard errors below 95%.
    for (const { interval, coverage } of await measureQuestions(world, 100)) t.true(coverage >= 0.906, interval);
  });
}
