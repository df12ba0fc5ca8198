// Run by `make test-package`. It installs from the npm registry, and from git it sees only what is committed.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';

import { folderWith, launch, outputsIn, ROOT } from '../support/commands.js';

const [, SNIPPET] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/reference.md'), 'utf8'));
const { version, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

async function succeed(t, cwd, command, ...args) {
  const { code, stdout, stderr } = await launch(command, args, { cwd }).ended;
  if (code !== 0) t.fail(`${command} ${args.join(' ')}: ${stdout}${stderr}`);
  return stdout;
}

const SOURCES = {
  'a tarball': async (t, folder) => {
    await succeed(t, ROOT, 'npm', 'pack', '--pack-destination', folder);
    return `./policy-bounds-${version}.tgz`;
  },
  'a git URL': async () => `git+${pathToFileURL(ROOT).href}`,
};

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test.serial(`installed from ${name}, the command and the typed library work`, async (t) => {
    const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', skipLibCheck: true, types: ['node'] };
    const folder = folderWith({
      'package.json': { type: 'module', private: true },
      'tsconfig.json': { compilerOptions },
      'use.ts': `${SNIPPET}\n// @ts-expect-error: a misspelt option must not compile\n() => evaluate({ policy: 'p.csv', gama: 2 });\nexport { bootstrap } from 'policy-bounds/pipelines';\n`,
    });
    await succeed(
      t,
      folder,
      'npm',
      'install',
      await sourceIn(t, folder),
      `@types/node@${devDependencies['@types/node']}`,
    );
    const command = (...args) => succeed(t, folder, join(folder, 'node_modules/.bin/policy-bounds'), ...args);
    t.is(await command('--version'), `${version}\n`);

    await succeed(t, folder, join(ROOT, 'node_modules/.bin/tsc'));
    t.is(await succeed(t, folder, process.execPath, 'use.js'), 'better\n');
    t.regex(
      await command('evaluate', 'graph.csv', '--policy', 'always 1', '--report', 'report.html', '--verify'),
      /beats current practice/,
    );
    t.regex(readFileSync(join(folder, 'report.html'), 'utf8'), /<svg/);

    await command('run', 'paper');
    t.true(existsSync(join(folder, 'artifacts/figures/bounds.pdf')));
    const table = 'tables/nkyb-same-gamma.csv';
    t.is(outputsIn(join(folder, 'artifacts'))[table], readFileSync(join(ROOT, 'artifacts', table), 'latin1'));
  });
}
