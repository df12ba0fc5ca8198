import { join } from 'node:path';
import test from 'ava';

import { evaluate } from '../../src/index.js';
import { tabulatePolicy } from '../../src/input/policies/function.js';
import { applyPolicy, readPolicy } from '../../src/input/policy.js';
import { AS_LOGGED, choicesAt } from '../../src/model/policy.js';
import { subset } from '../../src/model/subset.js';
import { ROOT } from '../support/commands.js';
import { choices, logOf, policyOn, refuses, saved } from './support.js';

const LOG = `state,action,reward,age,sick,ward,score
  x,wait,0,30,0.9,A,1
  x,treat,1,45,0.1,"B, if else",2
  y,wait,0,70,,A,3
  y,treat,0,,0.5,,4
  y,wait,1,50,0.4,"O'Neil ""2""",10`;
const CHAIN = 'treat if age < 50 and sick >= 0.4 else wait if age >= 50 else as logged';

function actionsOf({ rules, keyOfRow }, { labels, episodes }) {
  return Array.from(keyOfRow ?? episodes.state, (key) => {
    const [[action]] = choicesAt(rules[0], key as number);
    return action === AS_LOGGED ? '*' : labels.actions[action];
  }).join(' ');
}

async function applied(source, text = LOG, options = {}) {
  const definition = await readPolicy(source);
  const log = await logOf(text, { ...options, policy: [definition.text ?? 'uniform'] });
  const policy = await applyPolicy(definition, log, options);
  return { ...policy, log, actions: actionsOf(policy, log) };
}

const actions = async (source, text = LOG, options = {}) => (await applied(source, text, options)).actions;
const file = (content, name = 'rule.txt') => ({ name, bytes: () => Buffer.from(content) });

test('a chained rule reads numbers, categories and blanks', async (t) => {
  t.is(await actions(`* if age == null else ${CHAIN}`), 'treat * wait * wait');
  t.is(await actions('treat if (age < 50 or age == null) and sick >= 0.4 else wait'), 'treat wait wait treat wait');
  t.is(await actions('treat if age >= 50 and age != null else wait'), 'wait wait treat wait treat');
  t.is(
    await actions(String.raw`* if ward == null else treat if includes(["O'Neil \"2\"", "B, if else"], ward) else wait`),
    'wait treat wait * treat',
  );
  t.is(
    await actions(String.raw`* if ward == null else treat if ward != "\" else " else wait`),
    'treat treat treat * treat',
  );
  await refuses(t, actions(CHAIN), /line 5: .*a blank leaves a condition open/);
});

test('the columns that a rule reads are adjusted for, unless the state holds them', async (t) => {
  const adjusted = async (rule) => (await applied(rule)).log.episodes.covariates?.map(({ name }) => name);
  t.deepEqual(await adjusted('treat if SCORE > 2 and state == "y" and step < 1 else wait'), ['score']);
  t.is(await adjusted('treat if state == "y" else wait'), undefined);
  await refuses(t, actions('treat if reward > 0 else wait'), /gives away the reward/);
});

test('one policy applies to any log, whatever the order of its labels and columns', async (t) => {
  const rule = await readPolicy('treat if score > quantile(score, 0.5) else wait');
  const table = await readPolicy(file('state,action\nx,treat\n*,wait', 'p.csv'));
  for (const [text, byRule, byTable] of [
    [LOG, 'wait wait wait treat treat', 'treat treat wait wait wait'],
    ['score,reward,action,state\n200,0,amputate,a\n100,0,wait,x\n90,0,treat,x', 'treat wait wait', 'wait treat treat'],
  ]) {
    const log = await logOf(text, { policy: [rule.text] });
    t.is(actionsOf(await applyPolicy(rule, log), log), byRule);
    t.is(actionsOf(await applyPolicy(table, log), log), byTable);
  }
});

test('on part of a log a policy makes the choices that it makes in the whole', async (t) => {
  for (const source of [
    'treat if score > quantile(score, 0.5) else * if score < 2 else wait',
    'column score > 3 ? "treat" : "wait"',
  ]) {
    const log = await logOf(LOG, { policy: [source], covariates: 'age' });
    const part = { labels: log.labels, episodes: subset(log.episodes, Int32Array.of(4, 3, 2)) };
    const policy = await (await readPolicy(source)).resolve(log);
    t.is(actionsOf(tabulatePolicy(policy, part), part), 'treat treat wait');
  }
});

test("a policy function is given each row's logged action", async (t) => {
  const log = await logOf(LOG);
  const other = {
    readsRow: true,
    caseOf: ({ loggedAction }) => loggedAction,
    choicesIn: (own) => [[1 - own, 1] as const],
  };
  t.is(actionsOf(tabulatePolicy(other, log), log), 'treat wait treat wait treat');
});

test("quantiles are R's and pandas', leave blanks out, and are reported", async (t) => {
  // quantile(c(1, 2, 3, 4, 10), 0.8) is 5.2, and quantile(c(30, 45, 70, 50), 0.25) is 41.25.
  t.like(await applied('treat if score > quantile(score, 0.8) else wait'), {
    actions: 'wait wait wait wait treat',
    notes: ['The 0.8 quantile of "score" is 5.2, with 20% of the rows above it.'],
  });
  t.regex((await applied('treat if (age ?? 0) > quantile(d.age, 1 / 4) else wait')).notes[0], /is 41.25, with 75%/);
  t.is(await actions('treat if -score >= quantile(-score, 1) else wait'), 'treat wait wait wait wait');
  t.like(await applied('treat if state >= quantile(state, 0.5) else wait', LOG, { state: 'score' }), {
    actions: 'wait wait treat treat treat',
    keyOfRow: undefined,
  });
  const binned = { state: 'score', bins: ['score=2'] };
  t.is(await actions('treat if score > quantile(score, 0.5) else wait', LOG, binned), 'wait wait wait treat treat');
});

