import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';

import { randomStream } from '../../../src/model/random.js';
import {
  cli,
  computedIn,
  filesUnder,
  folderWith,
  installCopy,
  launch,
  mainOf,
  outputsIn,
  runSweep,
  SMALL_SWEEP,
  start,
  STEERED,
  steered,
  until,
  writeFiles,
} from '../../support/commands.js';

const projectWith = (changes) => folderWith({ 'sweep.json': { ...SMALL_SWEEP, ...changes }, 'steered.mjs': STEERED });
const outputs = (folder, artifacts = 'artifacts') => outputsIn(join(folder, artifacts));

/** Long enough to use the pool and be interrupted however fast the machine is. */
const LONG = {
  environments: ['toy', 'ope-gridworld'],
  episodes: [40, 'inf'],
  datasets: 12,
  replicates: 19,
  estimators: [{ name: 'robust-mdp', gamma: [1.5, 3], delta: 2 }, steered({ pause: 3 })],
  figures: [{ name: 'bounds', where: { estimator: 'robust-mdp' } }],
};
const LONG_CELLS = 2 * (12 * 20 + 1) * 3;

let reference;
async function longOutputs(t) {
  if (!reference) {
    const folder = projectWith(LONG);
    t.like(await runSweep(folder, ['--workers', '1']), { code: 0, counts: { 'computed estimate': LONG_CELLS } });
    reference = outputs(folder);
    t.true(
      ['figures/sweep/bounds.svg', 'figures/sweep/bounds.vl.json', 'tables/sweep/summary.csv'].every(
        (path) => path in reference,
      ),
    );
  }
  return reference;
}

test.serial(
  'outputs are the same bytes for one worker or three, cold or warm, and a warm run computes nothing',
  async (t) => {
    const folder = projectWith(LONG);
    const cold = await runSweep(folder, ['--workers', '3']);
    t.like(cold.counts, { 'planned estimate': LONG_CELLS, 'computed estimate': LONG_CELLS, 'computed simulate': 26 });
    t.deepEqual(outputs(folder), await longOutputs(t));

    for (const kind of ['tables', 'figures']) rmSync(join(folder, 'artifacts', kind), { recursive: true });
    const warm = await runSweep(folder);
    t.deepEqual(computedIn(warm.counts), {});
    t.deepEqual(outputs(folder), await longOutputs(t));
    t.regex(
      warm.stderr,
      /1,446 cells in .*: 0 computed, 1,446 cached\. Files in artifacts: 8 written, 0 unchanged\.\n$/,
    );
  },
);

test.serial('outputs are the same bytes after kill -9 at arbitrary points', async (t) => {
  const folder = projectWith(LONG);
  const random = randomStream(['kill']);
  const moments = ['"planned"', ...Array(4).fill('"computed","stage":"estimate"'), 'summary.csv'];
  const signals = [];
  for (const [at, moment] of moments.entries()) {
    const run = start(folder, ['run', 'sweep.json', '--events', '--workers', String(1 + (at % 2))]);
    await run.printed(new RegExp(`${moment}|Files in`));
    await sleep(60 * random.double());
    signals.push((await run.kill()).signal);
  }
  t.true(signals.includes('SIGKILL'));
  t.like(await runSweep(folder), { code: 0, counts: { 'cached estimate': LONG_CELLS } });
  t.deepEqual(outputs(folder), await longOutputs(t));
});

test.serial('two runs can share a cache at the same time', async (t) => {
  const folder = projectWith(LONG);
  const runs = await Promise.all(
    ['a', 'b'].map((name) => runSweep(folder, ['--artifacts', name, '--cache', 'shared', '--workers', '1'])),
  );
  t.like(runs, [{ code: 0 }, { code: 0 }]);
  for (const name of ['a', 'b']) t.deepEqual(outputs(folder, name), await longOutputs(t));
  t.deepEqual(computedIn((await runSweep(folder, ['--cache', 'shared'])).counts), {});
});

