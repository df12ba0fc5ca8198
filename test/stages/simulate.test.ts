import test from 'ava';

import { InputError } from '../../src/model/errors.js';
import { bootstrap, datasetRows, estimate, factRows, replicateRows, simulate } from '../../src/stages/index.js';
import { confounded, estimatorFrom, isClose, rowsOf } from './support.js';

const FQE = [{ estimator: 'fqe' }];

test("an environment's facts are its exact values", async (t) => {
  const [facts] = await rowsOf(confounded('ope-graph').pipe(factRows()));
  t.like(facts, { env: 'ope-graph', states: 8, actions: 2, horizon: 4, discount: 0.99 });
  const expected = {
    behaviourValue: -0.1818,
    trueValue: 0.39996,
    trueGamma: 4.384615,
    trueDelta: 8.625995,
    nkybGamma: 13.571429,
  };
  for (const [name, value] of Object.entries(expected)) t.true(isClose(facts[name], value, 1e-6), name);
});

test('an environment that types allow but that is no MDP is refused', async (t) => {
  await t.throwsAsync(rowsOf(confounded({ name: 'toy', evaluation: [0.5, 0.6] }).pipe(factRows())), {
    instanceOf: InputError,
    message: /environment.evaluation: probabilities must add up to 1/,
  });
});

test('steps become episodes at each horizon, and infinite data is one data set that is not resampled', async (t) => {
  const estimator = estimatorFrom(
    'export default ({ episodes }) => ({ seen: episodes ? episodes.episodeStart.length - 1 : -1 })',
  );
  const samples = confounded('toy', 'ope-mc').pipe(
    simulate({ steps: [110, Infinity], datasets: 2 }),
    bootstrap({ replicates: 1 }),
  );
  const rows = await rowsOf(samples.pipe(estimate([{ estimator }]), replicateRows()));
  t.deepEqual(
    rows.map(({ env, episodes, dataset, replicate, seen }) => [env, episodes, dataset, replicate, seen].join(' ')),
    [
      'toy 22 1 0 22',
      'toy 22 1 1 22',
      'toy Infinity 1 0 -1',
      'ope-mc 5 1 0 5',
      'ope-mc 5 1 1 5',
      'ope-mc Infinity 1 0 -1',
    ].concat(['toy 22 2 0 22', 'toy 22 2 1 22', 'ope-mc 5 2 0 5', 'ope-mc 5 2 1 5']),
  );
});

test('a data set depends on its seed and identity, not on what else the sweep holds', async (t) => {
  const lowers = async (names, options) =>
    (await rowsOf(confounded(...names).pipe(simulate(options), estimate(FQE), datasetRows())))
      .filter(({ env, episodes }) => env === 'toy' && episodes === 300)
      .map(({ lower }) => lower);
  const two = await lowers(['toy'], { episodes: 300, datasets: 2 });
  t.not(two[0], two[1]);
  t.deepEqual((await lowers(['ope-graph', 'toy'], { episodes: [20, 300], datasets: 3 })).slice(0, 2), two);
  t.notDeepEqual(await lowers(['toy'], { episodes: 300, datasets: 2, seed: 2 }), two);
});

test('a label gives the same data however its accents are encoded', async (t) => {
  const [composed, decomposed] = await rowsOf(
    confounded(...['\u00E4', 'a\u0308'].map((label) => ({ name: 'toy', label }))).pipe(
      simulate({ episodes: 50 }),
      estimate(FQE),
      datasetRows(),
    ),
  );
  t.is(composed.lower, decomposed.lower);
});

test('a large sample nears its own infinite-data value, whether or not the hidden factor lasts', async (t) => {
  const samples = confounded('toy').pipe(simulate({ episodes: [100_000, Infinity], persistent: [false, true] }));
  const [fresh, freshLimit, lasting, lastingLimit] = await rowsOf(samples.pipe(estimate(FQE), datasetRows()));
  t.deepEqual([fresh.persistent, lasting.persistent], [false, true]);
  t.true(isClose(fresh.lower, freshLimit.lower, 0.015) && isClose(lasting.lower, lastingLimit.lower, 0.015));
  t.false(isClose(freshLimit.lower, lastingLimit.lower, 0.05));
});

test('sizes and counts that are not whole numbers are refused', (t) => {
  for (const options of [{ episodes: 0 }, { episodes: [10, 1.5] }, { steps: 10, datasets: 0 }, {}]) {
    t.throws(() => simulate(options), { instanceOf: InputError });
  }
  t.throws(() => bootstrap({ replicates: -1 }), { instanceOf: InputError });
});
