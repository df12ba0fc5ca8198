import { join } from 'node:path';

import test from 'ava';

import { Draws } from '../../bench/coverage/draws.js';
import { CHAIN, CHAIN_QUESTIONS, chainLog } from '../../bench/coverage/own-action-worlds.js';
import { evaluate } from '../../src/index.js';
import { ROOT } from '../support/commands.js';

const QUICK = { workers: 1, brief: true, summaryOnly: true };
const DOSES = {
  log: join(ROOT, 'test/fixtures/questions/doses.csv.gz'),
  action: 'dose',
  reward: 'y',
  covariates: 'x',
  gamma: 1,
};

test.serial('one dose more gains 0.409, however it is written', async (t) => {
  const policy = ['shift +1', 'column more', 'column min(dose + 1, 3)', '1 if dose == 0 else 2 if dose == 1 else 3'];
  const { bounds } = await evaluate({ ...DOSES, policy }, QUICK);
  const [{ gain }, ...others] = bounds;
  t.true(gain.ciLower! < 0.409 && gain.ciUpper! > 0.409 && gain.ciUpper! - gain.ciLower! < 0.12, JSON.stringify(gain));
  t.deepEqual(
    others.map((own) => own.gain),
    [gain, gain, gain],
  );
});

test.serial('a column that is a function of the action changes no other policy, nor is changed by one', async (t) => {
  const gainOf = async (policy) => (await evaluate({ ...DOSES, policy }, QUICK)).bounds[0].gain;
  t.deepEqual(await gainOf(['always 2', 'column more']), await gainOf('always 2'));
  t.deepEqual(await gainOf(['column more', '1 if more > 2 else 0']), await gainOf('column more'));
});

test.serial('a continuous dose is refused with the bins that serve it', async (t) => {
  const question = { ...DOSES, action: 'mg', reward: 'y2', policy: 'shift +1' };
  await t.throwsAsync(evaluate(question, QUICK), { message: /--bins 'mg=q5'.*served through its bins.*shift \+1/ });
  const [{ gain }] = (await evaluate({ ...question, bins: ['mg=q5'] }, QUICK)).bounds;
  t.true(gain.ciLower! > 0, JSON.stringify(gain));
});

const log = chainLog(1500)(new Draws(['own action']));

test.serial('what cannot be shifted or followed is refused', async (t) => {
  const refused = (own, message) =>
    t.throwsAsync(evaluate({ log, ...CHAIN, policy: 'shift +1', ...own }, QUICK), { message });
  await refused({ log: log.map((row) => ({ ...row, dose: 'abc'[row.dose] })) }, /no order.*ACTION if dose == "a"/);
  await refused({ policy: 'shift +0.5' }, /whole number of levels/);
  await refused({ policy: 'column min(2, dose + (state > 2))' }, /gives away the action.*shift \+1 if/);
  await refused({ binary: 0.5 }, /cannot serve a question that reads the action/);
});

test.serial('GLPK agrees with the backups of moved rows, for both kinds of factor', async (t) => {
  const question = { log, ...CHAIN, policy: 'shift +1', delta: [2, Infinity], verify: true };
  t.like((await evaluate(question, QUICK)).verification, { passed: true });
});

for (const fit of ['tables', 'regression', 'pooled'] as const) {
  test.serial(`${fit}: each question's bounds are near those on infinite data`, async (t) => {
    for (const [name, { analysis, bounds }] of Object.entries(CHAIN_QUESTIONS)) {
      const [{ gain }] = (await evaluate({ log, ...CHAIN, ...analysis, fit }, QUICK)).bounds;
      // Bounding two policies apart doubles the width, and a tilt of Γ in place of Γ² halves it.
      const width = (gain.upper - gain.lower) / (bounds[1] - bounds[0]);
      t.true(width > 0.8 && width < 1.35, `${name}: ${width}`);
      const margin = gain.lower - gain.ciLower! + (gain.ciUpper! - gain.upper);
      t.true(
        Math.abs(gain.lower + gain.upper - bounds[0] - bounds[1]) / 2 < margin,
        `${name}: ${JSON.stringify(gain)}`,
      );
    }
  });

  test.serial(`${fit}: a policy gains exactly 0 over itself in other words`, async (t) => {
    const pair = { policy: 'shift +1', baseline: '1 if dose == 0 else 2', gamma: [1, 3] };
    for (const { gain } of (await evaluate({ log, ...CHAIN, ...pair, fit }, QUICK)).bounds)
      t.deepEqual(Object.values(gain).map(Math.abs), [0, 0, 0, 0]);
  });
}
