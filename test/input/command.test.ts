import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import test from 'ava';

import { saved } from './support.js';

const MAIN = fileURLToPath(new URL('../../src/cli/main.js', import.meta.url));
const DATA = fileURLToPath(new URL('../../../../shared/data', import.meta.url));
const QUESTIONS = fileURLToPath(new URL('../../../test/fixtures/questions', import.meta.url));
const RECIPES = readFileSync(new URL('../../../docs/recipes.md', import.meta.url), 'utf8');
const QUICK = ['--bootstrap', '0', '--json'];

function evaluate(args, input, command = 'evaluate') {
  const cwd = dirname(saved(''));
  return spawnSync(process.execPath, [MAIN, command, ...args], { cwd, input, encoding: 'utf8' });
}

function resultOf(t, args, input) {
  const { status, stdout, stderr } = evaluate([...args, ...QUICK], input);
  t.is(status, 0, stderr);
  return JSON.parse(stdout);
}

/** The options of the documented command for a file, so that the page cannot drift from what is tested. */
function recipe(file, having = '') {
  const commands = RECIPES.replaceAll('\\\n', '')
    .split(new RegExp(`policy-bounds \\w+ ${file} `))
    .slice(1);
  const command = commands.map((text) => text.split('\n')[0]).find((text) => text.includes(having));
  return command.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'(.*)'$/, '$1'));
}

