import { existsSync, linkSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';

import { simulateLog } from '../../../src/index.js';
import { cli, folderWith, ROOT, start, workplace } from '../../support/commands.js';
import { near } from '../../support/models.js';

const FILES = {
  'log.csv': [...simulateLog({ name: 'toy' }, { episodes: 2000 })].join(''),
  'new.csv': 'state,action,probability\n*,0,0.3\n*,1,0.7\n',
};
const BASE = ['evaluate', 'log.csv', '--policy', 'new.csv'];

async function json(t, folder, ...args) {
  const { code, stdout, stderr } = await cli(folder, [...args, '--json']);
  t.is(code, 0, stderr);
  return JSON.parse(stdout);
}

test('the JSON has the documented shape, and nothing is written unasked', async (t) => {
  const folder = folderWith(FILES);
  const result = await json(t, folder, ...BASE, '--gamma', '2,1', '--delta', '2,inf', '--discount', '0.98');
  t.like(result, {
    version: 2,
    hidden: 'lasting',
    fit: 'tables',
    horizon: 5,
    discount: 0.98,
    time: 'pooled',
    verdicts: [{ policy: 'new', verdict: 'better' }],
  });
  t.deepEqual(
    result.bounds.map(({ gamma, delta }) => [gamma, delta]),
    [
      [1, 2],
      [1, 'inf'],
      [2, 2],
      [2, 'inf'],
    ],
  );
  // The infinite-data values.
  for (const [{ ciLower, ciUpper }, lower, upper] of [
    [result.logged, 0.36234, 0.36234],
    [result.bounds[3], -0.063648, 0.706267],
    [result.bounds[3].fresh, 0.120498, 0.702467],
  ]) {
    t.true(ciLower < lower && upper < ciUpper && ciUpper - ciLower < upper - lower + 0.2);
  }
  t.deepEqual(readdirSync(folder), ['log.csv', 'new.csv']);
});

test('the default output leads with the verdict, and is short', async (t) => {
  const { stdout, stderr } = await cli(folderWith(FILES), BASE);
  t.regex(
    stdout,
    /^new beats current practice unless a lasting hidden factor .* by more than 1\.\d\d× \(1\.\d\d× before sampling error\)\./,
  );
  t.true(stdout.split('\n').length < 20);
  t.regex(stderr, /in 2,000 episodes.*tables with steps pooled/);
});

test('a saved analysis reruns from anywhere, and flags replace its options', async (t) => {
  const folder = folderWith(FILES);
  const first = await json(
    t,
    folder,
    ...BASE,
    '--policy',
    'never: always 0',
    '--gamma',
    '1.5',
    '--delta',
    'inf',
    '--seed',
    '7',
    '--save',
    'saved/a.json',
  );
  t.like(JSON.parse(readFileSync(join(folder, 'saved/a.json'), 'utf8')), {
    version: 1,
    log: '../log.csv',
    delta: ['inf'],
  });
  const again = await json(t, join(folder, 'saved'), 'evaluate', '--analysis', 'a.json');
  t.deepEqual([again.bounds, again.verdicts], [first.bounds, first.verdicts]);
  t.is((await json(t, folder, 'evaluate', '--analysis', 'saved/a.json', '--gamma', '3')).bounds[0].gamma, 3);
});

test('the CSV is tidy, and a hostile name stays text there and in the terminal', async (t) => {
  const name = '=1+1\u001b[2J';
  const folder = folderWith({ ...FILES, [`${name}.csv`]: FILES['new.csv'] });
  const { stdout } = await cli(folder, [
    'evaluate',
    'log.csv',
    '--policy',
    `./${name}.csv`,
    '--gamma',
    '1,2',
    '--csv',
    'out.csv',
  ]);
  t.false(stdout.includes('\u001b'));
  const [header, ...rows] = readFileSync(join(folder, 'out.csv'), 'utf8').trim().split('\n');
  t.regex(header, /^policy,gamma,delta,lower,upper,ciLower,ciUpper,/);
  t.deepEqual(
    rows.map((row) => row.split(',').slice(0, 3).join()),
    [`"'${name}",1,inf`, `"'${name}",2,inf`],
  );
});

test('an output never replaces an input, under any name', async (t) => {
  const folder = folderWith(FILES);
  linkSync(join(folder, 'log.csv'), join(folder, 'alias.csv'));
  for (const output of [
    ['--csv', './log.csv'],
    ['--report', 'new.csv'],
    ['--save', 'alias.csv'],
    ['--csv', 'a', '--save', 'a'],
  ]) {
    const { code, stderr } = await cli(folder, [...BASE, ...output]);
    t.is(code, 2);
    t.regex(stderr, /would overwrite/);
  }
  for (const [name, content] of Object.entries(FILES)) t.is(readFileSync(join(folder, name), 'utf8'), content);
});

for (const [args, message] of [
  [[...BASE, '--gamma', '0.99'], /--gamma must be a number, 1 or more.*--discount/],
  [[...BASE, '--horizon', 'inf'], /needs a discount below 1/],
  [[...BASE, '--horizon', '1e9'], /--horizon must be a whole number from 1 to 100000/],
  [[...BASE, '--level', '95'], /--level must lie between 0 and 1, such as 0.95/],
  [[...BASE, '--nkyb', '--delta', '2'], /--nkyb cannot be used with --delta/],
  [[...BASE, '--nkyb', '--binary', '0.5'], /--binary cannot be used with --nkyb/],
  [[...BASE, '--binary', '0.5', '--hidden', 'lasting'], /--binary cannot be used with --hidden lasting/],
  [[...BASE, '--fit', 'regression', '--time', 'pooled'], /--fit regression cannot be used with --time/],
  [[...BASE, '--method', 'fqe'], /assumes that there is no hidden factor/],
  [[...BASE, '--details', 'new.csv'], /would overwrite/],
  [[...BASE, '--steady-state'], /no meaning here: episodes end/],
  [[...BASE, '--gama', '2'], /Did you mean --gamma/],
  [['evaluate', 'log.csv'], /--policy is needed/],
  [['evaluate', '--policy', 'new.csv'], /Name a log/],
  [['evaluate', 'nowhere.csv', '--policy', 'new.csv'], /nowhere\.csv/],
  [['evaluate', '--table', 'log.csv', '--policy', 'new.csv'], /needs --initial/],
  [['evaluate', '--analysis', 'log.csv'], /log\.csv: cannot be read as JSON/],
  [['simulate', 'toy', '--episodes', '0'], /whole number from 1/],
  [['simulate', 'ope-mc', '--episodes', '99000000'], /limit of/],
]) {
  test(`${args.join(' ')} exits 2 with its cause`, async (t) => {
    const { code, stdout, stderr } = await cli(folderWith(FILES), args);
    t.deepEqual([code, stdout], [2, '']);
    t.regex(stderr, message);
    t.notRegex(stderr, /\n\s+at /);
  });
}

test('simulate writes a log without u, which the seed decides', async (t) => {
  const run = async (...seed) => (await cli(folderWith(), ['simulate', 'toy', '--episodes', '2000', ...seed])).stdout;
  t.is(await run(), FILES['log.csv']);
  t.not(await run('--seed', '2'), FILES['log.csv']);
  t.regex(FILES['log.csv'], /^episode,step,state,action,reward,next_state,terminal,truncated\n/);
});

test('improve writes a policy that evaluate accepts, with the bound that it reported', async (t) => {
  const log = [...simulateLog({ name: 'ope-gridworld' }, { episodes: 3000 })].join('');
  const { stdout, stderr } = await cli(folderWith({ 'log.csv': log }), [
    'improve',
    'log.csv',
    '--gamma',
    '1.5',
    '--holdout',
    '0',
    '--bootstrap',
    '0',
  ]);
  t.regex(stdout, /^step,state,action\n/);
  const folder = folderWith({ 'log.csv': log, 'safer.csv': stdout });
  const { bounds, logged } = await json(t, folder, 'evaluate', 'log.csv', '--policy', 'safer.csv', '--gamma', '1.5');
  near(t, bounds[0].lower, Number(/1\.5× +(\S+)/.exec(stderr.split('Worst case')[1])[1]), 1e-4);
  t.true(bounds[0].lower > logged.upper);
});

const SEPSIS = join(ROOT, '../shared/data/icu-sepsis');

(existsSync(SEPSIS) ? test : test.skip)(
  'ICU-Sepsis gives its reference figures (skipped without ../shared/data)',
  async (t) => {
    const files = ['--table', 'transitions.csv', '--initial', 'initial.csv', '--policy', 'greedy-policy.csv'];
    const { logged, bounds, verification } = await json(
      t,
      SEPSIS,
      'evaluate',
      ...files,
      '--horizon',
      '50',
      '--gamma',
      '1,1.1,1.5,2',
      '--delta',
      '2,inf',
      '--verify',
      '--hidden',
      'fresh',
    );
    near(t, logged.lower, 0.777809, 1e-6);
    for (const [gamma, delta, lower, upper] of [
      [1, 'inf', 0.862801, 0.862801],
      [1.1, 'inf', 0.846013, 0.876918],
      [1.5, 'inf', 0.765648, 0.909055],
      [2, 'inf', 0.652646, 0.925103],
      [2, 2, 0.793311, 0.902105],
    ]) {
      const row = bounds.find((bound) => bound.gamma === gamma && bound.delta === delta);
      near(t, row.lower, lower, 1e-6);
      near(t, row.upper, upper, 1e-6);
      t.false('ciLower' in row);
    }
    t.true(verification.passed && verification.backups > 100);
  },
);

test('a reader that stops early is no failure, and costs no file', async (t) => {
  const folder = folderWith(FILES);
  for (const args of [
    [...BASE, '--report', 'report.html'],
    ['simulate', 'ope-mc', '--episodes', '50000'],
  ]) {
    const { child, ended } = start(folder, args);
    child.stdout.destroy();
    t.is((await ended).code, 0);
  }
  t.regex(readFileSync(join(folder, 'report.html'), 'utf8'), /<\/html>/);
});

/** Three steps numbered from `first`, where only the first pays for the action a. */
const threeSteps = (first) =>
  `episode,step,state,action,reward,terminal\n${['a', 'b']
    .flatMap((action) =>
      [0, 1, 2].map((t) => `${action},${first + t},x,${action},${action === 'a' ? [4, -8, -8][t] : 0},${t === 2}\n`),
    )
    .join('')}`;

test("a policy's step is never silently matched to a log that counts from 1", async (t) => {
  const folder = folderWith({
    'log.csv': threeSteps(1),
    'one.csv': 'step,state,action\n1,*,a\n*,*,b',
    'zero.csv': 'step,state,action\n0,*,a\n*,*,b',
  });
  for (const policy of ['a if step == 1 else b', 'one.csv']) {
    const { code, stderr } = await cli(folder, ['evaluate', 'log.csv', '--policy', policy]);
    t.is(code, 2);
    t.regex(stderr, /decisions from 0/);
  }
  for (const policy of ['a if decision == 0 else b', 'zero.csv']) {
    t.is((await json(t, folder, 'evaluate', 'log.csv', '--policy', policy, '--gamma', '1')).bounds[0].lower, 4);
  }
});

test('a policy may change after the logged steps', async (t) => {
  const folder = folderWith({ ...FILES, 'late.csv': 'step,state,action\n*,*,*\n6,*,1\n' });
  const policies = ['--policy', 'late.csv', '--policy', '1 if step == 6 else as logged'];
  const { bounds, logged } = await json(
    t,
    folder,
    'evaluate',
    'log.csv',
    ...policies,
    '--horizon',
    '10',
    '--gamma',
    '1',
  );
  t.is(bounds[0].lower, bounds[1].lower);
  t.true(bounds[0].lower > logged.upper);
});

test('a mistyped step, an endless episode and an overflowing reward are refused by name', async (t) => {
  const endless = `episode,state,action,reward\n${'1,x,a,0\n1,x,a,1\n'.repeat(60_000)}`;
  for (const [log, message] of [
    [threeSteps(0).replace('a,2,', 'a,900000,'), /line 4: this step comes after 899,998 skipped visits/],
    [endless, /120000 steps.*--horizon/],
    [threeSteps(0).replace(',4,', ',1e308,'), /reward.*1e\+100/],
  ]) {
    const { code, stderr } = await cli(folderWith({ 'log.csv': log }), [
      'evaluate',
      'log.csv',
      '--policy',
      'always a',
      '--episode-end',
      'censored',
    ]);
    t.is(code, 2);
    t.regex(stderr, message);
  }
});

test('a log that is piped in is not replaced either', async (t) => {
  const run = workplace({ ...FILES, 'old.csv': 'an earlier output' });
  const { code, stderr } = await run('cat log.csv | policy-bounds evaluate - --policy new.csv --csv log.csv');
  t.is(code, 2);
  t.regex(stderr, /would overwrite the data that were piped in/);
  t.like(await run('cat log.csv | policy-bounds evaluate - --policy new.csv --csv old.csv >/dev/null; cat log.csv'), {
    code: 0,
    stdout: FILES['log.csv'],
  });
});
