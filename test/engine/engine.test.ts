import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import test from 'ava';
import { filter, firstValueFrom, lastValueFrom } from 'rxjs';

import { canonical } from '../../src/engine/canonical.js';
import { createEngine } from '../../src/engine/node/engine.js';
import { INLINE_MILLISECONDS } from '../../src/engine/node/threads.js';
import { FatalError } from '../../src/engine/failure.js';
import { BATCH_MILLISECONDS } from '../../src/engine/this-thread.js';
import { exported } from '../../src/engine/modules.js';
import { given, task } from '../../src/engine/task.js';
import { countsOf, filesUnder, folderWith, urlOf, writeFiles } from '../support/commands.js';

const WORK = `
import { appendFileSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import { threadId } from 'node:worker_threads';
const note = (text) => appendFileSync(new URL('calls', import.meta.url), text + '\\n');
const wait = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
export const base = (n) => (note('base'), n);
export const double = (_, n) => (note('double'), 2 * n);
export const broken = () => { throw new Error('no input'); };
export const slow = (milliseconds) => (wait(milliseconds), threadId);
export const rows = (_, n) => (row) => (note('row ' + row), (fn, params) => fn({ row, n }, params));
export const slowRows = (milliseconds, n) => (row) => (wait(milliseconds), rows(null, n)(row));
export const sum = ({ row, n }, { k, pause }) => (pause && wait(pause), { sum: n + row + k, thread: threadId });
export const together = (input, params) => {
  if (input.row >= 50) note('thread ' + threadId);
  const threads = () => new Set(readFileSync(new URL('calls', import.meta.url), 'utf8').match(/thread \\d+/g)).size;
  while (input.row >= 50 && threads() < 2) wait(5);
  return sum(input, params);
};
export const fragile = ({ row }, { how }) => {
  if (row !== 3) return { sum: row };
  if (how === 'throw') throw new Error('no luck');
  if (how === 'exit') process.exit(7);
  return how === 'nan' ? { sum: NaN } : 5;
};
export const spin = async (port) => { await once(connect(port, '127.0.0.1'), 'connect'); for (;;); };
`;

function setUp(t, options = {}) {
  const folder = folderWith({ 'work.mjs': WORK });
  const fn = (name) => exported(urlOf(folder, 'work.mjs'), name);
  const call = (name, params, ...inputs) => task({ stage: name, fn: fn(name), params, inputs });
  const open = () => {
    const engine = createEngine({ cache: join(folder, 'cache'), workers: 1, ...options });
    const events = [];
    engine.events.subscribe((event) => events.push(event));
    t.teardown(() => engine.close());
    return {
      engine,
      events,
      get: (wanted) => firstValueFrom(engine.get(wanted)),
      fill: (sheet) => lastValueFrom(engine.fill(sheet)),
      /** Gives the engine enough work that it moves to its pool. */
      warmUp: () => firstValueFrom(engine.get({ ...call('slow', INLINE_MILLISECONDS + 10), stored: false })),
    };
  };
  const sheet = (rowCount, params, { name = 'sum', input = call('base', 100) } = {}) => ({
    title: 'sheet',
    source: { ...call('rows', null, input), stored: false },
    firstRow: 0,
    rowCount,
    columns: params.map((own) => ({ title: 'column', fn: fn(name), params: canonical(own) })),
  });
  const calls = () => {
    const text = existsSync(join(folder, 'calls')) ? readFileSync(join(folder, 'calls'), 'utf8') : '';
    rmSync(join(folder, 'calls'), { force: true });
    return text.split('\n').filter(Boolean);
  };
  return { folder, call, open, sheet, calls };
}

const ks = (...values) => values.map((k) => ({ k }));

test.serial('a cached task neither runs nor needs anything upstream', async (t) => {
  const { folder, call, open, calls } = setUp(t);
  const base = call('base', 21);
  t.is(await open().get(call('double', null, base)), 42);
  t.deepEqual(calls(), ['base', 'double']);
  rmSync(join(folder, 'cache', base.id), { recursive: true });
  t.is(await open().get(call('double', null, base)), 42);
  t.deepEqual(calls(), []);
});

test.serial('work in flight is shared', async (t) => {
  const { call, open, sheet, calls } = setUp(t);
  const { get, fill, events } = open();
  t.deepEqual(await Promise.all([get(call('base', 1)), get(call('base', 1))]), [1, 1]);
  t.deepEqual(calls(), ['base']);
  await Promise.all([fill(sheet(2, ks(1, 2))), fill(sheet(2, ks(2, 3)))]);
  t.like(countsOf(events), { 'computed rows': 6, 'cached rows': 2 });
});

test.serial('more rows and columns cost only themselves, and each row is prepared once', async (t) => {
  const { open, sheet, calls } = setUp(t);
  await open().fill(sheet(2, ks(10, 20)));
  t.deepEqual(calls(), ['base', 'row 0', 'row 1']);
  const { fill, events } = open();
  const { values } = await fill(sheet(3, ks(30, 10)));
  t.deepEqual([...values.get('sum')], [130, 110, 131, 111, 132, 112]);
  t.deepEqual(countsOf(events), { 'cached rows': 2, 'computed rows': 4 });
});

