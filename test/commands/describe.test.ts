import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { range } from 'd3-array';

import { cli, ROOT, workplace } from '../support/commands.js';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name));

/** Pastes the suggested command into a shell. */
async function suggested(name, content) {
  const run = workplace({ [name]: content });
  const { stdout } = await run(`policy-bounds describe "${name}"`);
  const result = await run(`${/^ {2}policy-bounds evaluate .*/m.exec(stdout)![0]} --gamma 1 --json`);
  return { printed: stdout, ...result };
}

for (const [path, truth] of [
  ['questions/follow-up.csv.gz', undefined],
  ['questions/log-propensity.csv.gz', 0.5],
  ['files/measurements.csv.gz', 1],
  ['files/wide.csv', undefined],
] as const) {
  test(`the command that is suggested for ${path} runs`, async (t) => {
    const { code, stdout, stderr } = await suggested(path, fixture(path));
    t.is(code, 0, stderr);
    const [{ gain }] = JSON.parse(stdout).bounds;
    if (truth !== undefined) t.true(gain.ciLower < truth && truth < gain.ciUpper);
  });
}

test("names and labels that mean something to a shell stay the user's text", async (t) => {
  const rows = range(60).map((at) => `${at % 7},${at % 2 ? "it's $HOME; if" : 'none'},${at % 5}`);
  const { stdout } = await suggested("Jo's log.csv", `age $(date),the drug,outcome\n${rows.join('\n')}\n`);
  const { data } = JSON.parse(stdout);
  t.is(data.covariates[0].name, 'age $(date)');
  t.is(data.rules[0].rule, `always "it's $HOME; if"`);
});

test('a file that evaluate would refuse is said to be so', async (t) => {
  const { printed, code } = await suggested('wide.csv', fixture('files/wide-baseline.csv'));
  t.regex(printed, /It needs one more thing.*"drug_bl" looks like a period/);
  t.is(code, 2);
});

test('evaluate with too few options points to describe', async (t) => {
  for (const options of [[], ['--policy', 'always 1']]) {
    const { code, stderr } = await cli(join(ROOT, 'test/fixtures/files'), ['evaluate', 'wide.csv', ...options]);
    t.is(code, 2);
    t.regex(stderr, /\. For a command to start from, run: policy-bounds describe wide.csv\n$/);
  }
});

for (const cell of ['ask Jo Bloggs', '"ask ""Jo Bloggs"" first"']) {
  test(`the JSON gives the line of the bad value ${cell}, and not the value`, async (t) => {
    const rows = range(60).map((at) => `${at % 2},${at === 3 ? cell : at},${at % 5}\n`);
    const { stdout } = await workplace({ 'log.csv': `treat,age,y\n${rows.join('')}` })(
      'policy-bounds describe - --json < log.csv',
    );
    t.regex(JSON.parse(stdout).columns[1].fault, /line 5: column "age" has "…" among numbers/);
    t.notRegex(stdout, /Bloggs/);
  });
}
