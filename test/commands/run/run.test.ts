import { existsSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { filter, firstValueFrom, lastValueFrom, NEVER, of, throwError, toArray } from 'rxjs';

import { InputError } from '../../../src/model/errors.js';
import { finished } from '../../../src/stages/index.js';
import { runStudy } from '../../../src/commands/run/run.js';
import { filesUnder, folderWith, outputsIn } from '../../support/commands.js';

const run = (study, artifacts) => lastValueFrom(runStudy(study, { artifacts, workers: 1 }).pipe(toArray()));
const table = (name, rows = [{ x: 1 }]) => ({ name, rows: of(finished(rows)), tables: { [name]: (all) => all } });

test('tables hold every column, infinity as inf, and formulas as text', async (t) => {
  const folder = folderWith();
  await run({ name: 'paper', pipelines: [table('t', [{ env: '=1+1' }, { env: 'a,b', delta: Infinity }])] }, folder);
  t.is(outputsIn(folder)['tables/t.csv'], `env,delta\n"'=1+1",\n"a,b",inf\n`);
});

test('only the final snapshot is written', async (t) => {
  const folder = folderWith();
  const rows = of({ ...finished([{ x: 1 }]), final: false });
  await run({ name: 'mine', pipelines: [{ ...table('t'), rows }] }, folder);
  t.deepEqual(Object.keys(outputsIn(folder)), ['figures/mine/index.html']);
});

test('a pipeline or a figure that throws costs only itself', async (t) => {
  const folder = folderWith();
  const spec = () => {
    throw new Error('no figure');
  };
  const pipelines = [
    { name: 'broken', rows: throwError(() => new Error('no rows')) },
    { ...table('t'), figures: { f: { caption: '', spec } } },
  ];
  const events = await run({ name: 'mine', pipelines }, folder);
  t.deepEqual(
    events.filter(({ type }) => type === 'failed').map(({ message }) => message),
    ['broken: no rows', 't: no figure'],
  );
  t.deepEqual(Object.keys(outputsIn(folder)), ['tables/mine/t.csv', 'figures/mine/index.html']);
  t.regex(outputsIn(folder)['figures/mine/index.html'], /t: no figure[^]*This could not be made/);
});

test('names that could leave the folder or collide are refused before any work', async (t) => {
  const parent = folderWith();
  const artifacts = join(parent, 'artifacts');
  for (const study of [
    { name: '..', pipelines: [table('t')] },
    { name: 'a/b', pipelines: [table('t')] },
    { name: 'mine', pipelines: [table('../../t')] },
    { name: 'mine', pipelines: [table('t.partial')] },
    { name: 'mine', pipelines: [table('t'), table('T')] },
    { name: 'paper', pipelines: [table('t')], source: 'paper.json' },
  ]) {
    await t.throwsAsync(run(study, artifacts), { instanceOf: InputError });
  }
  t.deepEqual(filesUnder(parent), []);
  t.false(existsSync(artifacts));
});

test('an output never replaces the file that declares the study', async (t) => {
  const folder = folderWith({ 'tables/mine/t.csv': 'the study' });
  const events = await run(
    { name: 'mine', pipelines: [table('t')], source: join(folder, 'tables/mine/t.csv') },
    folder,
  );
  t.regex(events.find(({ type }) => type === 'failed').message, /would overwrite/);
  t.is(outputsIn(folder)['tables/mine/t.csv'], 'the study');
});

test('a run that is cut short leaves the earlier index only while that shows the files as they are', async (t) => {
  const folder = folderWith();
  await run({ name: 'mine', pipelines: [table('t')] }, folder);
  const filesAfterStopping = async (rows) => {
    const study = { name: 'mine', pipelines: [table('t', rows), { name: 'endless', rows: NEVER }] };
    await firstValueFrom(runStudy(study, { artifacts: folder }).pipe(filter(({ type }) => type === 'output')));
    return Object.keys(outputsIn(folder));
  };
  t.deepEqual(await filesAfterStopping([{ x: 1 }]), ['tables/mine/t.csv', 'figures/mine/index.html']);
  t.deepEqual(await filesAfterStopping([{ x: 2 }]), ['tables/mine/t.csv']);
});
