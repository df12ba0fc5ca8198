import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import test from 'ava';

import {
  cli,
  countsOf,
  eventsIn,
  filesUnder,
  folderWith,
  installCopy,
  launch,
  outputsIn,
  ROOT,
  runSweep,
  SMALL_SWEEP,
  start,
  STEERED,
  steered,
  until,
  writeFiles,
} from '../../../support/commands.js';

const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
const withRedis = hasRedis
  ? test.serial
  : (title, body) => test.skip(`${title} (skipped: redis-server is not installed)`, body);

const PASSWORD = 'open-sesame';
const SWEEP = {
  ...SMALL_SWEEP,
  environments: ['toy', 'ope-graph'],
  episodes: [40, 'inf'],
  datasets: 4,
  writeReplicates: true,
  estimators: [{ name: 'any-confounder', gamma: [1.5, 3], delta: [2, 'inf'] }, steered({ pause: 2, free: 15 })],
};
const CELLS = 2 * (4 * 10 + 1) * 5;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** A server of the test's own, so that it can be stopped, and a coordinator and workers that share no folder. */
async function cluster(t, sweep = SWEEP) {
  const port = await freePort();
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const owned = (process) => {
    t.teardown(() => process.kill());
    return process;
  };
  const folder = folderWith({ 'sweep.json': sweep, 'steered.mjs': STEERED });
  return {
    url,
    folder,
    startServer: async (...more) => {
      const settings = ['--bind', '127.0.0.1', '--port', String(port), '--requirepass', PASSWORD, '--save', ''];
      const server = owned(launch('redis-server', [...settings, ...more], { cwd: folderWith() }));
      await server.printed(/Ready to accept/);
      return server;
    },
    startWorker: async ({ holds = false, root = ROOT, queue = url.replace(`:${PASSWORD}@`, '') } = {}) => {
      const home = folderWith({ 'steered.mjs': STEERED, ...(holds && { hold: '' }) });
      const args = ['worker', '--queue', queue, '--workers', '1', '--module', 'steered.mjs'];
      const worker = owned(start(home, args, { root, env: { POLICY_BOUNDS_QUEUE_PASSWORD: PASSWORD } }));
      await worker.printed(/Taking tasks/);
      const held = () => until(() => existsSync(join(home, `held-${worker.child.pid}`)));
      return { ...worker, home, held, release: () => rmSync(join(home, 'hold')) };
    },
    startRun: (patience = 600, queue = url) =>
      owned(start(folder, ['run', 'sweep.json', '--events', '--queue', queue, '--patience', String(patience)])),
  };
}

const localRuns = new Map();
async function assertSameAsLocal(t, folder, run, sweep = SWEEP) {
  const result = await run.ended;
  t.is(result.code, 0, result.stderr);
  if (!localRuns.has(sweep)) {
    const local = folderWith({ 'sweep.json': sweep, 'steered.mjs': STEERED });
    await runSweep(local);
    localRuns.set(sweep, outputsIn(join(local, 'artifacts')));
  }
  t.true('tables/sweep/summary.csv' in localRuns.get(sweep));
  t.deepEqual(outputsIn(join(folder, 'artifacts')), localRuns.get(sweep));
  return result;
}

withRedis('two worker processes give the bytes of a local run, and the password appears nowhere', async (t) => {
  const sweep = { ...SWEEP, figures: [{ name: 'bounds', where: { estimator: 'any-confounder' } }] };
  const { folder, startServer, startWorker, startRun } = await cluster(t, sweep);
  await startServer();
  const workers = await Promise.all([startWorker({ holds: true }), startWorker({ holds: true })]);
  const run = startRun();
  await Promise.all(workers.map(({ held }) => held()));
  for (const { release } of workers) release();
  const { stdout, stderr } = await assertSameAsLocal(t, folder, run, sweep);
  t.is(countsOf(eventsIn(stdout))['computed estimate'], CELLS);

  const logs = await Promise.all(workers.map((worker) => worker.kill()));
  const files = filesUnder(join(folder, 'artifacts')).map((path) => readFileSync(path, 'latin1'));
  t.false(JSON.stringify([stdout, stderr, logs, files]).includes(PASSWORD));
  t.false(existsSync(join(workers[0].home, 'artifacts')));
});

withRedis('a task whose worker is killed passes to another', async (t) => {
  const { folder, startServer, startWorker, startRun } = await cluster(t);
  await startServer();
  const doomed = await startWorker({ holds: true });
  const run = startRun();
  await doomed.held();
  await doomed.kill();
  await startWorker();
  await assertSameAsLocal(t, folder, run);
});

withRedis('a run outlives a restart of the server that loses every job', async (t) => {
  const { folder, startServer, startWorker, startRun } = await cluster(t);
  const server = await startServer();
  const worker = await startWorker({ holds: true });
  const run = startRun();
  await worker.held();
  await server.kill();
  await run.printed(/does not answer\. Waiting/);
  await startServer();
  worker.release();
  await assertSameAsLocal(t, folder, run);
});

