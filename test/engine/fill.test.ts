import { setImmediate } from 'node:timers/promises';
import test from 'ava';
import { lastValueFrom, merge } from 'rxjs';

import { fillSheet } from '../../src/engine/fill.js';
import { Scheduler } from '../../src/engine/scheduler.js';

/** Fills sheets of one column through a stand-in for an executor, and lists the jobs that it was given. */
async function jobsFor(rowCounts, answer, concurrency = 1) {
  const scheduler = new Scheduler({ concurrency });
  const jobs = [];
  const execute = async ({ task, batch }) => {
    jobs.push({ sheet: task.id, rows: [...batch.row] });
    await setImmediate();
    return answer(batch);
  };
  const sheets = rowCounts.map((rowCount, id) => ({ source: { id }, firstRow: 0, rowCount, columns: [{}] }));
  const last = await lastValueFrom(
    merge(...sheets.map((sheet) => fillSheet(sheet, { scheduler, execute, report() {} }))),
  );
  return { jobs, last };
}

const oneCell = () => ({ value: { count: 1, values: new Map(), errors: new Map() } });

test('a sheet that has begun is finished before the next is held in memory', async (t) => {
  const { jobs } = await jobsFor([3, 3, 3], oneCell);
  t.deepEqual(
    jobs.map(({ sheet }) => sheet),
    [0, 0, 0, 1, 1, 1, 2, 2, 2],
  );
});

test('the first batch goes alone, and what it leaves is split among the idle places', async (t) => {
  const { jobs } = await jobsFor([7], oneCell, 3);
  t.deepEqual(
    jobs.slice(0, 4).map(({ rows }) => rows.join('')),
    ['0123456', '12', '34', '56'],
  );
});

test('a sheet whose every cell kills its thread fails without a thread for each', async (t) => {
  const { jobs, last } = await jobsFor([10_000], () => ({ error: { message: 'its thread died' }, crashed: true }));
  t.is(last.errors.size, 10_000);
  t.true(jobs.length < 200);
});
