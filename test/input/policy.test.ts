import test from 'ava';

import { isPolicyRule } from '../../src/input/policies/source.js';
import { choices, csv, logOf, policyOn, refuses, saved } from './support.js';

const { labels: WARD } = await logOf(`episode,state,action,reward,next_state
  1,low,wait,0,high
  1,high,treat,1,low
  1,low,wait,0,home`);
const { labels: SCHOOL } = await logOf(
  'age,grade,action,reward\n16,10,study,0\n16,11,work,1\n17,11,study,0\n17,12,work,1',
  {
    state: 'age,grade',
  },
);
const { labels: BUSES } = await logOf('state,action,reward\n2,0,0\n9,0,0\n10,1,0\n11,0,0');

async function fromFile(text, labels = WARD) {
  return choices(await policyOn(saved(csv(text), 'p.csv'), { labels }), labels);
}

async function fromRule(rule, labels = BUSES) {
  return choices(await policyOn(rule, { labels }), labels);
}

function actionsOf([rule]) {
  return rule.split('; ').map((entry) => entry.split(': ')[1]);
}

test('a policy is named after its file and matches labels in any case', async (t) => {
  const policy = await policyOn(saved('State;Action\r\nLOW; Treat\r\nhigh;*\r\n', 'treat.v2.CSV'), { labels: WARD });
  t.is(policy.name, 'treat.v2');
  t.deepEqual(choices(policy, WARD), ['high: *; home: -; low: treat']);
});

test('state * covers the states that are not listed, wherever its row is', async (t) => {
  t.deepEqual(await fromFile('state,action\n*,wait\nhigh,treat'), ['high: treat; home: wait; low: wait']);
});

test('a state that is acted in needs an entry', async (t) => {
  await refuses(t, fromFile('state,action\nlow,wait'), /p\.csv: there is no entry for the state "high"/);
});

test('an action that is nowhere in the log is refused, with a guess', async (t) => {
  await refuses(
    t,
    fromFile('state,action\n*,traet'),
    /line 2: the action "traet" is nowhere in the log\. Did you mean "treat"/,
  );
});

test('probabilities may be rounded, percentages, or shared with "as logged"', async (t) => {
  t.deepEqual(
    actionsOf(await fromFile('state,action,probability\n*,wait,25%\n*,*,"0,75"\n*,other,0'))[0],
    'wait 0.25 + * 0.75',
  );
  const thirds = await policyOn(saved('state,action,probability\n*,wait,0.33\n*,treat,0.33\n*,*,0.33'), {
    labels: WARD,
  });
  t.true(thirds.rules[0].probability.every((probability) => Math.abs(probability - 1 / 3) < 1e-15));
});

test('probabilities that miss 1 by more than rounding are refused', async (t) => {
  for (const [a, b] of [
    [0.5, 0.4],
    [0.5, 0.49],
    [0.333, 0.665],
    [60, 40],
    [1, 1],
  ]) {
    await refuses(t, fromFile(`state,action,probability\n*,wait,${a}\n*,treat,${b}`), /line 2: .*sum to .*, not 1/);
  }
  await refuses(t, fromFile('state,action,probability\n*,wait,1.5\n*,treat,-0.5'), /line 3: .*not a probability/);
});

test('a state listed twice is refused', async (t) => {
  await refuses(t, fromFile('state,action\nlow,wait\nLow,treat\n*,*'), /line 3: .*already listed on line 2/);
});

test('a misnamed column is refused, not ignored', async (t) => {
  await refuses(t, fromFile('state,action,prob\n*,wait,0.5'), /"prob" would be ignored/);
  await refuses(t, fromFile('age,grdae,action\n16,10,study\n*,*,*', SCHOOL), /"grdae" would be ignored/);
});

test('a slip in a state does not fall through to *, but a state that the log lacks is only noted', async (t) => {
  await refuses(t, fromFile('state,action\nlow,wait\nhihg,treat\n*,*'), /line 3: .*Did you mean "high"/);
  await refuses(t, fromFile('state,action\n2,0\n010,1\n*,*', BUSES), /line 3: .*Did you mean "10"/);
  await refuses(t, fromFile('state,action\n0,treat\n*,*'), /line 2: the state "0" is not in the log/);
  const { notes } = await policyOn(saved('state,action\n10,1\n12,1\n*,0'), { labels: BUSES });
  t.regex(notes.join(), /lists 1 state not in the log: "12"/);
});

test("the state's own columns may be given, left out or starred, and the most specific row wins", async (t) => {
  const expected = ['study', 'study', 'study', '*'];
  t.deepEqual(actionsOf(await fromFile('Grade,action\n10,study\n11.0,study\n*,*', SCHOOL)), expected);
  t.deepEqual(actionsOf(await fromFile('grade,age,action\n*,*,study\n12,17,*', SCHOOL)), expected);
  t.deepEqual(actionsOf(await fromFile('state,action\n"age=17, grade=12",*\n*,study', SCHOOL)), expected);
  await refuses(t, fromFile('age,grade,action\n16,*,study\n*,11,work\n*,*,*', SCHOOL), /line 3: .*line 2 both cover/);
});

