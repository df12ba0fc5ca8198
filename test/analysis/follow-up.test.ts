import { join } from 'node:path';
import test from 'ava';

import { evaluate, improve } from '../../src/index.js';
import { randomStream } from '../../src/model/random.js';
import { valueMeaning } from '../../src/report/words/terms.js';
import { refuses } from '../input/support.js';
import { ROOT } from '../support/commands.js';
import { covers, near } from '../support/models.js';

const RISK = { stop: 'time', reward: 'event', terminal: 'event', minimise: true };
const TIME_ALIVE = { stop: 'time', reward: '1', rewardTiming: 'step', terminal: 'event' };
const STUDY = { log: join(ROOT, 'test/fixtures/questions/follow-up.csv.gz'), action: 'treat', covariates: 'x' };

const ask = (options) =>
  evaluate({ policy: 'always 1', baseline: 'always 0', gamma: 1, ...options }, { workers: 1, brief: true });
const warnings = ({ diagnostics }) => diagnostics.findings.filter((found) => found.warning);

/** The risk by time 1 is 1 − e^−0.2 without x and 1 − e^−1.2 with it, whatever the action. */
function subjects(count, censoredAt, round = (time) => time) {
  const random = randomStream([count, 'subjects']);
  const wait = (rate) => -Math.log(random.double()) / rate;
  return Array.from({ length: count }, () => {
    const x = +(random.double() < 0.5);
    const action = +(random.double() < 0.3 + 0.4 * x);
    const [death, exit] = [round(wait(0.2 + x)), round(censoredAt({ x, action, wait }))];
    return { x, action, time: Math.min(death, exit), event: +(death <= exit) };
  });
}
const TRUE_RISK = 1 - (Math.exp(-0.2) + Math.exp(-1.2)) / 2;

function kaplanMeier(rows, horizon) {
  let [survival, area, last] = [1, 0, 0];
  for (const now of [...new Set<number>(rows.map(({ time }) => time))].sort((a, b) => a - b)) {
    if (now > horizon) break;
    area += survival * (now - last);
    last = now;
    const atRisk = rows.filter(({ time }) => time >= now);
    survival *= 1 - atRisk.filter(({ time, event }) => time === now && event).length / atRisk.length;
  }
  return { risk: 1 - survival, area: area + survival * (horizon - last) };
}

test("with nothing recorded, each action's risk and time alive are Kaplan and Meier's, with ties and times of 0", async (t) => {
  const log = subjects(
    400,
    ({ action, wait }) => wait(0.3 + 0.5 * action),
    (time) => Math.floor(time * 4) / 4,
  );
  t.true(log.some(({ time, event }) => time === 0 && event) && log.some(({ time, event }) => time === 0 && !event));
  for (const horizon of [1.5, 1.6]) {
    const [untreated, treated] = [0, 1].map((arm) =>
      kaplanMeier(
        log.filter(({ action }) => action === arm),
        horizon,
      ),
    );
    const [risk] = (await ask({ log, state: '', horizon, ...RISK })).bounds;
    const [alive] = (await ask({ log, state: '', horizon, ...TIME_ALIVE })).bounds;
    near(t, risk.lower, treated.risk);
    near(t, risk.baseline.lower, untreated.risk);
    near(t, alive.lower, treated.area);
    near(t, alive.baseline.lower, untreated.area);
  }
});

test('with nobody censored early it is a single decision: the factor acts once, and a lottery is drawn once', async (t) => {
  const log = subjects(400, () => 2).map((row) => ({ ...row, early: +(row.event && row.time <= 1) }));
  const question = { log, policy: ['uniform', '1 if x == 1 else as logged'], gamma: [1, 2], delta: [3, Infinity] };
  for (const fit of [{ state: 'x' }, { state: 'x', hidden: 'fresh' }, { covariates: 'x' }]) {
    const followed = await ask({ ...question, ...fit, ...RISK, horizon: 1 });
    t.deepEqual(followed.bounds, (await ask({ ...question, ...fit, reward: 'early', minimise: true })).bounds);
  }
});

test('censoring that depends on a recorded prognosis does not bias the risk', async (t) => {
  const log = subjects(6000, ({ x, wait }) => wait(0.1 + 1.9 * x));
  // Kaplan and Meier's estimate, which ignores x, is too low by more than the width of the interval.
  t.true(
    kaplanMeier(
      log.map((row) => ({ ...row, time: Math.ceil(row.time * 50) / 50 })),
      1,
    ).risk <
      TRUE_RISK - 0.06,
  );
  for (const fit of [{ state: 'x' }, { covariates: 'x' }]) {
    const { logged, bounds } = await ask({ log, horizon: 1, ...fit, ...RISK });
    covers(t, logged, TRUE_RISK, 0.06);
    covers(t, bounds[0].gain, 0, 0.15);
  }
});

test('the order of the rows does not matter', async (t) => {
  const log = subjects(300, ({ x, wait }) => wait(0.3 + x));
  const limit = async (rows) => (await ask({ log: rows, covariates: 'x', horizon: 1, ...RISK })).bounds[0].gain.ciLower;
  near(t, await limit(log.toReversed()), await limit(log));
});

