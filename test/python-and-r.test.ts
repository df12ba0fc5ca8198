import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { ROOT, workplace } from './support/commands.js';

const PAGE = readFileSync(join(ROOT, 'docs/python-and-r.md'), 'utf8');
const works = (program, ...args) => spawnSync(program, args).status === 0;
const python = ['python3', '/usr/bin/python3'].find((own) => works(own, '-c', 'import pandas, setuptools, wheel, pip'));
/** Each installs from a copy, since pip builds in the folder that it is given. */
const CLIENTS = {
  python: {
    isPresent: python !== undefined,
    install: `${python} -m pip install -q --no-index --no-build-isolation --no-deps --target library ./python`,
    run: `PYTHONPATH=library ${python}`,
    checks: 'check.py',
  },
  r: {
    isPresent: works('Rscript', '-e', 'library(knitr); library(repr)'),
    install: 'mkdir library; R CMD INSTALL --library=library r',
    run: 'R_LIBS=library Rscript',
    checks: 'check.R',
  },
};

/** Half are treated. Of those 10% die, and of the others 30%. */
const rows = Array.from({ length: 2000 }, (_, row) => `"Süd, 1",${row % 2},${Number(row % 20 < (row % 2 ? 2 : 6))}\n`);

for (const [language, { isPresent, install, run, checks }] of Object.entries(CLIENTS)) {
  // CI installs both, so there a missing one is a failure.
  (isPresent || process.env.CI ? test : test.skip)(`the ${language} package works (skipped without it)`, async (t) => {
    const [, example] = new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(PAGE);
    const shell = workplace({ example, 'patients.csv': `ward,treated,died\n${rows.join('')}` });
    const printed = async (script) => {
      const { code, stdout, stderr } = await shell(script);
      t.is(code, 0, stderr);
      return stdout;
    };
    await printed(`cp -r "${join(ROOT, 'clients', language)}" .; ${install}`);
    const table = (await printed(`LC_ALL=C.UTF-8 ${run} example`))
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(/\s+/));
    // At Γ = 2 a death's weight lies between 0.75 and 1.5.
    t.deepEqual(
      table.map(([gamma, lower, upper, verdict]) => [Number(gamma), Number(lower), Number(upper), verdict]),
      [
        [1, 0.1, 0.1, 'better'],
        [2, 0.075, 0.15, 'better'],
      ],
    );
    // Labels must survive a locale that is not UTF-8.
    await printed(`LC_ALL=C ${run} "${join(ROOT, 'test/clients', checks)}"`);
  });
}

test("the packages have the command's version", (t) => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const file of ['python/pyproject.toml', 'r/DESCRIPTION'])
    t.is(/^version\W+([\d.]+)/im.exec(readFileSync(join(ROOT, 'clients', file), 'utf8'))[1], version);
});
