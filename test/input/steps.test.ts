import test from 'ava';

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
  t.deepEqual(await storyOf(visits([45296, 45297, 45337], 'visit_date'), { ...ENDED, step: 'visit_date' }), IN_ORDER);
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