function near(t, actual, expected, tolerance) {
  t.true(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
}

function withData(title, body) {
  if (existsSync(DATA)) test(title, body);
  else test.skip(`${title} (../shared/data is absent)`, body);
}

test('a gzipped log on standard input is evaluated under a rule', (t) => {
  const log = gzipSync('state;action;reward\r\n1;a;1,5\r\n1;b;0\r\n12;a;0\r\n12;b;3,5\r\n');
  const { logged, bounds } = resultOf(t, ['-', '--policy', 'b if state >= 10 else a', '--gamma', '1'], log);
  t.like(logged, { lower: 1.25, upper: 1.25 });
  t.like(bounds[0], { lower: 2.5, upper: 2.5 });
});

test('bad input exits 2 with one line that names the file and the line', (t) => {
  const { status, stdout, stderr } = evaluate([
    saved('state,action,reward\nx,a,1\nx,a,oops\n'),
    '--policy',
    'always a',
  ]);
  t.is(status, 2);
  t.is(stdout, '');
  t.regex(stderr, /^error: .*log\.csv, line 3: column "reward": "oops" is not a finite number\.[^\n]*\n$/);
});

test('in fixed-length episodes that all end, "as logged" is worth the mean return', (t) => {
  const rows = [0, 1, 2, 3].flatMap((id) =>
    [0, 1, 2].map((step) => `${id},${step},x,${id % 2},${id * step},${step === 2}`),
  );
  const log = saved(['episode,step,state,action,reward,terminal', ...rows].join('\n'));
  const { bounds } = resultOf(t, [log, '--policy', 'as logged', '--gamma', '3']);
  near(t, bounds[0].lower, (0 + 3 + 6 + 9) / 4, 1e-12);
  near(t, bounds[0].upper, (0 + 3 + 6 + 9) / 4, 1e-12);
});

// In each export, action 1 earns 1 in state 0 and leads to state 1, where it earns 2 and the episode ends.
// The second episode is cut off by a time limit after its first step, which must not count as an ending.
for (const [file, content] of Object.entries({
  'd3rlpy.csv':
    'episode,obs0,obs1,action,reward,terminal\n0,0.0,5.0,1,1.0,False\n0,1.0,5.0,1,2.0,True\n1,0.0,5.0,1,1.0,False',
  'rllib.csv': `eps_id,obs,actions,rewards,new_obs,terminateds,truncateds
a,0,1,1.0,1,False,False\na,1,1,2.0,0,True,False\nb,0,1,1.0,1,False,True`,
})) {
  test(`the recipe for ${file} tells endings from time limits`, (t) => {
    const options = recipe(file.replace('rllib.csv', 'rllib.parquet')).map((word) =>
      word === 'policy.csv' ? 'always 1' : word,
    );
    const { logged } = resultOf(t, [saved(content, file), ...options, '--time', 'pooled', '--gamma', '1']);
    t.like(logged, { lower: 3, upper: 3 });
  });
}

test('the recipe for SCOPE-RL keeps the endings on the last step, where that library sets both flags', (t) => {
  const rows = ['0,0,5,1,1,0.0,0.0', '0,1,5,1,2,1.0,1.0', '1,0,5,1,1,0.0,0.0', '1,1,5,1,2,1.0,1.0'];
  const file = saved(['episode,obs0,obs1,action,reward,done,terminal', ...rows].join('\n'));
  const options = recipe('scope-rl.csv').map((word) => (word === 'policy.csv' ? 'always 1' : word));
  const { logged, data } = resultOf(t, [file, ...options, '--time', 'pooled', '--horizon', '5', '--gamma', '1']);
  t.like(logged, { lower: 3, upper: 3 });
  t.like(data.counts, { ended: 2, censored: 0 });
});

withData('the NHEFS recipe finds the textbook effect', (t) => {
  const { fit, bounds } = resultOf(t, [join(DATA, 'nhefs/nhefs.csv'), ...recipe('nhefs.csv')]);
  t.is(fit, 'regression');
  near(t, bounds[0].gain.lower, 3.44, 0.25);
});

withData("the NHEFS recipe's age groups average to the whole, and do not differ", (t) => {
  const { stdout } = evaluate([join(DATA, 'nhefs/nhefs.csv'), ...recipe('nhefs.csv', '--by'), '--json']);
  const { bounds, groups, heterogeneity } = JSON.parse(stdout);
  t.deepEqual(
    groups.map(({ episodes }) => episodes),
    [631, 766, 169],
  );
  near(
    t,
    groups.reduce((sum, own) => sum + own.episodes * own.bounds[0].gain.lower, 0) / 1566,
    bounds[0].gain.lower,
    1e-6,
  );
  t.true(heterogeneity[0].pValue > 0.05);
});

withData('the NHEFS recipe for those who quit starts from their own mean', (t) => {
  const file = join(DATA, 'nhefs/nhefs.csv');
  const quit = readFileSync(file, 'utf8')
    .split('\n')
    .map((line) => line.split(',').map(Number))
    .filter((row) => row[1] === 1);
  const { bounds } = resultOf(t, [file, ...recipe('nhefs.csv', '--among')]);
  near(t, bounds[0].lower, quit.reduce((sum, row) => sum + row[2], 0) / quit.length, 1e-6);
  t.true(RECIPES.includes(`gained ${bounds[0].gain.lower.toFixed(1)} kg`));
});

test('the recipe for a shift has the true gain in its interval', (t) => {
  const { stdout } = evaluate([join(QUESTIONS, 'doses.csv.gz'), ...recipe('doses.csv.gz'), '--json']);
  const { ciLower, ciUpper } = JSON.parse(stdout).bounds[0].gain;
  t.true(ciLower < 0.409 && 0.409 < ciUpper && ciLower > 0);
});

test('the follow-up recipe has the true risks in its intervals, and a curve', (t) => {
  const { stdout } = evaluate([join(QUESTIONS, 'follow-up.csv.gz'), ...recipe('follow-up.csv.gz'), '--json']);
  const {
    bounds: [treated],
    curve,
  } = JSON.parse(stdout);
  t.true(treated.ciLower < 0.271 && 0.271 < treated.ciUpper);
  t.true(treated.baseline.ciLower < 0.398 && 0.398 < treated.baseline.ciUpper);
  t.deepEqual(
    curve.map(({ horizon }) => horizon),
    [6, 12, 24],
  );
});

test('the recipe for a learned rule prints the rule that it shows', (t) => {
  const { stdout } = evaluate(
    [join(QUESTIONS, 'who-benefits.csv.gz'), ...recipe('who-benefits.csv.gz')],
    '',
    'improve',
  );
  t.true(RECIPES.includes(`It prints \`${stdout.trim()}\``), stdout);
});

test('the panel recipe ends at a stroke, and charges for it', (t) => {
  // Half have a stroke at their first visit. The others are seen twice, and then lost from view.
  const rows = Array.from({ length: 40 }, (_, id) =>
    id % 2 ? `${id},2024-01-08,151,thiazide,95,stroke` : `${id},2024-01-08,128,none,40,\n${id},2024-02-05,128,none,45,`,
  );
  const file = saved(['patient,visit,sbp,drug,cost,status', ...rows].join('\n'));
  const { logged, data } = resultOf(t, [file, ...recipe('visits.csv'), '--horizon', '1', '--gamma', '1']);
  t.like(data.counts, { ended: 20, censored: 20 });
  near(t, logged.lower, -(5095 + 40) / 2, 1e-6);
});

withData('the HAART recipe gives current practice its Kaplan-Meier risk', (t) => {
  const file = join(DATA, 'haart/haart.csv.gz');
  const rows = gunzipSync(readFileSync(file))
    .toString()
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split(',').map(Number));
  let alive = 1;
  for (let start = -100; start < 900; start += 100) {
    const atRisk = rows.filter((row) => row[1] === start);
    alive *= 1 - atRisk.filter((row) => row[4] === 1).length / atRisk.length;
  }
  const riskBy = (fit) => resultOf(t, [file, ...recipe('haart.csv'), '--fit', fit]).logged.lower;
  near(t, riskBy('regression'), 1 - alive, 0.001);
  // Pooling smooths the hazard, so it agrees only within the estimate's standard error, from its 9 deaths.
  near(t, riskBy('auto'), 1 - alive, (1 - alive) / 3);
});

