import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { ROOT, workplace } from './support/commands.js';

const PAGE = readFileSync(join(ROOT, 'docs/python-and-r.md'), 'utf8');
const works = (program, ...args) => spawnSync(program, args).status === 0;
const PROGRAMS = {
  python: ['python3', '/usr/bin/python3'].find((python) => works(python, '-c', 'import pandas')),
  r: works('Rscript', '--version') ? 'Rscript' : undefined,
};

/** Half are treated. Of those 10% die, and of the others 30%. */
const rows = Array.from({ length: 2000 }, (_, row) => `"Süd, 1",${row % 2},${Number(row % 20 < (row % 2 ? 2 : 6))}\n`);

for (const [language, program] of Object.entries(PROGRAMS)) {
  // CI installs both, so there a missing one is a failure.
  (program || process.env.CI ? test : test.skip)(
    `the ${language} recipe gives tidy bounds (skipped without it)`,
    async (t) => {
      const [, recipe] = new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(PAGE);
      const run = workplace({ recipe, 'patients.csv': `ward,treated,died\n${rows.join('')}` });
      const { code, stdout, stderr } = await run(`LC_ALL=C.UTF-8 ${program} recipe`);
      t.is(code, 0, stderr);
      const table = stdout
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
      const failed = await run(`sed 's/"died"/"dead"/' recipe > wrong; LC_ALL=C.UTF-8 ${program} wrong`);
      t.not(failed.code, 0);
      t.regex(failed.stderr, /"dead"/);
    },
  );
}