test.serial('a row that takes longer than a batch to prepare is still prepared once', async (t) => {
  const { call, open, sheet, calls } = setUp(t);
  const source = { ...call('slowRows', 2 * BATCH_MILLISECONDS + 50, call('base', 100)), stored: false };
  const { values } = await open().fill({ ...sheet(2, ks(10, 20, 30)), source });
  t.deepEqual([...values.get('sum')], [110, 120, 130, 111, 121, 131]);
  t.deepEqual(calls(), ['base', 'row 0', 'row 1']);
});

test.serial('a sheet wider than a batch puts each value in its own cell, cold and warm', async (t) => {
  const { open, sheet } = setUp(t);
  const wide = sheet(2, ks(...Array.from({ length: 3000 }, (_, k) => 10 * k)));
  const expected = Array.from({ length: 6000 }, (_, cell) => 100 + Math.floor(cell / 3000) + 10 * (cell % 3000));
  for (const type of ['computed', 'cached']) {
    const { fill, events } = open();
    t.deepEqual([...(await fill(wide)).values.get('sum')], expected);
    t.is(countsOf(events)[`${type} rows`], 6000);
  }
});

test.serial('a first job runs in the calling thread, and a long sheet spreads over the pool', async (t) => {
  const { call, open, sheet } = setUp(t, { workers: 2 });
  const { get, fill } = open();
  t.is(await get(call('slow', 0)), 0);
  // The later rows wait until two threads are at work on them.
  const { values } = await fill(sheet(80, [{ k: 0, pause: 20 }], { name: 'together' }));
  t.deepEqual(
    [...values.get('sum')],
    Array.from({ length: 80 }, (_, row) => 100 + row),
  );
  t.is(new Set(values.get('thread').filter(Boolean)).size, 2);
});

for (const [how, message] of Object.entries({
  throw: /no luck/,
  nan: /returned NaN as "sum"/,
  number: /returned 5; return named numbers/,
  exit: /called process.exit\(7\)/,
})) {
  test.serial(`a cell that fails by "${how}" costs only itself and is not cached`, async (t) => {
    const { open, sheet } = setUp(t, { workers: 2 });
    for (const expected of [{ 'computed rows': 5 }, { 'cached rows': 5 }]) {
      const { fill, events } = open();
      const { values, errors } = await fill(sheet(6, [{ how }], { name: 'fragile' }));
      t.deepEqual([...values.get('sum')], [0, 1, 2, NaN, 4, 5]);
      t.deepEqual([...errors.keys()], [3]);
      t.regex(errors.get(3).message, message);
      t.like(countsOf(events), { ...expected, 'failed rows': 1 });
    }
  });
}

test.serial("a failed input fails its own sheet's cells with one message, and no others", async (t) => {
  const { call, open, sheet } = setUp(t);
  const { fill, events } = open();
  const [bad, good] = await Promise.all([
    fill(sheet(3, ks(1), { input: call('broken', null) })),
    fill(sheet(3, ks(1))),
  ]);
  t.deepEqual([bad.errors.size, good.errors.size], [3, 0]);
  t.like(
    events.filter(({ type }) => type === 'failed'),
    [{ count: 3, message: 'sheet, column: no input' }],
  );
});

test.serial('unsubscribing ends a thread that is busy', async (t) => {
  const { call, open } = setUp(t, { workers: 2 });
  const { engine, get, warmUp } = open();
  const server = createServer().listen(0, '127.0.0.1');
  t.teardown(() => server.close());
  await Promise.all([once(server, 'listening'), warmUp()]);
  const subscription = engine.get(call('spin', server.address().port)).subscribe();
  const [socket] = await once(server, 'connection');
  subscription.unsubscribe();
  // The thread never closes its socket, so only its end can.
  await once(socket.resume(), 'close');
  t.is(await get(call('base', 5)), 5);
});

test.serial('unsubscribing starts no more batches, and keeps those that finished', async (t) => {
  const { call, open, sheet } = setUp(t);
  const long = sheet(1000, [{ k: 0, pause: 5 }]);
  const { engine, events, get } = open();
  const { done } = await firstValueFrom(engine.fill(long).pipe(filter((results) => results.done > 0)));
  await get(call('base', 1));
  await get(call('base', 2));
  t.is(countsOf(events)['computed rows'], done);
  t.true(done < 1000);
  const again = open();
  await firstValueFrom(again.engine.fill(long));
  t.is(countsOf(again.events)['cached rows'], done);
});

test.serial('nothing made from a given value is written', async (t) => {
  const { folder, call, open, sheet } = setUp(t);
  const secret = call('double', null, given(7));
  const { get, fill } = open();
  t.is(await get(secret), 14);
  t.deepEqual([...(await fill(sheet(1, ks(1), { input: secret }))).values.get('sum')], [15]);
  t.deepEqual(filesUnder(join(folder, 'cache')), []);
});

test.serial("code edited during a run is not stored under the old code's key", async (t) => {
  const { folder, call, open } = setUp(t, { workers: 2 });
  const { get, warmUp } = open();
  await get(call('base', 1));
  await warmUp();
  writeFiles(folder, { 'work.mjs': WORK.replace('2 * n', '3 * n') });
  await t.throwsAsync(get(call('double', null, call('base', 1))), {
    instanceOf: FatalError,
    message: /work.mjs changed during the run/,
  });
});
