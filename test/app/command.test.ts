import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { cli, folderWith, ROOT, until } from '../support/commands.js';

const PAGE = join(ROOT, 'dist/policy-bounds.html');

test('--out saves the page, with the licences of what is in it', async (t) => {
  const folder = folderWith();
  t.is((await cli(folder, ['app', '--out', 'page.html'])).code, 0);
  const page = readFileSync(join(folder, 'page.html'), 'utf8');
  t.true(page === readFileSync(PAGE, 'utf8'));
  const [, licences] = page.split('<template id="licences">');
  for (const name of ['preact', 'rxjs', 'vega-interpreter', 'zod']) t.true(licences.includes(`\n\n${name}\n\n`), name);
  t.like(await cli(folder, ['app', '--out', '.']), {
    code: 2,
    stderr: 'error: --out needs the name of a file to write, not ".".\n',
  });
});

test('it hands the page to the browser, and says where it is if none starts', async (t) => {
  const folder = folderWith({ browser: '#!/bin/sh\nprintf %s "$1" > part && mv part opened' });
  chmodSync(join(folder, 'browser'), 0o755);
  t.like(await cli(folder, ['app'], { env: { BROWSER: join(folder, 'browser') } }), { code: 0, stderr: '' });
  await until(() => existsSync(join(folder, 'opened')));
  t.is(readFileSync(join(folder, 'opened'), 'utf8'), PAGE);

  const { stdout, stderr } = await cli(folder, ['app'], { env: { BROWSER: join(folder, 'none') } });
  t.regex(stdout, /^file:.*policy-bounds\.html\n$/);
  t.regex(stderr, /Cannot start.*--out/);
});