withRedis('a coordinator that is killed resumes when run again', async (t) => {
  const { folder, startServer, startWorker, startRun } = await cluster(t);
  await startServer();
  const worker = await startWorker({ holds: true });
  const first = startRun();
  await Promise.all([worker.held(), first.printed(/"computed","stage":"estimate"/)]);
  await first.kill();
  worker.release();
  const counts = countsOf(eventsIn((await assertSameAsLocal(t, folder, startRun())).stdout));
  t.true(counts['cached estimate'] > 0 && counts['computed estimate'] > 0);
});

withRedis('a worker on different code refuses the tasks, which wait for one that matches', async (t) => {
  const { folder, startServer, startWorker, startRun } = await cluster(t);
  await startServer();
  const root = installCopy(folderWith());
  appendFileSync(join(root, 'dist/src/methods/tables/recursion.js'), 'export const edited = true;');
  await startWorker({ root });
  const { code, stdout, stderr } = await startRun(0).ended;
  t.is(code, 1);
  t.regex(stderr, /^error: No worker accepts the tasks: .*methods\/\S+ is different code/m);
  t.false('computed estimate' in countsOf(eventsIn(stdout)));

  const run = startRun();
  await run.printed(/A worker refuses/);
  await startWorker();
  await assertSameAsLocal(t, folder, run);
});

withRedis(
  'no server, a wrong password, no workers and a mistyped option are reported without the password',
  async (t) => {
    const { url, folder, startServer, startRun } = await cluster(t);
    const fails = async (running, code, message) => {
      const result = await running;
      t.is(result.code, code);
      t.regex(result.stderr, message);
      t.false((result.stdout + result.stderr).includes(PASSWORD));
    };
    await Promise.all([
      fails(startRun().ended, 1, /^error: Cannot use the queue at 127\.0\.0\.1:\d+ \(connect ECONNREFUSED[^\n]+\n$/),
      fails(cli(folder, ['run', 'sweep.json', `--queu=${url}`]), 2, /unknown option/),
    ]);
    await startServer();
    writeFiles(folder, { 'sweep.json': SMALL_SWEEP });
    await Promise.all([
      fails(cli(folder, ['worker', '--queue', url.replace(PASSWORD, `${PASSWORD}2`)]), 1, /WRONGPASS/),
      fails(startRun(0).ended, 1, /^error: The queue at \S+ has no workers/m),
    ]);
  },
);

withRedis('neither a frozen worker nor one on another database keeps a run waiting', async (t) => {
  const { url, startServer, startWorker, startRun } = await cluster(t);
  await startServer();
  const [frozen] = await Promise.all([startWorker({ holds: true }), startWorker({ queue: `${url}/1` })]);
  const run = startRun(1);
  await frozen.held();
  frozen.child.kill('SIGSTOP');
  const { code, stderr } = await run.ended;
  t.is(code, 1);
  t.regex(stderr, /^error: The queue at \S+ has no workers that respond/m);
});

withRedis('a user who lacks a right is told which to get, and needs no CLIENT LIST', async (t) => {
  const { url, folder, startServer, startWorker, startRun } = await cluster(t);
  const rights = '+@all -@dangerous +info ~bull:policy-bounds:*';
  const user = (name, own) => ['--user', name, 'on', `>${PASSWORD}`, ...own.split(' ')];
  await startServer(...user('ann', rights), ...user('cy', `${rights} -client`), ...user('bob', '+@all -@dangerous ~*'));
  const { stderr } = await startRun(0, url.replace('//', '//bob')).ended;
  t.regex(stderr, /^error: Cannot use the queue .*NOPERM.*'info'/);
  t.true(stderr.includes(`"${rights}"`));
  const queue = url.replace('//', '//ann');
  await startWorker({ queue });
  t.regex((await startRun(1, url.replace('//', '//cy')).ended).stderr, /^error: .*gives no results.*NOPERM.*setname/m);
  await assertSameAsLocal(t, folder, startRun(600, queue));
});

withRedis('a cluster is refused by name', async (t) => {
  const { url, folder, startServer, startRun } = await cluster(t);
  await startServer('--cluster-enabled', 'yes', '--cluster-port', String(await freePort()));
  for (const ended of [startRun().ended, cli(folder, ['worker', '--queue', `${url}/1`])])
    t.regex((await ended).stderr, /^error: The queue at \S+ is a Redis Cluster, which is not supported/);
});

test.serial('TLS sends the name of the server', async (t) => {
  const names = [];
  const server = createTlsServer({ SNICallback: (name, done) => done(new Error(String(names.push(name)))) });
  t.teardown(() => server.close());
  await once(server.listen(0, 'localhost'), 'listening');
  await cli(folderWith(), ['worker', '--queue', `rediss://localhost:${server.address().port}`]);
  t.deepEqual(names, ['localhost']);
});
