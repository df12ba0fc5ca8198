import { op } from 'arquero';
import test from 'ava';

import { spelt } from '../../src/input/groups/regions.js';
import { choices, logOf, policyOn, refuses, storyOf } from './support.js';

const ROW = `state,action,x,blank,month,flag,word,id,day,two words,icd,visit,base.poll
  s,a,7,,01,FALSE,Low,123456789012345679,2024-03-31T23:30:00Z,2,250.10,01/02/2024,4`;

async function valueOf(reward, options = {}) {
  return (await logOf(ROW, { reward, ...options })).episodes.reward[0];
}

for (const [expression, expected] of [
  ['min(floor(d.x / 2), 10) + max(1, 2, 3)', 6],
  ['d => op.abs(-d.X) + Math.min(1, 2)', 8],
  ['x ** 2 % 10', 9],
  ['min(max(d.x, 9), 16)', 9],
  ['"a and b" + d.x == "a && b7"', 0],
  ['cos(PI) + cos(Math.PI)', -2],
  ['d["two words"] * -1.5', -3],
  ['d.month + 1', 2],
  ['d.month == 1', 1],
  ['d.month == "1"', 0],
  ['d.flag ? 1 : 2', 2],
  ['d.flag == false and x > 1', 1],
  ['d.word == "low"', 1],
  ['d.word + "-" + d.x == `Low-${x}`', 1],
  ['d.id == 123456789012345678', 0],
  ['d.id == 123456789012345679', 1],
  ['d.blank ?? 5', 5],
  ['d.blank || 4', 4],
  ['d.blank == null', 1],
  ['d.x > 1 ? 3 : d.blank', 3],
  ['d.blank > 1 && d.x > 100', 0],
  ['includes([1, 7], d.x) + includes(["high"], d.word)', 1],
  ['recode(d.word, { low: 10, high: 20 }, 0)', 10],
  ['bin(d.x, 0, 100, 5)', 5],
  ['month(d.day)', 2],
  ['quarter(d.day) + 10 * quarter("2024-12-31")', 41],
  ['startswith(d.word, "LO") + endswith(d.word, "W") + includes(d.word, "O")', 3],
  ['startswith(d.icd, "250.10") + endswith(d.icd ?? "", "0")', 2],
  ['length(d.icd) + (substring(d.icd, 4) == "10")', 7],
  ['d.icd == "250.10" && d.icd == 250.1', 1],
  ['"#" + d.icd == "#250.1"', 0],
  ['includes([null, 1], d.blank) + includes([null, 1], d.x)', 1],
  ['recode(d.icd, { 3: 0 }) + recode(d.x, { 7: 1 })', 251.1],
  ['d["base.poll"]', 4],
  ['d.day >= "2024-03-04"', 1],
  ['utcmonth(d.day) - equal(d.x, 7)', 1],
  ['is_nan(d.blank) + 10 * is_finite(d.x) + 100 * is_finite(d.blank)', 11],
  ['length(trim(" a ") + upper("ß") + lower(d.word))', 6],
]) {
  test(`${expression} is ${expected}`, async (t) => t.is(await valueOf(expression), expected));
}

for (const expression of [
  'd.blank / 2',
  'floor(d.blank)',
  'd.blank > 0 ? 1 : 0',
  '!d.blank',
  'd.blank > 1 || d.x > 100',
]) {
  test(`${expression} is missing, not zero`, (t) =>
    refuses(t, valueOf(expression), /line 2: the reward .* is missing/));
}

