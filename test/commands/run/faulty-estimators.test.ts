import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { folderWith, outputsIn, runSweep, SMALL_SWEEP } from '../../support/commands.js';

const FAULTY = `export default function faulty(_, { how }) {
  if (how === 'reject') Promise.reject(new Error('stray'));
  if (how === 'exit') process.exit(0);
  if (how === 'callback') return new Promise(() => setTimeout(() => { throw new Error('late'); }));
  return { lower: 1, upper: 2 };
}`;

function sweepWith(code, how, changes = {}) {
  const estimators = [{ name: 'faulty', module: 'faulty.mjs', parameters: { how } }, { name: 'fqe' }];
  return folderWith({ 'faulty.mjs': code, 'sweep.json': { ...SMALL_SWEEP, estimators, ...changes } });
}

for (const workers of ['1', '2']) {
  test.serial(`with ${workers} at work, an estimator that would end the process costs only its cells`, async (t) => {
    const folder = sweepWith(FAULTY, ['reject', 'fine', 'exit', 'callback', 'well'], { datasets: 40 });
    t.like(await runSweep(folder, ['--workers', workers]), { code: 1, counts: { 'failed estimate': 120 } });
    const table = outputsIn(join(folder, 'artifacts'))['tables/sweep/summary.partial.csv'];
    t.deepEqual(
      Papa.parse(table.trim(), { header: true }).data.map(({ how, datasets, error }) => [how, datasets, error]),
      [
        ['reject', '0', 'it left a rejected promise unhandled (stray)'],
        ['fine', '40', ''],
        ['exit', '0', 'it called process.exit(0)'],
        ['callback', '0', 'it threw in a callback (late)'],
        ['well', '40', ''],
        ['', '40', ''],
      ],
    );
  });
}

test.serial('a lone stray rejection is never cached as a result', async (t) => {
  const folder = sweepWith(FAULTY, 'reject', { replicates: 0 });
  await runSweep(folder, ['--workers', '1']);
  t.like(await runSweep(folder, ['--workers', '1']), {
    code: 1,
    counts: { 'failed estimate': 1, 'cached estimate': 1 },
  });
});

test.serial('a module that exits as it loads is refused', async (t) => {
  const { code, stderr } = await runSweep(sweepWith(`process.exit(0);\n${FAULTY}`, 'fine'));
  t.is(code, 2);
  t.regex(stderr, /module: it called process\.exit\(0\)/);
});
