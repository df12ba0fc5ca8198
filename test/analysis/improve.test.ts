import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { range, sum } from 'd3-array';

import { decisions, Draws, episodesOf, logistic } from '../../bench/coverage/draws.js';
import { evaluate, improve, improvementPage } from '../../src/index.js';
import { leavesOf } from '../../src/inference/learned-rule.js';
import { refuses } from '../input/support.js';
import { cli, folderWith, ROOT } from '../support/commands.js';
import { near } from '../support/models.js';

const WHO = { log: join(ROOT, 'test/fixtures/questions/who-benefits.csv.gz'), action: 'a', reward: 'y', gamma: 1.2 };
const learn = (options) => improve({ gamma: 1, ...options }, { workers: 1, brief: true, summaryOnly: true });

/** Action 1 gains 1 where `helps`, and loses 1 elsewhere. */
function logWhere(name, count, rowOf, helps) {
  const draw = new Draws(['improve', name]);
  return decisions(count, (index) => {
    const [row, action] = [rowOf(draw, index), draw.coin(0.5)];
    return { action, reward: action * (helps(row) ? 1 : -1) + 0.3 * draw.normal(), ...row };
  });
}

test('who benefits: it treats under 50 and nobody older, and the report draws that', async (t) => {
  const result = await improve({ ...WHO, covariates: 'age,sick,ward' }, { workers: 1 });
  const { rule, evaluation } = result;
  t.like(result, { policy: '1 if age < 50 else 0\n', certified: true, unadjusted: [] });
  t.like(result, { episodes: { learnedOn: 2000, heldOut: 2000 }, rule: { ruleOn: ['age', 'sick', 'ward'] } });
  const leaves = leavesOf(rule.tree);
  near(
    t,
    sum(leaves, ({ share }) => share),
    1,
  );
  // For one decision the leaves' gains estimate parts of the same total, whose standard error is 0.04.
  near(
    t,
    sum(leaves, ({ gain }) => gain.nominal.lower),
    evaluation.bounds[0].gain.lower,
    0.04,
  );
  t.like(rule.retreat[0], { gamma: 1, asLogged: 0 });
  t.like(rule.retreat.at(-1), { text: 'as logged', changed: 0 });
  t.true(rule.retreat.every(({ asLogged }, at) => asLogged >= (rule.retreat[at - 1]?.asLogged ?? 0)));
  const page = await improvementPage(result);
  t.regex(page, /<code>age &#60; 50<\/code>.*Take <bdi>“1”.*Take <bdi>“0”.*How the rule retreats/s);
});

test('without covariates, the verdict names the columns that were not adjusted for', async (t) => {
  const { unadjusted, evaluation, rule } = await learn({ ...WHO, state: 'ward', where: ['d.age > 0'] });
  t.deepEqual([unadjusted, rule], [['age', 'sick'], undefined]);
  t.regex(evaluation.verdicts[0].sentence, /not adjusted for the log's columns "age", "sick".*--covariates/);
});

test('the rule reads only --rule-on, and all else is still adjusted for', async (t) => {
  // Treating everybody, which the log seems to favour until age and sickness are allowed for, does harm.
  const { rule, unadjusted } = await learn({ ...WHO, covariates: 'age,sick', ruleOn: 'ward' });
  t.deepEqual([rule.ruleOn, unadjusted], [['ward'], []]);
  t.notRegex(rule.text, /age|sick|1/);
});

test('the command prints a rule that --policy reads from a file, within its budget', async (t) => {
  const folder = folderWith({});
  const flags = [WHO.log, '--action', 'a', '--reward', 'y', '--covariates', 'age,sick', '--gamma', '1.2'];
  const { stdout, stderr } = await cli(folder, ['improve', ...flags, '--budget', '1=10%', '--depth', '1']);
  const [, cut] = /^1 if age < ([\d.]+) else 0\n$|^0 if age >= ([\d.]+) else as logged\n$/.exec(stdout).filter(Boolean);
  t.regex(stderr, /within the budget of 10%/);
  const rows = gunzipSync(readFileSync(WHO.log)).toString().trim().split('\n').slice(1);
  const isTreated = ([age, , , action]) => Number(age) < Number(cut) && (stdout[0] === '1' || action === '1');
  const share = rows.filter((row) => isTreated(row.split(','))).length / rows.length;
  t.true(share <= 0.1 && share > 0.08, String(share));
  const files = [{ name: 'rule.txt', bytes: () => new TextEncoder().encode(stdout) }];
  const again = await evaluate({ ...WHO, covariates: 'age,sick', policy: 'rule.txt' }, { files, brief: true });
  t.is(again.data.rules[0].rule, stdout.trim());
});

const LEVELS = ['say "if"', "it's else", 'a, b\\c', '007', 'plain'];
for (const [name, valueOf, helps, wanted] of [
  ['if', (draw) => LEVELS[draw.pick([1, 1, 1, 1, 1])], (own) => LEVELS.indexOf(own) % 2 === 1, /== "007" or/],
  ['blood: "mm Hg"', (draw) => (draw.coin(0.2) ? '' : draw.pick([1, 1, 1, 1])), (own) => own === '' || own > 1, /null/],
  ['class', (draw) => ['', 'and', 'or'][draw.pick([1, 1, 1])], (own) => own === 'and', /!= null|== null/],
  [
    'día',
    (draw) => `202${draw.pick([1, 1])}-0${1 + draw.pick([1, 1, 1])}-15`,
    (own) => own < '2021',
    /día < "2021-01-01"/,
  ],
]) {
  test(`a rule on the column ${String(name)} reads back, and picks just those who gain`, async (t) => {
    const actions = ["don't: else", 'give "x" if'];
    const log = logWhere(
      name,
      400,
      (draw) => ({ [name]: valueOf(draw) }),
      (row) => helps(row[name]),
    );
    const options = { log: log.map((row) => ({ ...row, action: actions[row.action] })), covariates: [name], gamma: 1 };
    const { policy } = await learn(options);
    t.regex(policy, wanted);
    const files = [{ name: 'rule.txt', bytes: () => new TextEncoder().encode(policy) }];
    const { verdicts, data } = await evaluate({ ...options, policy: 'rule.txt' }, { files, summaryOnly: true });
    t.is(data.rules[0].rule, policy.trim());
    near(t, verdicts[0].changes.decisions, log.filter((row) => row.action !== +helps(row[name])).length / 400);
  });
}

test('a rule names no level or action of under 10 episodes', async (t) => {
  const siteOf = (index) => (index < 180 ? `secret${index % 20}` : index % 2 ? 'north' : 'south');
  const log = logWhere(
    'rare',
    500,
    (_, index) => ({ site: siteOf(index) }),
    ({ site }) => site.startsWith('secret'),
  );
  for (const row of log.slice(-9)) Object.assign(row, { action: 'secret', reward: 3 });
  const result = await improve({ log, covariates: 'site', gamma: 1 }, { workers: 1 });
  t.is(result.policy, '0 if site == "north" or site == "south" else 1\n');
  t.notRegex(JSON.stringify(result), /secret/);
});

test('weights, lost outcomes and --minimise each bear on the rule', async (t) => {
  // The few for whom action 1 is lower stand for most people.
  const rowOf = (draw) => ({ x: draw.normal(), weight: draw.coin(0.3) ? 9 : 1 });
  const log = logWhere('weights', 800, rowOf, ({ weight }) => weight === 1);
  const options = { covariates: 'x', minimise: true, depth: 0 };
  t.like(await learn({ log, ...options, weight: 'weight' }), { policy: 'always 1\n' });
  t.like(await learn({ log, ...options, weight: '' }), { policy: 'always 0\n' });
  // Rewards are all near 5, so a lost one that counted as 0 would damn the action that loses more of them.
  const lossy = logWhere(
    'lost',
    800,
    (draw) => ({ x: draw.normal() }),
    () => true,
  ).map((row, at) => ({
    ...row,
    reward: row.action && at % 2 ? '' : row.reward + 5,
  }));
  t.like(await learn({ log: lossy, covariates: 'x', truncated: 'd.reward == null' }), { policy: 'always 1\n' });
});

test('it leaves as logged those whom nobody treated', async (t) => {
  const log = logWhere(
    'overlap',
    1200,
    (draw) => ({ x: Math.floor(10 * draw.uniform()) }),
    () => true,
  );
  for (const row of log) if (row.x >= 7 && row.action) Object.assign(row, { action: 0, reward: row.reward - 1 });
  t.like(await learn({ log, covariates: 'x' }), { policy: '1 if x < 7 else as logged\n' });
});

for (const [fit, episodes, steps] of [
  ['regression', 600, 3],
  ['pooled', 24, 80],
]) {
  test(`over several steps it pays now for a later gain, by the ${fit} fit`, async (t) => {
    const draw = new Draws(['later', fit]);
    // Action 1 costs 0.3 at once. Where x is under 5 it brings 1.5 at the next step, and `ready` records that.
    const log = episodesOf(episodes, steps, () => {
      let ready = 0;
      return () => {
        const x = Math.floor(10 * draw.uniform());
        const action = draw.coin(logistic((x - 5) / 5));
        const row = { x, ready, action, reward: 1.5 * ready - 0.3 * action + 0.2 * draw.normal() };
        ready = action * +(x < 5);
        return row;
      };
    });
    const options = { log, covariates: 'x,ready', episodeEnd: 'terminal', gamma: 1.05, depth: 1 };
    t.like(await learn(options), { policy: '1 if x < 5 else 0\n', evaluation: { fit } });
  });
}

test('it prepares for a later choice that only the rule itself would make', async (t) => {
  const draw = new Draws(['rounds']);
  // Action 1 costs 0.4. Where x is under 5 it makes ready, and taken again it then pays 2, which the log seldom does.
  const log = episodesOf(800, 4, () => {
    let ready = 0;
    return () => {
      const [x, action] = [Math.floor(10 * draw.uniform()), draw.coin(ready ? 0.2 : 0.5)];
      const row = { x, ready, action, reward: action * (2 * ready - 0.4) + 0.1 * draw.normal() };
      ready = action * (1 - ready) * +(x < 5);
      return row;
    };
  });
  const { policy } = await learn({ log, covariates: 'x,ready', episodeEnd: 'terminal' });
  t.regex(policy, /^0 if (ready < 1 and x >= 5|x >= 5 and ready < 1) else 1\n$/);
});

test('it finds an effect that shows only at the end, long after the record has moved on', async (t) => {
  const draw = new Draws(['delayed']);
  const log = episodesOf(700, 6, () => {
    let owed = 0;
    return (step) => {
      const [x, action] = [Math.floor(10 * draw.uniform()), draw.coin(0.5)];
      if (step === 1 || step === 2) owed += (2 * action - 1) * (x < 5 ? 1 : -1);
      return { x, action, reward: step === 5 ? owed : 0 };
    };
  });
  const { rule } = await learn({ log, covariates: 'x', episodeEnd: 'terminal', depth: 1 });
  t.is(rule.text, '1 if x < 5 else 0');
});

test('a rule may read the step and a lag, and tables then certify it', async (t) => {
  const draw = new Draws(['lag']);
  const log = episodesOf(300, 3, () => (step) => {
    const action = draw.coin(0.5);
    return { state: draw.coin(0.5), action, reward: action * (step > 0 ? 1 : -1) + 0.3 * draw.normal() };
  });
  const options = { log, episodeEnd: 'terminal', previousAction: true, ruleOn: 'step,previous_action' };
  t.like(await learn(options), { policy: '0 if step < 1 else 1\n', evaluation: { fit: 'tables' } });
});

test('one held-out cluster certifies nothing', async (t) => {
  const log = logWhere(
    'clusters',
    400,
    (draw, at) => ({ x: draw.normal(), site: at % 2 }),
    () => true,
  );
  t.like(await learn({ log, covariates: 'x', cluster: 'site' }), { policy: 'as logged\n', rule: { text: 'always 1' } });
});

test('bad options are refused by name', async (t) => {
  const log = range(50).map((x) => ({ x, action: x % 2, reward: x % 3 }));
  const asked = (options) => learn({ log, covariates: 'x', ...options });
  await refuses(t, asked({ ruleOn: 'z' }), /no column "z".*--rule-on/);
  await refuses(t, asked({ ruleOn: 'reward' }), /--rule-on "reward" gives away the reward/);
  await refuses(t, asked({ depth: 4 }), /--depth/);
  await refuses(t, asked({ budget: '1=20' }), /share from 0 to 1/);
  await refuses(t, asked({ budget: 'treat=0.2' }), /--budget: the action "treat" is nowhere in the log/);
  await refuses(t, asked({ budget: ['0=0.5', '1=0.5'] }), /only one action/);
  await refuses(t, asked({}), /Only 25 of the 50 episodes are held out/);
});
