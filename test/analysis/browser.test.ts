import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

import { alike, inChromium, open } from '../support/browser.js';
import { cli, folderWith, installCopy, ROOT } from '../support/commands.js';

const PAGE = `import * as library from 'policy-bounds';
const files = () => [...document.querySelector('input').files].map((file) => ({ name: file.name, bytes: () => file.stream() }));
globalThis.evaluated = async (analysis) => library.evaluationJson(await library.evaluate(analysis, { files: files() }));
globalThis.improved = async (options) => (await library.improve(options, { files: files() })).policy;`;

const INPUTS = {
  'log.csv.gz': 'version-1/log.csv.gz',
  'policy.csv': 'version-1/policy.csv',
  'who.csv.gz': 'questions/who-benefits.csv.gz',
  'covariates.csv.gz': 'questions/five-covariates.csv.gz',
};
const TABLES = { log: 'log.csv.gz', policy: ['policy.csv', 'always 1'], gamma: [1, 2], benchmark: ['u'] };
const COVARIATES = { log: 'covariates.csv.gz', action: 'a', reward: 'y', covariates: ['x1,x2,x3'] };
const ANALYSES = [
  [TABLES, 'lasting'],
  [{ log: 'log.csv.gz', policy: 'always 1', gamma: [1, 2], nkyb: true, bootstrap: 20 }, 'nkyb'],
  [{ ...COVARIATES, policy: '1 if x4 > 0 else 0', baseline: 'always 0', gamma: [1, 2] }, 'regression'],
];

inChromium("the library, as a user's bundler takes it, gives the command's results", async (t) => {
  const inputs = Object.entries(INPUTS).map(([name, path]) => [name, readFileSync(join(ROOT, 'test/fixtures', path))]);
  const folder = folderWith({
    ...Object.fromEntries(inputs),
    ...Object.fromEntries(ANALYSES.map(([analysis], at) => [`${at}.json`, { version: 1, ...(analysis as object) }])),
    'page.js': PAGE,
    'page.html': '<meta charset="utf-8"><input type="file" multiple><script src="bundle.js"></script>',
  });
  installCopy(folder);
  const bundling = { absWorkingDir: folder, entryPoints: ['page.js'], outfile: 'bundle.js', bundle: true };
  const { warnings } = await build({ ...bundling, platform: 'browser', logLevel: 'silent' });
  t.deepEqual(warnings, []);
  const { page, complaints } = await open(t, join(folder, 'page.html'));
  await page.setInputFiles(
    'input',
    Object.keys(INPUTS).map((name) => join(folder, name)),
  );
  const evaluated = (analysis) => page.evaluate((own) => globalThis.evaluated(own), analysis);

  for (const [at, [analysis, method]] of ANALYSES.entries()) {
    const { code, stdout, stderr } = await cli(folder, ['evaluate', '--analysis', `${at}.json`, '--json']);
    t.is(code, 0, stderr);
    const result = JSON.parse(await evaluated(analysis));
    t.is(result.method, method);
    alike(t, result, JSON.parse(stdout), method);
  }
  const { stdout } = await cli(folder, ['improve', 'log.csv.gz', '--gamma', '1.1']);
  t.is(await page.evaluate(() => globalThis.improved({ log: 'log.csv.gz', gamma: 1.1 })), stdout);
  const who = { log: 'who.csv.gz', action: 'a', reward: 'y', covariates: 'age,sick,ward', gamma: 1.2 };
  t.is(await page.evaluate((own) => globalThis.improved(own), who), '1 if age < 50 else 0\n');

  await t.throwsAsync(evaluated({ ...TABLES, log: 'other.csv' }), { message: /other.csv: no such file.*"policy.csv"/ });
  await t.throwsAsync(evaluated({ ...TABLES, verify: true }), { message: /GLPK.*Use the command/ });
  t.deepEqual(
    complaints.filter((complaint) => !complaint.endsWith('/bundle.js')),
    [],
  );
});
