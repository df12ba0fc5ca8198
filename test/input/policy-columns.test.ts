import test from 'ava';

import { AS_LOGGED, choicesAt } from '../../src/model/policy.js';
import { logOf, policyOn, refuses } from './support.js';

const LOG = `state,action,reward,best,fixed,p_treat,p_wait,score,age,sex,seen
  x,wait,0,Treat,wait,0.25,0.75,0.25,70,f,2024-03-01
  x,treat,1,*,wait,1,0,1,30,m,2023-03-01
  y,wait,0,wait,treat,0.5,0.5,0.5,50,,2024-01-01`;
const BINARY = LOG.replaceAll(/(?<=[xy],)wait/g, '0').replaceAll(/(?<=[xy],)treat/g, '1');

async function read(source, options = {}, text = LOG) {
  const all = { ...options, policy: [source] };
  const log = await logOf(text, all);
  const policy = await policyOn(source, log, all);
  const nameOf = (action) => (action === AS_LOGGED ? '*' : log.labels.actions[action]);
  const rows = Array.from(policy.keyOfRow ?? log.episodes.state, (key) =>
    choicesAt(policy.rules[0], key)
      .map(([action, probability]) => nameOf(action) + (probability === 1 ? '' : ` ${probability}`))
      .join(' + '),
  );
  return { ...policy, rows, log };
}

test('a column of actions decides each row, and is adjusted for', async (t) => {
  const { rows, name, keyOfRow, log } = await read('model: column best');
  t.deepEqual([name, rows], ['model', ['treat', '*', 'wait']]);
  t.truthy(keyOfRow);
  t.like(log.episodes.covariates, [{ name: 'best' }]);
});

test('a column that follows the state is a policy for tables', async (t) => {
  const { rows, keyOfRow, log } = await read('column fixed');
  t.deepEqual([rows, keyOfRow, log.episodes.covariates], [['wait', 'wait', 'treat'], undefined, undefined]);
});

test('for tables, any other column joins the state, unless it has too many values', async (t) => {
  const { rows, keyOfRow, log } = await read('column best', { fit: 'tables' });
  t.deepEqual([rows, keyOfRow, log.labels.states.length], [['treat', '*', 'wait'], undefined, 3]);
  const many = ['state,action,reward,p', ...Array.from({ length: 101 }, (_, at) => `x,${at % 2},0,${at / 100}`)];
  await refuses(t, read('column p', { fit: 'tables' }, many.join('\n')), /--fit regression, or round it/);
});

test('probabilities are for the action that is stated or named, and a last action takes the rest', async (t) => {
  for (const source of [
    'column p_treat',
    'columns p_treat, p_wait',
    'probabilities treat=score',
    'probability treat = 1 - p_wait',
  ]) {
    t.deepEqual((await read(source)).rows, ['treat 0.25 + wait 0.75', 'treat', 'treat 0.5 + wait 0.5']);
  }
});

test('between 0 and 1 a lone probability is of 1, and says so; any other guess is refused', async (t) => {
  const { rows, notes } = await read('column p_treat', {}, BINARY);
  t.deepEqual([rows[0], notes], ['1 0.25 + 0 0.75', ['"p_treat" is read as the probability of the action "1".']]);
  await refuses(t, read('column score'), /not clear which action "score"/);
  for (const name of ['p_control', 'p_wait']) {
    await refuses(t, read(`column ${name}`, {}, BINARY.replace('p_wait', name)), /not clear which action/);
  }
});

test('a column with a blank, an unknown action or impossible probabilities is refused by line', async (t) => {
  await refuses(t, read('column sex'), /line 4: .*"sex" is missing/);
  await refuses(t, read('column age'), /line 2: .*"70" is nowhere in the log/);
  await refuses(t, read('probabilities treat=age'), /line 2: .*not a probability/);
  await refuses(t, read('probabilities treat=p_treat, wait=score'), /line 2: .*sum to 0.5, not 1/);
  await refuses(t, read('probabilities treat=p_treat, treat=score'), /the same action/);
  await refuses(t, read('column bets'), /Did you mean "best"/);
  t.deepEqual((await read('column action')).rows, ['*', '*', '*']);
});

test('uniform takes every logged action equally', async (t) => {
  t.like(await read('coin: Uniform'), { name: 'coin', rows: Array(3).fill('treat 0.5 + wait 0.5') });
});

test('a word that is neither a file nor a rule gets a hint', async (t) => {
  await refuses(t, read('Treat'), /"always treat"/);
  await refuses(t, read('best'), /"column best"/);
});

test("a rule uses covariates' exact values, and may then split a bin", async (t) => {
  const rows = async (...given) => (await read(...given)).rows;
  const covariates = 'age,sex,seen';
  t.deepEqual(await rows('treat if age > 45 and state == "x" else wait', { covariates }), ['treat', 'wait', 'wait']);
  t.deepEqual(await rows('treat if seen >= "2024-01-01" else *', { covariates }), ['treat', '*', 'treat']);
  t.deepEqual(await rows('* if sex == null else treat if sex == "f" else wait', { covariates }), [
    'treat',
    'wait',
    '*',
  ]);
  await refuses(t, read('treat if sex == "f" else wait', { covariates }), /line 4: .*a blank leaves a condition open/);
  await refuses(t, read('treat if age > 99 else wait', { covariates }), /decides no state/);

  const binned = { state: 'age', bins: ['age=40'] };
  t.deepEqual(await rows('treat if age > 60 else wait', binned), ['treat', 'wait', 'wait']);
  t.is((await read('treat if age >= 40 else wait', binned)).keyOfRow, undefined);
  await refuses(t, read('treat if age > 60 else wait', { ...binned, fit: 'tables' }), /splits the bin/);
});