test('an action may be given in its own columns', async (t) => {
  const { labels } = await logOf('state,drug,dose,reward\nx,A,1,0\nx,A,2,0\ny,B,1,0', { action: 'drug,dose' });
  t.deepEqual(await fromFile('state,drug,dose\nx,a,2\ny,*,*', labels), ['x: drug=A, dose=2; y: *']);
  await refuses(t, fromFile('state,drug,dose\n*,B,2', labels), /nowhere in the log/);
});

test('steps count from 0, * or a blank is any other step, and equal neighbours share a rule', async (t) => {
  const policy = await policyOn(saved('step,state,action\n2,low,treat\n,low,wait\n*,high,*'), { labels: WARD });
  const [usual, third] = ['wait', 'treat'].map((action) => `high: *; home: -; low: ${action}`);
  t.deepEqual(choices(policy, WARD), [usual, usual, third, usual]);
  t.is(policy.rules[0], policy.rules[1]);
});

test('without * the last step serves all later ones, and a state is needed only where it occurs', async (t) => {
  t.deepEqual(await fromFile('step,state,action\n0,low,wait\n1,low,treat\n1,high,treat'), [
    'high: -; home: -; low: wait',
    'high: treat; home: -; low: treat',
  ]);
  await refuses(t, fromFile('step,state,action\n0,low,wait\n2,*,treat'), /no entry for the state "high" at step 1/);
});

test('steps that count from 1, or are ages, are refused', async (t) => {
  const { labels: byAge } = await logOf('episode,age,state,action,reward\n1,16,low,wait,0\n1,17,high,treat,1', {
    step: 'age',
    episodeEnd: 'terminal',
  });
  await refuses(t, fromFile('step,state,action\n1,*,wait\n2,*,treat'), /line 2: the steps seem to count from 1/);
  await refuses(t, fromFile('step,state,action\n1,*,wait\n2,*,wait\n3,*,treat\n*,*,*'), /count from 1/);
  await refuses(t, fromFile('step,state,action\n16,*,wait\n*,*,*', byAge), /count from 16/);
});

test("a UTF-8 policy is not read in the log's encoding or format", async (t) => {
  const { labels } = await logOf('state,action,reward\ncafé,a,0\nx,a,0');
  const file = saved('state,action\ncafé,a\n*,*');
  t.deepEqual(choices(await policyOn(file, { labels }, { encoding: 'windows-1252', format: 'xlsx' }), labels), [
    'café: a; x: *',
  ]);
});

test('a mistyped file name is a missing file, not a bad rule', async (t) => {
  for (const name of ['polcy.csv', 'treat', 'what if we treat.csv', './always treat', 'C:\\policies\\a']) {
    t.false(isPolicyRule(name));
    await refuses(t, policyOn(name, { labels: WARD }), /no such file/);
  }
});

test('a rule compares states as numbers, and may be named', async (t) => {
  const rule = '1 if state >= 10 else as logged';
  t.deepEqual(await fromRule(rule), ['2: *; 9: *; 10: 1; 11: 1']);
  t.is((await policyOn(rule, { labels: BUSES })).name, rule);
  t.is((await policyOn('replace late: 1 if state >= 10, else *', { labels: BUSES })).name, 'replace late');
});

test('the first clause that holds decides', async (t) => {
  t.deepEqual(await fromRule('1 if state > 10 else * if state > 2 and state != 10 else 0'), [
    '2: 0; 9: *; 10: 0; 11: 1',
  ]);
  t.deepEqual(await fromRule('always "Treat"', WARD), ['high: treat; home: treat; low: treat']);
  t.deepEqual(await fromRule('as logged', WARD), ['high: *; home: *; low: *']);
});

test("a rule may use the state's own columns and the step", async (t) => {
  const policy = await policyOn('study if d.grade < 12 && step < 2 else work', { labels: SCHOOL });
  const rules = choices(policy, SCHOOL).map((rule) => actionsOf([rule]).join());
  t.deepEqual(rules, ['study,study,study,work', 'study,study,study,work', 'work,work,work,work']);
  t.is(policy.rules[0], policy.rules[1]);
});

test('a rule on a binned column uses its values, and may not split a bin', async (t) => {
  const { labels } = await logOf('age,action,reward\n20,a,0\n39,a,0\n40,b,0\n70,b,0', {
    state: 'age',
    bins: ['age=40'],
  });
  t.deepEqual(await fromRule('b if age >= 40 else a', labels), ['<40: a; >=40: b']);
  t.deepEqual(await fromRule('b if age == "<40" else a', labels), ['<40: b; >=40: a']);
  await refuses(t, fromRule('b if age > 50 else a', labels), /splits the bin >=40/);
  await refuses(t, fromRule('b if state >= 1 else a', labels), /"state" is not part of the state/);
});

for (const [rule, message] of [
  ['1 if state >= 10', /must end with one "else"/],
  ['2 if state >= 10 else 0', /the action "2" is nowhere in the log/],
  ['1 if stat >= 10 else 0', /Did you mean "state"/],
  ['1 if state >= 100 else 0', /decides no state of the log/],
  ['1 if step % 2 == 0 else 0', /step can only be compared with a number/],
  ['1 if state.constructor.constructor("process.exit(9)")() else 0', /no methods/],
]) {
  test(`the rule ${rule} is refused`, (t) => refuses(t, fromRule(rule), message));
}
