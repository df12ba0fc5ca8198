import test from 'ava';

import { describeAccounting } from '../../src/input/episodes/accounting.js';
import { logOf, refuses, storyOf } from './support.js';

/** One episode whose rows have the states a, b, c, ... in file order. */
function visits(steps, name = 'step') {
  const rows = steps.map((step, at) => `1,"${step}",${'abcdefgh'[at]},go,${at}`);
  return [`episode,${name},state,action,reward`, ...rows].join('\n');
}

const ENDED = { episodeEnd: 'terminal' };
const IN_ORDER = ['a go 0 b | b go 1 c | c go 2 END'];
const ROTATED = ['c go 2 a | a go 0 b | b go 1 END'];

test('a skipped visit leaves the next state unknown and a gap in the steps', async (t) => {
  const expected = ['a go 0 b | b go 1 c | c go 2 ? | @4 d go 3 END'];
  t.deepEqual(await storyOf(visits([0, 1, 2, 4]), ENDED), expected);
  t.deepEqual(await storyOf(visits([2000, 2002, 2004, 2008]), ENDED), expected);
});

test('a next-state column bridges a skipped visit', async (t) => {
  const log = 'episode,step,state,action,reward,next_state\n1,0,a,go,0,b\n1,1,b,go,1,x\n1,3,c,go,2,a';
  t.deepEqual(await storyOf(log), ['a go 0 b | b go 1 x | @3 c go 2 a']);
});

test('fractional steps, dates and --gaps ignore only order the rows', async (t) => {
  t.deepEqual(await storyOf(visits([0.5, 1, 7]), ENDED), IN_ORDER);
  t.deepEqual(await storyOf(visits([0, 1, 7]), { ...ENDED, gaps: 'ignore' }), IN_ORDER);
  t.deepEqual(await storyOf(visits([201911, 201912, 202001]), ENDED), IN_ORDER);
  t.deepEqual(await storyOf(visits([20191230, 20191231, 20200101]), ENDED), IN_ORDER);
});

test('the name of the step column makes no difference', async (t) => {
  for (const step of ['day', 'date']) {
    t.deepEqual(await storyOf(visits([45296, 45297, 45299], step), { ...ENDED, step, gaps: 'censor' }), [
      'a go 0 b | b go 1 ? | @3 c go 2 END',
    ]);
  }
});

test('day numbers give the result of their dates, or are refused where a count of visits would differ', async (t) => {
  t.deepEqual(await storyOf(visits(['2024-01-05', '2024-01-12', '2024-02-02']), ENDED), IN_ORDER);
  const days = visits([45296, 45303, 45324]);
  await refuses(t, logOf(days, ENDED), /line 4: .*day numbers.* 21 after .* 7 is usual.*--gaps ignore.*--gaps censor/);
  t.deepEqual(await storyOf(days, { ...ENDED, gaps: 'ignore' }), IN_ORDER);
  t.deepEqual(await storyOf(visits([45296, 45303, 45311]), ENDED), IN_ORDER);
});

test('a leap year or a long month is not a skipped visit, in days or since 1970', async (t) => {
  const years = [2019, 2020, 2021].map((year) => Date.UTC(year, 0));
  for (const unit of [1, 1000, 86_400_000])
    t.deepEqual(await storyOf(visits(years.map((ms) => ms / unit)), ENDED), IN_ORDER);
  t.deepEqual(await storyOf(visits([0, 30, 61]), ENDED), IN_ORDER);
});

test('dates that can only have the month first keep their order and their rewards', async (t) => {
  t.deepEqual(await storyOf(visits(['2/29/2024', '3/31/2024', '1/31/2024']), ENDED), ROTATED);
});

test('the accounting says how steps were understood, and whether episodes begin together', async (t) => {
  const said = async (text, options) => describeAccounting((await logOf(text, { ...ENDED, ...options })).accounting);
  t.regex(await said(visits([5, 10, 20])), /Steps count up by 5 in "step", and a longer jump is a skipped visit\.$/);
  t.regex(await said(visits(['2024-01-01', '2024-02-01'])), /dates in "step", which only order the rows/);
  t.regex(await said(visits([0, 1]), { gaps: 'ignore' }), /numbers in "step", which only order the rows/);
  t.regex(await said(visits([0, 1]), { step: '' }), /the order of the file/);
  t.regex(await said(`${visits([0, 1])}\n2,1,a,go,0`), /each clock starts at the episode's first row/);
});

test('irregular timestamps are not taken for skipped visits', async (t) => {
  const rows = Array.from({ length: 30 }, (_, at) => `1,${at * at},x,go,${at}`);
  await refuses(
    t,
    logOf(['episode,step,state,action,reward', ...rows].join('\n'), ENDED),
    /no usual increment.*--gaps ignore/,
  );
});

for (const dates of [
  ['2024-02-03', '2024-10-01', '2023-12-31'],
  ['2024-02', '2024-10', '2023-12'],
  ['2024/2/3', '2024/10/1', '2023/12/31'],
  ['03/02/2024', '01/10/2024', '31/01/2024'],
  ['2/3/24', '10/1/24', '1/31/24'],
  ['03.02.2024', '01.10.2024', '31.01.2024'],
  ['3 Feb 2024', '01-Oct-2024', '31 January 2024'],
  ['Feb 3, 2024', 'October 1 2024', 'Jan 31, 2024'],
  ['02.2020', '10.2020', '12.2019'],
  ['2024Q2', '2024Q4', '2023Q3'],
  ['2024-01-01 11:00 AM', '2024-01-01 1:00 PM', '2024-01-01 12:30 AM'],
  ['2024-01-01T09:00:00Z', '2024-01-01T05:00:00-05:00', '2024-01-01T10:00:00.5+02:00'],
]) {
  test(`dates such as ${dates[0]} order an episode`, async (t) => {
    t.deepEqual(await storyOf(visits(dates), ENDED), ROTATED);
  });
}

test('day and month are asked for only when the order depends on them', async (t) => {
  const log = visits(['01/03/2024', '02/03/2024', '03/01/2024']);
  await refuses(t, logOf(log, ENDED), /line 2: "01\/03\/2024" .*--date-order/);
  t.deepEqual(await storyOf(log, { ...ENDED, dateOrder: 'dmy' }), ROTATED);
  t.deepEqual(await storyOf(log, { ...ENDED, dateOrder: 'mdy' }), IN_ORDER);
  t.deepEqual(await storyOf(visits(['01/02/2024', '01/03/2024', '01/04/2024']), ENDED), IN_ORDER);
});

test('steps that cannot be ordered are refused', async (t) => {
  await refuses(t, logOf(visits(['13/01/2024', '01/14/2024'])), /line 3: .*day first/);
  await refuses(t, logOf(visits([1, '2024-01-01'])), /line 3: .*is a date, but earlier steps are numbers/);
  await refuses(t, logOf(visits(['2023-02-30'])), /line 2: .*not a number or a date/);
  await refuses(t, logOf(visits([1, '']), { dropMissing: true }), /line 3: .*the step is missing/);
  await refuses(t, logOf(visits([0, 1, 2, 999999999]), ENDED), /line 5: .*999,999,996 skipped visits/);
});
