import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { compileSweep } from '../../../../src/commands/run/sweep/compile.js';
import { svgOf } from '../../../../src/report/figures/svg.js';
import { sweepPlot } from '../../../../src/report/figures/sweep.js';
import { ROOT, SMALL_SWEEP } from '../../../support/commands.js';
import { rowsOf } from '../../../stages/support.js';

const stored = (name) => JSON.parse(readFileSync(join(ROOT, `test/fixtures/sweeps/${name}.json`), 'utf8'));

async function run(sweep) {
  const { rows, tables, figures } = (await compileSweep(sweep)).pipelines[1];
  const results = await rowsOf(rows);
  return {
    summary: tables.summary(results),
    datasets: tables.datasets(results),
    spec: (name) => figures[name].spec(results),
  };
}

const titleOf = ({ title }) => [title.text, ...(title.subtitle ?? [])].join(', ');
/** The points of a spec or a panel that lie at this height. Specs keep six digits. */
const pointsAt = ({ concat, layer }, height) =>
  concat?.flatMap((panel) => pointsAt(panel, height)) ??
  layer.flatMap(({ data }) => data.values).filter(({ y }) => Math.abs(y - height) < 1e-4);

test('FQE at the default horizon is tabled and drawn at that horizon alone', async (t) => {
  const { summary, datasets, spec } = await run(stored('horizon'));
  t.like(summary[0], { estimator: 'fqe', horizon: 12, gamma: undefined });
  t.like(datasets[0], { estimator: 'fqe', horizon: 12 });
  t.is(summary[0].lower.toFixed(2), '7.64');
  const showing = spec('default').concat.filter((panel) => pointsAt(panel, summary[0].lower).length > 0);
  t.deepEqual(showing.map(titleOf), ['horizon = 12']);
  t.is(new Set(pointsAt(spec('xh'), summary[0].lower).map(({ x }) => x)).size, 1);
});

test('FQE of the default policy is not drawn for the logged one', async (t) => {
  const { summary, spec } = await run(stored('policy'));
  t.like(summary[0], { estimator: 'fqe', policy: 'evaluation' });
  const showing = spec('bounds').concat.filter((panel) => pointsAt(panel, summary[0].lower).length > 0);
  t.deepEqual(showing.map(titleOf), ['policy = evaluation']);
});

test('every default that is written gives the same bound when it is asked for', async (t) => {
  const named = {
    delta: 2,
    p: 0.3,
    horizon: 2,
    discount: 0.5,
    confoundedSteps: 1,
    minCount: 40,
    tolerance: 0.5,
    maxSplits: 0,
    policy: 'logged',
    side: 'lower',
  };
  const sweep = { ...SMALL_SWEEP, replicates: 0 };
  const plain = { name: 'robust-mdp', gamma: 2 };
  const [row] = (await run({ ...sweep, estimators: [plain, { ...plain, ...named }] })).summary;
  t.deepEqual(
    Object.keys(named).filter((name) => row[name] === undefined),
    [],
  );
  const written = Object.fromEntries(
    Object.keys(named).map((name) => [name, row[name] === Infinity ? 'inf' : row[name]]),
  );
  t.deepEqual((await run({ ...sweep, estimators: [{ ...plain, ...written }] })).summary, [row]);
});

test('a bound with no limit on Δ is not picked by a condition on a finite one', async (t) => {
  const estimators = [
    { name: 'confounded-fqe', gamma: 3 },
    { name: 'any-confounder', gamma: 3, delta: 1.1 },
  ];
  const figures = [{ name: 'f', where: { delta: 1.1 } }];
  const { summary, spec } = await run({ ...SMALL_SWEEP, replicates: 0, estimators, figures });
  t.is(summary[0].delta, Infinity);
  t.deepEqual(
    summary.map(({ lower }) => pointsAt(spec('f'), lower).length > 0),
    [false, true],
  );
});

test('a row of unknown horizon has a panel of its own, and no place on an axis of horizons', (t) => {
  const rows = [{ estimator: 'a', lower: 9 }, ...[3, 6].map((horizon) => ({ estimator: 'b', horizon, lower: 1 }))];
  const heights = ({ curves }) => curves.flatMap(({ points }) => points.map(({ y }) => y));
  const { panels } = sweepPlot(rows, { x: 'gamma', show: 'lower' });
  t.deepEqual(
    panels.map((panel) => [panel.title, ...heights(panel)]),
    [
      ['horizon = 3', 1],
      ['horizon = 6', 1],
      ['horizon not set', 9],
    ],
  );
  const [panel] = sweepPlot(rows, { x: 'horizon', show: 'lower' }).panels;
  t.deepEqual([panel.title, ...heights(panel)], ['not drawn: a with horizon not set', 1, 1]);
});

test('no title is cut off, and no two panels have the same', async (t) => {
  const spec = (await run(stored('titles'))).spec('bounds');
  t.true(spec.concat.length >= 16);
  t.is(new Set(spec.concat.map(titleOf)).size, spec.concat.length);
  t.notRegex(await svgOf(spec), /…/);
});