for (const workers of ['1', '2']) {
  test.serial(`Ctrl-C stops ${workers} worker(s) in a cell that never returns, and keeps what finished`, async (t) => {
    const folder = projectWith({ datasets: 8, estimators: [steered({ pause: 3, free: 25 })], replicates: 19 });
    writeFiles(folder, { hold: '' });
    const run = start(folder, ['run', 'sweep.json', '--workers', workers]);
    await until(() => existsSync(join(folder, `held-${run.child.pid}`)));
    t.is((await run.kill('SIGINT')).signal, 'SIGINT');
    t.false('tables/sweep/summary.csv' in outputs(folder));

    rmSync(join(folder, 'hold'));
    const { code, counts } = await runSweep(folder);
    t.is(code, 0);
    t.true(counts['cached estimate'] > 0);
    t.is(counts['cached estimate'] + counts['computed estimate'], 160);
  });
}

test.serial('another Γ, more replicates or another data set compute only those', async (t) => {
  let sweep = { ...SMALL_SWEEP, writeReplicates: true };
  const folder = projectWith(sweep);
  await runSweep(folder);
  for (const [change, computed] of [
    [{ estimators: [{ name: 'any-confounder', gamma: [1, 1.5, 2] }] }, { estimate: 10 }],
    [{ replicates: 14 }, { estimate: 15 }],
    [{ datasets: 2 }, { simulate: 1, estimate: 45 }],
    [{ level: 0.8 }, {}],
  ]) {
    sweep = { ...sweep, ...change };
    writeFiles(folder, { 'sweep.json': sweep });
    t.deepEqual(computedIn((await runSweep(folder)).counts), computed);
  }
  await runSweep(folder, ['--artifacts', 'fresh']);
  t.deepEqual(outputs(folder), outputs(folder, 'fresh'));
});

