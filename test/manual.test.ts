import { readdirSync, readFileSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';

import { cli, ROOT, workplace } from './support/commands.js';

const read = (page) => readFileSync(join(ROOT, page), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

for (const page of ['README.md', 'docs/tutorial.md']) {
  test(`the commands of ${page} print what it shows`, async (t) => {
    const run = workplace();
    let printed = [];
    for (const [, language, block] of read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)) {
      if (language === 'text') for (const line of block.split('\n')) t.true(printed.includes(line), line);
      // Installing and building are covered by the package's own test.
      if (language !== 'sh' || /^(make|npm) /m.test(block)) continue;
      const { code, stdout, stderr } = await run(block);
      t.is(code, 0, stderr);
      printed = (stdout + stderr).split('\n');
    }
  });
}

test("the reference's analysis file runs", async (t) => {
  const [, analysis] = /```json\n(.*?)```/s.exec(read('docs/reference.md'));
  const run = workplace({ 'saved.json': analysis, 'new.csv': 'state,action\n*,1\n' });
  const { stdout } = await run(
    'policy-bounds simulate toy --episodes 300 > log.csv; policy-bounds evaluate --analysis saved.json --json',
  );
  t.like(JSON.parse(stdout), { minCount: 5, bounds: { length: 6 } });
});

test('every option of every command is in the manual', async (t) => {
  const manual = PAGES.map(read).join('');
  for (const command of ['describe', 'evaluate', 'improve', 'simulate', 'run', 'status', 'prune', 'worker']) {
    const { stdout } = await cli(ROOT, [command, '--help']);
    t.regex(stdout, /^Examples?:/m, command);
    for (const [, flag] of stdout.matchAll(/^ {2}(--[\w-]+)/gm)) t.true(manual.includes(flag), `${command} ${flag}`);
  }
});

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, '')
      .replaceAll(' ', '-'),
  );

test('every link in the manual leads somewhere', (t) => {
  for (const page of PAGES) {
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      t.true(existsSync(join(ROOT, target)), `${page}: ${path}`);
      if (anchor) t.true(anchorsOf(target).includes(anchor), `${page}: #${anchor}`);
    }
  }
});
