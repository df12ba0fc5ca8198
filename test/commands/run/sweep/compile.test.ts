import { join } from 'node:path';
import test from 'ava';

import { compileSweep } from '../../../../src/commands/run/sweep/compile.js';
import { readStudy } from '../../../../src/commands/run/sweep/read.js';
import { ROOT, SMALL_SWEEP } from '../../../support/commands.js';
import { isClose, rowsOf } from '../../../stages/support.js';

const results = ({ pipelines }) => Promise.all(pipelines.map(({ rows }) => rowsOf(rows)));
const resultsOf = async (changes) => results(await compileSweep({ ...SMALL_SWEEP, ...changes }));

test('"true" is each method\'s own true Γ, and NKYB is left out of infinite data', async (t) => {
  const estimators = ['any-confounder', 'nkyb'].map((name) => ({ name, gamma: 'true' }));
  const [, { summary }] = await resultsOf({ episodes: [50, 'inf'], estimators });
  t.deepEqual(
    summary.map(({ episodes, estimator, gamma }) => `${episodes} ${estimator} ${gamma.toFixed(6)}`),
    ['50 any-confounder 3.000000', '50 nkyb 9.000000', 'Infinity any-confounder 3.000000'],
  );
});

test('coverage is the share of data sets whose interval holds the infinite-data bounds', async (t) => {
  const [, { datasets, summary }] = await resultsOf({ episodes: [200, 'inf'], datasets: 20, level: 0.4 });
  for (const gamma of [1, 2]) {
    const [finite, exact] = summary.filter((row) => row.gamma === gamma);
    const own = datasets.filter((row) => row.gamma === gamma && row.episodes === 200);
    const covering = own.filter(({ ciLower, ciUpper }) => ciLower <= exact.lower && exact.upper <= ciUpper).length;
    t.true(covering > 0 && covering < 20);
    t.is(finite.coverage, covering / 20);
    t.false('coverage' in exact);
  }
});

test('replicates are written only on request', async (t) => {
  t.is((await resultsOf({})).length, 2);
  t.is((await resultsOf({ writeReplicates: true }))[2].length, 20);
});

test("a figure's condition picks its rows, and keeps those that lack the setting", async (t) => {
  const estimators = [{ name: 'fqe' }, { name: 'any-confounder', gamma: [2, 3], delta: [2, 'inf'] }];
  const study = await compileSweep({
    ...SMALL_SWEEP,
    replicates: 0,
    estimators,
    figures: [{ name: 'f', where: { delta: 'inf' } }],
  });
  const [, rows] = await results(study);
  const marked = { summary: rows.summary.map((row, at) => ({ ...row, lower: -1001 - at })) };
  const drawn = JSON.stringify(study.pipelines[1].figures.f.spec(marked)).match(/-100\d/g);
  t.deepEqual([...new Set(drawn)].sort(), ['-1001', '-1003', '-1005']);
});

test("in the example, the user's MDP has its true value within the bounds, and the user's estimator is right", async (t) => {
  const [[facts], { summary }] = await results(await readStudy(join(ROOT, 'examples/sweeps/own-mdp.json')));
  const atTruth = summary.find(({ gamma }) => gamma === facts.trueGamma);
  t.true(atTruth.lower < facts.trueValue && facts.trueValue < atTruth.upper);
  t.true(isClose(summary.at(-1).lower, facts.behaviourValue, 0.25));
});
