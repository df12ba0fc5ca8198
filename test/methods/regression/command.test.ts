import { join } from 'node:path';
import test from 'ava';
import Papa from 'papaparse';

import { simulateLog } from '../../../src/index.js';
import { cli, folderWith, outputsIn, start } from '../../support/commands.js';

test.serial('it runs in sweeps, with the same bytes on any number of workers', async (t) => {
  const sweep = {
    version: 1,
    environments: ['toy'],
    episodes: 1000,
    datasets: 4,
    replicates: 20,
    estimators: ['regression', 'regression-fresh'].map((name) => ({ name, gamma: 1.5, baseline: 'logged' })),
    figures: [],
  };
  const outputs = [];
  for (const workers of ['1', '2']) {
    const folder = folderWith({ 'sweep.json': sweep });
    const { code, stderr } = await cli(folder, ['run', 'sweep.json', '--workers', workers]);
    t.is(code, 0, stderr);
    outputs.push(outputsIn(join(folder, 'artifacts')));
  }
  t.deepEqual(outputs[0], outputs[1]);
  const [lasting] = Papa.parse(outputs[0]['tables/sweep/summary.csv'], { header: true, dynamicTyping: true }).data;
  // The infinite-data bounds.
  t.true(lasting.ciLower < 0.269137 && 0.646775 < lasting.ciUpper && lasting.ciUpper - lasting.ciLower < 0.8);
});

test.serial('Ctrl-C stops a fit, and leaves no output', async (t) => {
  const folder = folderWith({ 'log.csv': [...simulateLog({ name: 'ope-mc' }, { episodes: 10_000 })].join('') });
  const running = start(folder, ['evaluate', 'log.csv', '--policy', 'always 1', '--fit', 'regression']);
  await running.printed(/Fitted by regression/);
  t.like(await running.kill('SIGINT'), { signal: 'SIGINT', stdout: '' });
});
