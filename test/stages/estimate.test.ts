import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { InputError } from '../../src/model/errors.js';
import { bootstrap, datasetRows, estimate, grid, replicateRows, simulate } from '../../src/stages/index.js';
import { ROOT } from '../support/commands.js';
import { confounded, estimatorFrom, isClose, rowsOf } from './support.js';

const exactly = (env, cells) =>
  rowsOf(confounded(env).pipe(simulate({ episodes: Infinity }), estimate(cells), datasetRows()));

test('infinite data gives every reference bound', async (t) => {
  const lines = readFileSync(join(ROOT, 'test/reference/population.csv'), 'utf8').trim().split(/\r?\n/).slice(1);
  const number = (text) => (text === 'inf' || text === 'all' ? Infinity : Number(text));
  t.true(lines.length > 50);
  for (const [env, ...fields] of lines.map((line) => line.split(','))) {
    const [gamma, delta, confoundedSteps, lower, upper, perAction] = fields.map(number);
    const [any, binary] = await exactly(
      env,
      grid({ estimator: ['any-confounder', 'robust-mdp-per-action'], gamma, delta, confoundedSteps }),
    );
    t.true(
      isClose(any.lower, lower, 1e-6) && isClose(any.upper, upper, 1e-6) && isClose(binary.lower, perAction, 1e-6),
    );
  }
});

test('each name reaches its own estimator, and a side that is not asked for is absent', async (t) => {
  const [fqe, logged, robust, confoundedFqe, any, tight] = await exactly('ope-gridworld', [
    { estimator: 'fqe', gamma: 4, minCount: 5 },
    { estimator: 'fqe', policy: 'logged' },
    { estimator: 'robust-mdp', gamma: 4, delta: 10, side: 'lower' },
    { estimator: 'confounded-fqe', gamma: 4, delta: 2 },
    { gamma: 4 },
    { estimator: 'tightness', gamma: 4, delta: 10 },
  ]);
  t.true(isClose(fqe.lower, -0.357525, 1e-6) && isClose(logged.upper, -0.502982, 1e-6));
  t.true(isClose(robust.lower, -0.849594, 1e-6) && isClose(tight.bound, -0.849594, 1e-6));
  t.false('upper' in robust);
  t.true(isClose(confoundedFqe.lower, any.lower, 1e-9));
});

test("cells can depend on the environment's facts", async (t) => {
  const cells = ({ facts }) => [{ gamma: facts.trueGamma, horizon: facts.horizon + 20 }];
  const [row] = await exactly('toy', cells);
  const [direct] = await exactly({ name: 'toy', horizon: 25 }, [{ gamma: 3 }]);
  t.is(row.horizon, 25);
  t.true(isClose(row.lower, direct.lower));
});

test('the steady-state bound is the long-run gain of confounded FQE', async (t) => {
  const [steady, before, after] = await exactly({ name: 'ope-gridworld', goalEnds: false, discount: 1 }, [
    { estimator: 'steady-state', gamma: 2 },
    ...grid({ estimator: 'confounded-fqe', gamma: 2, horizon: [2000, 2001] }),
  ]);
  for (const side of ['lower', 'upper']) t.true(isClose(steady[side], after[side] - before[side], 1e-6));
});

test('NKYB nears its large-sample value, and says why infinite data will not do', async (t) => {
  const samples = confounded('toy').pipe(simulate({ episodes: [100_000, Infinity] }));
  const [finite, infinite] = await rowsOf(samples.pipe(estimate([{ estimator: 'nkyb', gamma: 2 }]), datasetRows()));
  t.true(isClose(finite.lower, 0.383, 0.03));
  t.regex(infinite.error, /needs a finite log/);
});

test("the user's estimator may be async, gets its parameters and the resample, and never the hidden factor", async (t) => {
  const estimator = estimatorFrom(`export default async ({ episodes, counts, objective, ...rest }, { k }) => {
    const keys = [...Object.keys(rest), ...Object.keys(episodes)].sort().join(' ');
    if (keys !== 'action actionCount episodeStart model next policy reward state stateCount step') throw new Error(keys);
    return { twice: 2 * k, drawn: counts?.reduce((a, b) => a + b), resampled: objective.resampled ? 1 : 0 };
  }`);
  const samples = confounded('toy').pipe(simulate({ episodes: 30 }), bootstrap({ replicates: 1 }));
  const shared = { env: 'toy', episodes: 30, dataset: 1, estimator: 'own', k: 4, twice: 8 };
  t.deepEqual(await rowsOf(samples.pipe(estimate([{ estimator, k: 4 }]), replicateRows())), [
    { ...shared, replicate: 0, resampled: 0 },
    { ...shared, replicate: 1, resampled: 1, drawn: 30 },
  ]);
});

test('a cell that makes no sense is refused', async (t) => {
  const cases = [
    [{ gama: 2 }, /gamma must be a number/],
    [{ gamma: 0.9 }, /1 or more/],
    [{ gamma: 2, delta: 0 }, /delta/],
    [{ estimator: 'robust-mdp', gamma: 2, p: 1 }, /p must/],
    [{ estimator: 'constructor' }, /no estimator "constructor"/],
    [
      { estimator: estimatorFrom('export default () => ({ gamma: 1 })'), gamma: 2 },
      /returns "gamma", which is already a column/,
    ],
  ];
  for (const [cell, message] of cases) await t.throwsAsync(exactly('toy', [cell]), { instanceOf: InputError, message });
});

test('a method that the data set lacks fails its cell, even under the name of a built-in one', async (t) => {
  const cells = ['mine', 'lasting'].map((name) => ({
    estimator: { name, parameters: {}, bound: () => ({ value: 7 }) },
  }));
  const [mine, namesake] = await exactly('toy', cells);
  t.regex(mine.error, /no method "mine".*ownEstimator/);
  t.regex(namesake.error, /no method "lasting"/);
});