test.serial(
  'in an installed package, editing an estimator redoes only its cells, and restyling or a comment none',
  async (t) => {
    const estimators = [
      { name: 'any-confounder', gamma: [1, 2] },
      { name: 'nkyb', gamma: 2 },
      steered({ k: [1, 2, 3] }),
    ];
    const folder = projectWith({
      estimators,
      writeReplicates: true,
      figures: [{ name: 'bounds', colour: 'estimator', where: { estimator: 'any-confounder' } }],
    });
    await runSweep(folder);
    const root = installCopy(folder);
    const computedAfter = async (edits) => {
      for (const [file, text] of Object.entries(edits)) appendFileSync(join(root, 'dist/src', file), text);
      return computedIn((await runSweep(folder, [], { root })).counts);
    };
    t.deepEqual(await computedAfter({ 'methods/tables/recursion.js': '// A comment.\n' }), {});
    t.deepEqual(await computedAfter({ 'report/figures/theme.js': "DISTINCT[0] = '#abcdef';" }), { draw: 1 });
    t.regex(outputs(folder)['figures/sweep/bounds.svg'], /#abcdef/);
    t.deepEqual(await computedAfter({ 'report/figures/render.js': 'export const edited = true;' }), { draw: 1 });
    t.deepEqual(await computedAfter({ 'methods/nkyb/nkyb.js': 'export const edited = true;' }), { estimate: 10 });
    // NKYB imports the table methods' diagnostics, and with them this. The user's estimator does not.
    t.deepEqual(await computedAfter({ 'methods/tables/policy-stepper.js': 'export const edited = true;' }), {
      estimate: 30,
    });
    writeFiles(folder, { 'steered.mjs': STEERED.replace('share + k', '77') });
    t.deepEqual(await computedAfter({}), { estimate: 30 });
    t.regex(outputs(folder)['tables/sweep/summary.csv'], /,77,/);
  },
);

test.serial('truncated and altered entries are recomputed', async (t) => {
  const folder = projectWith({});
  const cold = await runSweep(folder);
  const before = outputs(folder);
  for (const [at, path] of filesUnder(join(folder, 'artifacts/cache')).entries()) {
    const bytes = readFileSync(path);
    if (at % 2) truncateSync(path, bytes.length >> 1);
    else writeFileSync(path, bytes.with(-5, ~bytes.at(-5)));
  }
  t.deepEqual(computedIn((await runSweep(folder)).counts), computedIn(cold.counts));
  t.deepEqual(outputs(folder), before);
  t.deepEqual(computedIn((await runSweep(folder)).counts), {});
});

test.serial('a disk that is full or takes no writes gives one clear error and damages nothing', async (t) => {
  const folder = projectWith({});
  await runSweep(folder);
  const before = outputs(folder);
  writeFiles(folder, { 'sweep.json': { ...SMALL_SWEEP, episodes: [50, 20_000] }, blocked: 'a file, not a folder' });
  // A limit on file size cuts a write short, as a full disk does, and needs no privileges.
  const limited = ['-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath, mainOf(), 'run', 'sweep.json'];
  for (const { code, stderr } of [
    await launch('sh', limited, { cwd: folder }).ended,
    await cli(folder, ['run', 'sweep.json', '--cache', 'blocked']),
  ]) {
    t.is(code, 1);
    t.regex(
      stderr,
      /^error: Cannot write \S+ \(E[A-Z]+: [^)]+\)\. Free some space or choose a writable folder[^\n]+\n$/m,
    );
    t.notRegex(stderr, /\n\s+at /);
  }
  t.deepEqual(outputs(folder), before);
  t.deepEqual(
    filesUnder(folder).filter((path) => path.endsWith('.tmp')),
    [],
  );
  t.like(await runSweep(folder), { code: 0, counts: { 'cached estimate': 2, 'computed estimate': 2 } });
});

test.serial('a failing cell costs only itself, never replaces a finished output, and is retried', async (t) => {
  const sweep = (k) => ({ ...SMALL_SWEEP, replicates: 0, estimators: [steered({ k })], figures: [{ name: 'bounds' }] });
  const folder = projectWith(sweep([0, 1]));
  await runSweep(folder);
  const finished = outputs(folder);

  writeFiles(folder, { 'sweep.json': sweep([0, 1, 2, 3]), fail: '' });
  const { code, counts, stderr } = await runSweep(folder);
  t.is(code, 1);
  t.like(counts, { 'cached estimate': 2, 'computed estimate': 1, 'failed estimate': 1 });
  t.regex(stderr, /failed: env=toy episodes=50 dataset=1, estimator=steered k=2: no luck\n/);
  const { 'figures/sweep/index.html': _index, ...kept } = finished;
  t.like(outputs(folder), kept);
  t.regex(outputs(folder)['figures/sweep/index.html'], /no luck/);
  t.regex(
    outputs(folder)['tables/sweep/summary.partial.csv'],
    /upper,error\n.*\n.*\ntoy,50,steered,2,,,no luck\ntoy,50,steered,3,-2\.\d+,3\.\d+,\n$/,
  );

  rmSync(join(folder, 'fail'));
  t.like(await runSweep(folder), { code: 0, counts: { 'cached estimate': 3, 'computed estimate': 1 } });
  t.deepEqual(Object.keys(outputs(folder)), Object.keys(finished));
});

test.serial('200,000 cells run, cold and warm, in a heap too small to hold their rows', async (t) => {
  const k = Array.from({ length: 10 }, (_, at) => 1 + at);
  const folder = projectWith({
    datasets: 100,
    replicates: 199,
    estimators: [steered({ k })],
  });
  const options = { nodeFlags: ['--max-old-space-size=40'] };
  t.like(await runSweep(folder, ['--workers', '2'], options), { code: 0, counts: { 'computed estimate': 200_000 } });
  const path = join(folder, 'artifacts/tables/sweep/summary.csv');
  const { mtimeMs } = statSync(path);
  t.like(await runSweep(folder, [], options), { code: 0, counts: { 'cached estimate': 200_000 } });
  t.is(statSync(path).mtimeMs, mtimeMs);
});

test.serial('a sweep never overwrites the outputs of another with the same name', async (t) => {
  const folder = folderWith({ 'sweep.json': SMALL_SWEEP, 'other/Sweep.json': { ...SMALL_SWEEP, episodes: 60 } });
  await runSweep(folder);
  const before = outputs(folder);
  const { code, stderr } = await cli(folder, ['run', 'other/Sweep.json']);
  t.is(code, 2);
  t.regex(stderr, /were written by \.\.\/sweep\.json\. Choose another "name"/);
  t.deepEqual(outputs(folder), before);
});

test.serial('bad input exits 2 with one line, before anything is written', async (t) => {
  const folder = projectWith({ estimators: [{ name: 'any-confounder', gamma: 0.5 }] });
  for (const [args, message] of [
    [['sweep.json'], /^error: sweep\.json: estimators\[0\]\.gamma must be a number, 1 or more[^\n]+\n$/],
    [['paper', '--workers', '0'], /^error: .*Give a whole number from 1 to 256\.\n/],
  ]) {
    const { code, stderr } = await cli(folder, ['run', ...args]);
    t.is(code, 2);
    t.regex(stderr, message);
  }
  t.false(existsSync(join(folder, 'artifacts')));
});