withData("with logged propensities, the uniform policy's interval holds its value in the randomised arm", (t) => {
  const { stdout } = evaluate([join(DATA, 'open-bandit/bts.csv.gz'), ...recipe('bts.csv.gz'), '--json']);
  const [{ lower, ciLower, ciUpper }] = JSON.parse(stdout).bounds;
  near(t, lower, 0.003, 0.0008);
  t.true(ciLower < 0.0046 && 0.0046 < ciUpper);
});

withData('the bus recipe gives the reference figures', (t) => {
  const { logged, bounds } = resultOf(t, [join(DATA, 'bus-engines/buses.csv'), ...recipe('buses.csv', '--fit tables')]);
  const at = (gamma) => bounds.find((bound) => bound.gamma === gamma);
  near(t, logged.lower, -12.05137, 5e-6);
  near(t, logged.upper, -12.05137, 5e-6);
  near(t, at(1).lower, -11.107, 5e-4);
  near(t, at(2).lower, -11.177, 5e-4);
  near(t, at(2).upper, -11.07, 5e-4);
});

withData(
  'with raw mileage, the interval for the gain of the buses is under 4 wide and holds that of the tables',
  (t) => {
    const { stdout } = evaluate([
      join(DATA, 'bus-engines/buses.csv'),
      ...recipe('buses.csv'),
      '--gamma',
      '1',
      '--json',
    ]);
    const { fit, bounds } = JSON.parse(stdout);
    const { ciLower, ciUpper } = bounds[0].gain;
    t.is(fit, 'pooled');
    t.true(ciLower < 0.944 && 0.944 < ciUpper && ciUpper - ciLower < 4);
  },
);

withData('the careers recipe agrees with a direct calculation, which tables match exactly', (t) => {
  const file = join(DATA, 'careers/careers.csv');
  const [before, after] = recipe('careers.csv').join('\n').split('\n--covariates\nAge,Experience_School\n');
  const state = [
    '--state',
    'Age,Experience_School=min(d.Experience_School, 16)',
    '--fit',
    'tables',
    '--time',
    'pooled',
  ];
  const { logged, bounds } = resultOf(t, [file, ...before.split('\n'), ...after.split('\n'), ...state]);
  const { practice, policy } = careerValues(file);
  // With earnings of at least 0, the worst that can follow a pair with no data is nothing.
  near(t, logged.lower, practice, 1e-6);
  near(t, bounds.find(({ gamma }) => gamma === 1).lower, policy, 1e-6);
  near(t, resultOf(t, [file, ...recipe('careers.csv'), '--hidden', 'fresh']).logged.lower, practice, 0.03 * practice);
});

withData('the careers log is refused until its missing wages are given a meaning', (t) => {
  const file = join(DATA, 'careers/careers.csv');
  const options = [file, ...recipe('careers.csv'), '--reward', 'd.Choice <= 2 ? 0 : d.Wage'];
  t.regex(evaluate(options).stderr, /careers\.csv, line \d+: the reward .* is missing.*what a blank is worth/);
});

/** Ten years of earnings by backward induction over the raw rows, sharing no code with the product. */
function careerValues(file) {
  const people = readFileSync(file, 'utf8')
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(','));
  const stateOf = ([, age, grade]) => `${age},${Math.min(Number(grade), 16)}`;
  const rows = people.map((cells, at) => ({
    state: stateOf(cells),
    choice: Number(cells[3]),
    wage: Number(cells[3]) <= 2 ? 0 : Number(cells[4] || 15000),
    next: people[at + 1]?.[0] === cells[0] ? stateOf(people[at + 1]) : undefined,
  }));
  const mean = (values) => (values.length > 0 ? values.reduce((a, b) => a + b) / values.length : 0);
  const valueOf = (inSchool) => {
    const known = new Map();
    const value = (state, years) => {
      if (years === 0 || state === undefined) return 0;
      if (known.has(state)) return known.get(state);
      const here = rows.filter((row) => row.state === state);
      const worth = [1, 2, 3, 4, 5].map((choice) => {
        const taken = here.filter((row) => row.choice === choice);
        const followed = taken.filter((row) => row.next !== undefined);
        return mean((followed.length > 0 ? followed : taken).map((row) => row.wage + value(row.next, years - 1)));
      });
      known.set(
        state,
        inSchool(Number(state.split(',')[1])) ? worth[0] : mean(here.map((row) => worth[row.choice - 1])),
      );
      return known.get(state);
    };
    return mean(rows.filter((row) => row.state.startsWith('15,')).map((row) => value(row.state, 10)));
  };
  return { practice: valueOf(() => false), policy: valueOf((grade) => grade < 12) };
}