test('a quantile of anything but numbers in a log is refused', async (t) => {
  for (const call of ['score, 80', 'score', 'score, age', '"score", 0.5']) {
    await refuses(t, actions(`treat if score > quantile(${call}) else wait`), /a number from 0 to 1/);
  }
  await refuses(t, actions('treat if score > quantile(ward, 0.5) else wait'), /line 2: a quantile .* needs numbers/);
  const { labels } = await logOf(LOG);
  await refuses(t, policyOn('treat if state > quantile(state, 0.5) else wait', { labels }), /needs the rows of a log/);
});

test('a file may hold one rule, however it was saved', async (t) => {
  const rule = `* if age == null else ${CHAIN}`;
  for (const content of [
    `${rule}\n`,
    `\ufeff\r\n${rule}\r\n\r\n`,
    Buffer.from(`\ufeff${rule}\r\n`, 'utf16le'),
    `# Agreed in March\n${rule.replaceAll(' else ', '\n  else ')}`,
    rule.replaceAll(/ (else|and|if) /g, '\r\n$1\r\n'),
  ]) {
    t.like(await applied(file(content)), { name: 'rule', text: rule, actions: 'treat * wait * wait' });
  }
  t.like(await applied(file('early: always treat')), {
    name: 'early',
    notes: ["rule.txt holds the rule 'early: always treat'."],
  });
  t.is(await actions(file('as logged\n')), '* * * * *');
  await refuses(t, applied(file('always treat\nalways wait')), /holds 2 rules/);
  await refuses(t, applied(file('treat if age < 50')), /must end with one "else"/);
});

test('a state with no entry is told of the rows that matched nothing', (t) =>
  refuses(t, applied(file('state,action\n<b>x</b>,treat\ny,wait')), /no entry for the state "x".*"<b>x<\/b>"/));

test('a table of states is not taken for a rule', async (t) => {
  t.is(await actions(file('Treat if x, else wait\nstate\taction\nx\ttreat\n*\tas logged')), 'treat treat * * *');
});

test('a logical action or state accepts 1 and 0', async (t) => {
  const text = 'state,action,reward,best\nFALSE,TRUE,0,0\nTRUE,FALSE,0,1';
  for (const source of ['1 if state else 0', 'column best', file('state,action\n0,0\n1,1.0', 'p.csv')]) {
    t.is(await actions(source, text), 'FALSE TRUE');
  }
  t.is(await actions('always 1', 'state,action,reward\nx,no,0\nx,yes,0'), 'yes yes');
  const { labels } = await logOf('state,action,reward\nx,f,0\nx,m,0');
  t.deepEqual(choices(await policyOn('always f', { labels }), labels), ['x: f']);
  await refuses(t, policyOn('always 0', { labels }), /nowhere in the log/);
});

function ask(name, options) {
  const log = join(ROOT, 'test/fixtures/questions', `${name}.csv.gz`);
  return evaluate({ log, covariates: 'x', gamma: 1, ...options }, { workers: 1 });
}

test('an uplift score is not a probability, and its top fifth is worth 0.305', async (t) => {
  const columns = { action: 'treat', reward: 'bought' };
  await refuses(t, ask('uplift', { ...columns, policy: 'column score' }), /not clear.*quantile\(score, 0.8\)/);
  const policy = saved('1 if score > quantile(score, 0.8) else 0\n', 'top.txt');
  const { bounds, data } = await ask('uplift', { ...columns, policy });
  const [{ ciLower, ciUpper }] = bounds;
  t.true(ciLower < 0.305 && 0.305 < ciUpper && ciUpper - ciLower < 0.05);
  t.like(data.files[1], { name: 'top.txt' });
});

test('a column that counts from 1 is warned about, and the remedy gives 0.79', async (t) => {
  const columns = { action: 'arm', reward: 'y' };
  const policy = ['column pred', 'column pred - 1', 'column pred + 0'];
  const { bounds, diagnostics } = await ask('one-based', { ...columns, policy });
  const warnings = diagnostics.findings.filter(({ text, warning }) => warning && text.includes('one off'));
  t.deepEqual(
    warnings.map((found) => found.policy),
    ['column pred'],
  );
  t.regex(warnings[0].remedy, /'column pred - 1'/);
  const { ciLower, ciUpper } = bounds.find((row) => row.policy === policy[1]);
  t.true(ciLower < 0.79 && 0.79 < ciUpper && ciUpper - ciLower < 0.3);
  await refuses(t, ask('one-based', { ...columns, policy: 'column pred3' }), /one off.*'column pred3 - 1'/);
});

test('a column may also count from 0 where actions count from 1', async (t) => {
  const text = 'state,action,reward,low,all\nx,1,0,1,1\nx,2,0,2,2\nx,3,0,1,3\nx,3,0,2,2';
  t.deepEqual((await applied('column low', text)).oneOff, { first: 1, unused: 3, column: 'low' });
  t.is((await applied('column all', text)).oneOff, undefined);
});

test('only a name that speaks of acting is a probability of 1', async (t) => {
  const read = (name) => applied(`column ${name}`, `state,action,reward,${name}\nx,0,0,0.2\nx,1,0,0.7`);
  for (const name of ['p_treat', 'treat_prob', 'pi', 'p_policy']) t.regex((await read(name)).notes[0], /action "1"/);
  for (const name of ['score', 'p', 'prob', 'pred', 'p_hat', 'model_score', 'pscore', 'p_y']) {
    await refuses(t, read(name), /not clear which action/);
  }
});
