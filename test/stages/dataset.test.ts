import { join } from 'node:path';
import test from 'ava';
import { lastValueFrom, of, toArray } from 'rxjs';

import { INLINE_MILLISECONDS, withSharedMemory } from '../../src/engine/node/threads.js';
import { makeEnvironment } from '../../src/environments/spec.js';
import { simulateEpisodes } from '../../src/environments/simulate.js';
import { confoundEnvironment } from '../../src/environments/transformations.js';
import { bounds } from '../../src/methods/tables/bounds.js';
import { resampleCounts } from '../../src/inference/resample.js';
import { InputError } from '../../src/model/errors.js';
import { currentPractice, stationaryPolicy } from '../../src/model/policy.js';
import { randomStream } from '../../src/model/random.js';
import { indices } from '../../src/model/sort.js';
import { indexLog, tabulate } from '../../src/model/tabulate.js';
import { bootstrap, estimate, grid, logSample, replicateRows } from '../../src/stages/index.js';
import { filesUnder, folderWith, launch, ROOT, urlOf } from '../support/commands.js';
import { estimatorFrom, rowsOf } from './support.js';

const environment = confoundEnvironment(makeEnvironment({ name: 'ope-graph' }));
const log = indexLog(simulateEpisodes(environment, { episodes: 100, random: randomStream([1]) }), 'pooled');
const policies = [
  { name: 'new', ...stationaryPolicy(environment.evaluation) },
  { name: 'old', ...currentPractice(8) },
];
const objective = { horizon: 4, discount: 0.9 };
const ask = (cells, { source = log, replicates = 3, strict = false, ...options } = {}) =>
  rowsOf(
    of(logSample(source, policies, objective, 7)).pipe(
      bootstrap({ replicates }),
      estimate(cells, { strict }),
      replicateRows(),
    ),
    options,
  );

test('a log gives the bounds of each policy on each seeded resample, and nothing is written', async (t) => {
  const cache = join(folderWith(), 'cache');
  const rows = await ask(grid({ policy: ['new', 'old'], gamma: [1, 2] }), { cache });
  t.is(rows.length, 16);
  for (const { policy, gamma, replicate, lower, upper, gap } of rows) {
    const counts = replicate ? resampleCounts(log.episodes, randomStream([7, 'bootstrap', replicate])) : undefined;
    const chosen = policies.find(({ name }) => name === policy);
    t.deepEqual({ lower, upper, gap }, bounds(tabulate(log, counts), chosen, objective, { gamma }));
  }
  t.deepEqual(filesUnder(cache), []);
});

test('bootstrap emits the data and then a range of resamples', async (t) => {
  const rangesOf = async (source) => {
    const ranges = of(logSample(source, policies, objective)).pipe(bootstrap({ replicates: 30 }), toArray());
    return (await lastValueFrom(ranges)).map(({ range }) => [range.first, range.count]);
  };
  t.deepEqual(await rangesOf(log), [
    [0, 1],
    [1, 30],
  ]);
  t.deepEqual(await rangesOf(tabulate(log)), [[0, 1]]);
});

test('a model alone is estimated once, with no resamples', async (t) => {
  t.deepEqual(await ask([{ gamma: 2 }], { source: tabulate(log) }), await ask([{ gamma: 2 }], { replicates: 0 }));
});

test('all cells and policies of a resample get the same model', async (t) => {
  const estimator = estimatorFrom(
    'const seen = new Set(); export default ({ model }) => ({ models: seen.add(model).size })',
  );
  const rows = await ask(grid({ estimator, policy: ['new', 'old'], k: [1, 2] }));
  t.deepEqual(
    rows.map(({ models }) => models),
    [1, 2, 3, 4].flatMap(() => [1, 2, 3, 4]),
  );
});

test('threads read one shared copy of the log, and give the same results', async (t) => {
  const estimator = estimatorFrom(`import { isMainThread } from 'node:worker_threads';
    export default ({ episodes }) => {
      if (isMainThread) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${INLINE_MILLISECONDS + 10});
      return { shared: Number(episodes.reward.buffer instanceof SharedArrayBuffer) };
    };`);
  const rows = await ask([{ gamma: 2 }, { estimator }], { workers: 2 });
  t.deepEqual(rows.slice(0, 4), await ask([{ gamma: 2 }]));
  t.is(rows.at(-1).shared, 1);
  const { data } = logSample(log, policies, objective);
  t.is(withSharedMemory(data).value.source.episodes.reward, withSharedMemory(data).value.source.episodes.reward);
});

test("a large log's index reaches the threads without a copy", (t) => {
  const size = 2 ** 20;
  const zeros = new Int32Array(size);
  const rows = { state: zeros, action: zeros, next: zeros, step: zeros, reward: Float64Array.from(indices(size)) };
  const large = indexLog({ stateCount: 1, actionCount: 1, episodeStart: indices(size + 1), ...rows }, 'pooled');
  const { source } = withSharedMemory(logSample(large, policies, objective).data).value;
  t.true(source.visitor === large.visitor && source.patterns.reward === large.patterns.reward);
  t.true(source.visitor.buffer instanceof SharedArrayBuffer);
});

test("when strict, an estimator's complaint about the input is the stream's error", async (t) => {
  const cells = [{ gamma: 2, horizon: Infinity, discount: 1 }];
  t.regex((await ask(cells))[0].error, /needs a discount/);
  await t.throwsAsync(ask(cells, { strict: true }), { instanceOf: InputError, message: /needs a discount/ });
});

test('a small job loads no package for hashing code, tables or threads', async (t) => {
  const from = (path) => JSON.stringify(urlOf(ROOT, `dist/src/${path}.js`));
  const folder = folderWith({
    'hooks.mjs': `import { writeSync } from 'node:fs';
      export function resolve(specifier, context, next) {
        if (/^[a-z@][^:]*$/.test(specifier)) writeSync(2, specifier + '\\n');
        return next(specifier, context);
      }`,
    'main.mjs': `import { register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const { of } = await import(${JSON.stringify(import.meta.resolve('rxjs'))});
      const { logSample, bootstrap, estimate, replicateRows } = await import(${from('stages/index')});
      const { indexLog } = await import(${from('model/tabulate')});
      const { currentPractice } = await import(${from('model/policy')});
      const one = (value) => Int32Array.of(value);
      const rows = { state: one(0), action: one(0), next: one(-1), step: one(0), reward: Float64Array.of(5) };
      const log = indexLog({ ...rows, stateCount: 1, actionCount: 1, episodeStart: Int32Array.of(0, 1) }, 'pooled');
      of(logSample(log, [currentPractice(1)], { horizon: 1, discount: 1 }))
        .pipe(bootstrap({ replicates: 0 }), estimate([{ gamma: 2 }]), replicateRows())
        .subscribe(({ rows, final }) => final && console.log(rows[0].lower));`,
  });
  const { stdout, stderr } = await launch(process.execPath, [join(folder, 'main.mjs')]).ended;
  t.is(stdout, '5\n');
  t.deepEqual([...new Set(stderr.trim().split('\n'))].sort(), [
    '@noble/hashes/sha2.js',
    '@noble/hashes/utils.js',
    'd3-array',
    'd3-random',
    'jstat',
    'rxjs',
    'seedrandom/lib/tychei.js',
    'zod',
  ]);
});