for (const [expression, message] of [
  ['d.word * 2', /line 2: .*"Low" is not a finite number/],
  ['d.word ? 1 : 0', /"Low" is neither true nor false/],
  ['d.x / 0', /infinite/],
  ['log(-d.x)', /log has no value/],
  ['d.wrod + 1', /no column "wrod"\. Did you mean "word"/],
  ['1 < d.x < 5', /cannot be chained/],
  ['d.x ^ 2', /Did you mean \*\*/],
  ['base.poll + 1', /d\["base\.poll"\]/],
  ['d.base.poll', /d\["base\.poll"\]/],
  ['d.icd == "250.1"', /one number but may be two codes/],
  ['startswith(+d.icd, "250.10")', /250.1 is a number here/],
  ['month(d.visit)', /several ways.*--date-order dmy or mdy\.$/],
  ['d.visit == "2024-02-01"', /several ways.*--date-order/],
  ['"word" != "Low"', /"word" is text, so its test reads no column/],
  ['x > 1 && `two words` != -1', /"two words" is text/],
  ['includes(["Low"], "word")', /"word" is text/],
  ['!startswith("icd", "250")', /"icd" is text/],
  ['d.x = 7', /Compare with ==/],
  ['mean(d.x)', /"mean" is not available/],
  ['lag(d.x)', /--lag/],
  ['d.word.substring(0, 2) == ""', /no methods/],
  ['d.x // 2', /not a valid expression/],
  ['floor(d.x', /not a valid expression/],
  [`${'1+'.repeat(1001)}1`, /longer than the limit/],
]) {
  test(`${expression.slice(0, 20)} is refused`, (t) => refuses(t, valueOf(expression), message));
}

test('dates follow --date-order', async (t) => {
  const reward = 'month(d.visit) + 10 * (d.visit > "2024-01-15") + 100 * (d.visit == "2024-02-01")';
  t.is(await valueOf(reward, { dateOrder: 'dmy' }), 111);
  t.is(await valueOf(reward, { dateOrder: 'mdy' }), 0);
  await refuses(t, valueOf(reward, { dateOrder: 'ymd' }), /not a date under --date-order ymd/);
});

test('the parts of a date are Arquero’s', async (t) => {
  const days = Array.from({ length: 800 }, (_, at) => Date.UTC(2016, 11, 20 + 3 * at, at, at));
  const log = ['state,action', ...days.map((time) => `${new Date(time).toISOString()},a`)].join('\n');
  for (const part of ['year', 'month', 'week', 'date', 'dayofyear', 'dayofweek', 'hours', 'minutes']) {
    const { reward } = (await logOf(log, { state: 'action', reward: `${part}(state)` })).episodes;
    t.deepEqual(
      [...reward],
      days.map((time) => op[`utc${part}`](time)),
      part,
    );
  }
});

test('an expression cannot reach or run code', async (t) => {
  const payload = JSON.stringify('globalThis.expressionRan = true');
  const viaCallback = `replace("a", "a", "".constructor.constructor)`;
  for (const expression of [
    `"".constructor.constructor(${payload})()`,
    `d.x.constructor.constructor\`${payload}\``,
    `d[${viaCallback}]`,
    `d[to_json({ toJSON: "".constructor.constructor })]`,
    viaCallback,
    `d => { globalThis.expressionRan = true }`,
    `1); globalThis.expressionRan = (true`,
    `import("node:fs")`,
    `this.process`,
    `recode(d.x, { get a() { globalThis.expressionRan = true } })`,
    `repeat("x", 1e9)`,
    `match(d.word, /(a+)+$/)`,
    `random()`,
  ]) {
    await refuses(t, valueOf(expression), /expression|no column/);
  }
  t.false('expressionRan' in globalThis);
});

test('the numbers in an expression do not make a row of data look like the header', async (t) => {
  const options = { state: 'min(a, 1)', action: 'max(a, 2)', reward: 'a > 3 ? 4 : 5' };
  t.deepEqual(await storyOf('a,b,c,e\n1,2,3,4', options), ['1 2 5 END']);
});

test('a list of columns may hold named expressions', async (t) => {
  const options = { state: 'word,wear=min(x, 5),x * 0.1 * 3', action: 'x > 5', reward: '0', terminal: 'word == "low"' };
  t.deepEqual(await storyOf(ROW, options), ['word=Low, wear=5, x * 0.1 * 3=2.1 true 0 END']);
});

test('a column named PI is not the constant', async (t) => {
  const log = await logOf('PI,action,y\n1,a,0\n2,b,0', { state: 'PI', reward: '10 * PI' });
  t.deepEqual([...log.episodes.reward], [10, 20]);
  t.deepEqual(choices(await policyOn('a if PI > 1.5 else b', log), log.labels), ['1: b; 2: a']);
});

test('a suggested condition spells a column so that it reads back', async (t) => {
  for (const name of ['age', 'class', 'default', 'or', 'true', 'two words']) {
    const { episodes } = await logOf(`${name},state,action\n4,s,a`, { reward: `${spelt(name)} + 1` });
    t.is(episodes.reward[0], 5, name);
  }
});