test('fractional times, months and days give the same risks, in their own unit', async (t) => {
  for (const [stop, horizon] of [
    ['time', 24],
    ['months', 24],
    ['days', 720],
    ['time / 48', 0.5],
  ]) {
    const result = await ask({ ...STUDY, ...RISK, stop, horizon });
    covers(t, result.bounds[0], 0.271, 0.1);
    covers(t, result.bounds[0].baseline, 0.398, 0.1);
    t.like(result, { horizon, followUp: { ended: 419 }, data: { counts: { episodes: 1500 }, analysis: { horizon } } });
    t.deepEqual(warnings(result), []);
  }
});

test('a reward of 1 for each unit of time gives the restricted mean', async (t) => {
  const result = await ask({ ...STUDY, ...TIME_ALIVE, horizon: 24 });
  const [alive] = result.bounds;
  t.regex(valueMeaning(result), /^the restricted mean time without an ending, up to time = 24;/);
  covers(t, alive, 20.4, 1.5);
  covers(t, alive.baseline, 18.5, 1.8);
});

test('a discount is for each unit of time', async (t) => {
  const log = [0, 1].map((action) => ({ action, time: 2, event: 1 }));
  const value = async (options) => (await ask({ log, state: '', discount: 0.5, ...options })).logged.lower;
  near(t, await value(RISK), 0.25);
  near(t, await value(TIME_ALIVE), 0.75 / Math.LN2);
});

test('a horizon in a thin tail is warned of, and the default stops short of it', async (t) => {
  const study = { log: subjects(300, ({ wait }) => wait(0.5)), state: '', ...RISK };
  const safe = await ask(study);
  t.deepEqual(warnings(safe), []);
  const { thinAfter } = safe.followUp;
  t.true(safe.horizon <= thinAfter && safe.horizon > 0.9 * thinAfter);
  t.like(warnings(await ask({ ...study, horizon: thinAfter * 1.1 })), [
    { topic: 'horizon', remedy: `Give --horizon ${thinAfter} or less.` },
  ]);
  t.deepEqual(warnings(await ask({ ...study, horizon: thinAfter })), []);
  await refuses(t, ask({ ...STUDY, ...RISK, horizon: 61 }), /Nobody is followed to .* 61.*--horizon 60 or less/);
});

test('those who are never followed to the horizon are not judged by their early deaths', async (t) => {
  for (const [isRecent, fit] of [
    [({ action }) => action, { state: '' }],
    [({ x }) => x, { state: 'x' }],
    [({ x }) => x, { covariates: 'x' }],
  ] as const) {
    const log = subjects(1000, (subject) => (isRecent(subject) ? 0.5 : 2));
    const { bounds, verdicts, logged } = await ask({ log, horizon: 1, ...fit, ...RISK });
    t.like(verdicts[0], { verdict: 'undecided', cause: 'missing data' });
    t.true(logged.lower < TRUE_RISK && logged.upper > TRUE_RISK && bounds[0].upper - bounds[0].lower > 0.4);
  }
});

test('a status, a reward on a censored row and an unexplained stop are refused, with remedies that give the risk', async (t) => {
  const study = { ...STUDY, stop: 'time', horizon: 24, minimise: true };
  const isDeath = 'd.status == 2';
  const coded = /coded 1 and 2.*--reward 'd\.status == 2' --terminal 'd\.status == 2'/;
  await refuses(t, ask({ ...study, reward: 'status', terminal: isDeath }), coded);
  await refuses(t, ask({ ...study, reward: 'status', episodeEnd: 'terminal' }), coded);
  await refuses(t, ask({ ...study, reward: 'event', terminal: 'status' }), /"2" is neither true nor false/);
  await refuses(t, ask({ ...study, reward: 'time', terminal: 'event' }), /--reward 1 --reward-timing step/);
  await refuses(t, ask({ ...study, reward: 'event' }), /event or is censored.*--terminal/);
  await refuses(t, ask({ ...study, ...RISK, stop: 'time - 1' }), /negative/);
  await refuses(t, ask({ ...study, ...RISK, episode: 'months' }), /each subject has one row/);
  const { bounds } = await ask({ ...study, ...RISK });
  t.deepEqual((await ask({ ...study, reward: isDeath, terminal: isDeath })).bounds, bounds);
  t.deepEqual((await ask({ ...study, reward: 'event', truncated: '!event' })).bounds, bounds);
});

test('only a follow-up time may be a fractional horizon', async (t) => {
  const log = [{ step: 0, time: 2, action: 1, event: 1 }];
  await refuses(t, ask({ log, state: '', ...RISK, horizon: 1.5 }), /--horizon must be a whole number/);
});

test('improve learns one choice for each state', async (t) => {
  const log = subjects(2000, ({ wait }) => wait(0.3)).map((row) => ({ ...row, time: row.time * (row.action ? 4 : 1) }));
  const { certified, policy } = await improve({ log, state: 'x', horizon: 2, gamma: 1.1, ...RISK }, { workers: 1 });
  t.true(certified);
  t.regex(policy, /^state,action[^\n]*\n0,1[^\n]*\n1,1/);
});
