import test from 'ava';

import { regression } from '../../../src/methods/regression/method.js';
import { near } from '../../support/models.js';
import { fit, logOf, question } from './support.js';

const covariate = (name, values) => ({ name, values: Float64Array.from(values), origin: 'covariate' });

test('a sound log: the estimators agree, weights balance the confounder, and nothing is given away', async (t) => {
  const { episodes, policy } = logOf('Reward', 3000);
  const fitted = await fit(episodes);
  const found = await regression.diagnose(fitted, question(policy, 5));
  t.like(found, { noData: 0, stillRunning: 0, giveaways: [] });
  t.is(found.giveaways.length, 0);
  for (const value of Object.values(found.estimators)) near(t, value, -5.678, 0.25);
  t.true(
    found.overlap.every(
      ({ step, episodes: logged, effective }, at) =>
        step === at && logged === 3000 && effective < (found.overlap[at - 1]?.effective ?? 3000),
    ),
  );
  t.deepEqual(
    found.modelFit.map(({ model, explained }) => [model, explained > 0.05]),
    [
      ['action', true],
      ['outcome', true],
    ],
  );
  const treatAll = question({ ...policy, keyOfRow: policy.keyOfRow.map(() => 0) }, 3);
  const { balance, stillRunning } = await regression.diagnose(fitted, treatAll);
  t.true(
    balance[0].covariate === 'x1' && balance[0].before < -0.2 && balance.every(({ after }) => Math.abs(after) < 0.05),
  );
  near(t, stillRunning, 1, 0.01);
});

test('the share with no overlap is reported', async (t) => {
  const { episodes, policy } = logOf('No overlap', 3000);
  // At the first step it is Φ(−1.5).
  near(t, (await regression.diagnose(await fit(episodes), question(policy, 1))).noData, 0.067, 0.015);
});

test('columns recorded afterwards are named', async (t) => {
  const { episodes, policy } = logOf('Reward, one step', 1000);
  const covariates = [
    ...episodes.covariates,
    covariate(
      'dose',
      Array.from(episodes.action, (action, row) => action * (1 + (row % 3))),
    ),
    covariate(
      'bill',
      episodes.reward.map((reward) => Math.exp(reward)),
    ),
    { ...covariate('id', episodes.reward.keys()), levels: Array.from(episodes.reward.keys(), String) },
  ];
  const { giveaways } = await regression.diagnose(await fit({ ...episodes, covariates }), question(policy, 1));
  t.deepEqual(giveaways, [
    { covariate: 'dose', of: 'action' },
    { covariate: 'bill', of: 'outcome' },
  ]);
});

test('a benchmark has the strength that hiding it would give, whether it is a covariate or not', async (t) => {
  const { episodes, policy } = logOf('Reward, one step', 6000);
  const asked = question(policy, 1);
  const named = (...covariates) => ({ name: 'group', levelCount: 0, level: new Int32Array(0), covariates });
  const fitted = await fit(episodes);
  // The logit is 0.2 − z and about 0.17 without z, so the ratio's median is near exp(0.674) and its q90 near exp(1.645).
  const strong = await regression.benchmark(fitted, named('x1', 'x2'), asked);
  near(t, Math.log(strong.gamma.median), 0.674, 0.1);
  near(t, Math.log(strong.gamma.q90), 1.645, 0.25);
  t.true(strong.gamma.yardstick >= strong.gamma.q90 && strong.delta.median > 2);
  const idle = await regression.benchmark(fitted, named('x2', 'x3'), asked);
  t.true(idle.gamma.yardstick < 1.2 && idle.delta.median < 1.2, JSON.stringify(idle));

  const level = Int32Array.from(episodes.covariates[0].values, (z) => +(z > 0));
  const added = await regression.benchmark(
    await fit({ ...episodes, covariates: [] }),
    { name: 'sign', levelCount: 2, level },
    asked,
  );
  const treated = (rows) =>
    rows.filter((row) => episodes.action[row] === 1).length / rows.filter((row) => episodes.action[row] === 0).length;
  const rows = [...level.keys()];
  near(t, added.gamma.median, treated(rows.filter((row) => level[row] === 0)) / treated(rows), 0.2);
});
