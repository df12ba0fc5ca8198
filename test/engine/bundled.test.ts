import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import test from 'ava';
import { build } from 'esbuild';

import { cli, folderWith, launch, ROOT, writeFiles } from '../support/commands.js';

const sweepFrom = (engine) => `
  import { lastValueFrom, of } from 'rxjs';
  import { runOn } from './dist/src/engine/engine.js';
  import { bootstrap, buildEnvironment, confound, datasetRows, estimate, simulate } from './dist/src/stages/index.js';
  ${engine}
  const cells = ['any-confounder', 'lasting', 'nkyb', 'tightness'].map((estimator) => ({ estimator, gamma: 2 }));
  const stages = [simulate({ episodes: 50 }), bootstrap({ replicates: 9 }), estimate(cells, { strict: true })];
  lastValueFrom(of({ name: 'toy' }).pipe(buildEnvironment(), confound(), ...stages, datasetRows(), runOn(engine)))
    .then(({ rows }) => console.log(JSON.stringify(rows)), console.log);`;

async function bundled(contents, options) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    write: false,
    logLevel: 'error',
    external: ['glpk.js'],
    ...options,
  });
  return outputFiles[0].text;
}

const printed = async (...args) => (await launch(process.execPath, args, { cwd: ROOT }).ended).stdout.trim();

test('bundled, with or without Node, the stages give the numbers of the files', async (t) => {
  const onThreads = sweepFrom(`import { createEngine } from './dist/src/engine/node/engine.js';
    const engine = createEngine({ workers: 2, inlineMilliseconds: 0 });`);
  const expected = await printed('--input-type=module', '-e', onThreads.replace('2, inlineMilliseconds: 0', '1'));
  t.is(JSON.parse(expected).length, 4);

  const forNode = await bundled(onThreads, { platform: 'node', external: ['glpk.js', 'bullmq', 'ioredis'] });
  t.is(await printed(join(folderWith({ 'bundle.cjs': forNode }), 'bundle.cjs')), expected);

  const portable = sweepFrom(`import { engineOn } from './dist/src/engine/engine.js'; const engine = engineOn();`);
  const forBrowser = await bundled(portable, { platform: 'browser' });
  const web = {
    setTimeout,
    clearTimeout,
    setInterval,
    clearInterval,
    performance,
    AbortController,
    TextEncoder,
    Uint8Array,
  };
  t.is(await new Promise((log) => runInNewContext(forBrowser, { ...web, console: { log } })), expected);
});

test('a user’s bundle of the library evaluates a log as the installed files do', async (t) => {
  const program = `import { evaluate } from './dist/src/index.js';
    evaluate({ log: process.env.LOG, policy: 'always 1', gamma: 2 }).then(({ bounds }) => console.log(JSON.stringify(bounds)));`;
  const folder = folderWith();
  await cli(folder, ['simulate', 'toy', '--episodes', '100']).then(({ stdout }) =>
    writeFiles(folder, { 'log.csv': stdout }),
  );
  const contents = program.replace('process.env.LOG', JSON.stringify(join(folder, 'log.csv')));
  writeFiles(folder, { 'bundle.mjs': await bundled(contents, { platform: 'node', format: 'esm', external: [] }) });
  const expected = await printed('--input-type=module', '-e', contents);
  t.is(JSON.parse(expected).length, 1);
  t.is(await printed(join(folder, 'bundle.mjs')), expected);
});
