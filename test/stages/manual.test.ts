import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { cli, folderWith, launch, outputsIn, ROOT } from '../support/commands.js';

function blocksIn(page, language) {
  const text = readFileSync(join(ROOT, 'docs', page), 'utf8');
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);
}

async function runCommands(t, page, folder) {
  const results = [];
  for (const line of blocksIn(page, 'sh').join('').trim().split('\n')) {
    results.push(await cli(folder, line.split(' ').slice(1)));
    t.is(results.at(-1).code, 0, results.at(-1).stderr);
  }
  return results;
}

test("the sweep in the manual runs with the manual's commands", async (t) => {
  const folder = folderWith({ 'mine.json': blocksIn('sweeps.md', 'json')[0] });
  const [, status, prune] = await runCommands(t, 'sweeps.md', folder);
  t.regex(status.stdout, /estimates: fresh, 72 of 72 cells cached/);
  t.regex(prune.stdout, /^Would remove 0 files/);
  t.regex(
    outputsIn(join(folder, 'artifacts'))['tables/mine/summary.csv'],
    /^env,episodes,estimator,gamma,delta,datasets,lower,lowerSd,.*,coverage/,
  );
});

test('the TypeScript in the manual type-checks against the package, and prints what it says', async (t) => {
  const sources = Object.fromEntries(blocksIn('stages.md', 'ts').map((block) => [/^\/\/ (\S+)/.exec(block)[1], block]));
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', skipLibCheck: true, types: ['node'] };
  const folder = folderWith({
    ...sources,
    'package.json': { type: 'module' },
    'tsconfig.json': { compilerOptions },
    'node_modules/.keep': '',
  });
  symlinkSync(ROOT, join(folder, 'node_modules/policy-bounds'));
  for (const name of ['rxjs', '@types'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  t.like(await launch(join(ROOT, 'node_modules/.bin/tsc'), [], { cwd: folder }).ended, { code: 0, stdout: '' });

  for (const name of ['rows', 'scaled', 'stage']) {
    const [, promised] = /console\.log.* \/\/ (.*\n)/.exec(sources[`${name}.ts`]);
    t.like(await launch(process.execPath, [`${name}.js`], { cwd: folder }).ended, { code: 0, stdout: promised });
  }
  await runCommands(t, 'stages.md', folder);
  t.regex(outputsIn(join(folder, 'artifacts'))['tables/study/widths.csv'], /^env,.*,width\n(.+\n){24}$/);
});
