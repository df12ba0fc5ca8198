import { join } from 'node:path';
import test from 'ava';

import { describeAccounting } from '../../src/input/episodes/accounting.js';
import { ROOT } from '../support/commands.js';
import { logAt, logOf, refuses, story, storyOf } from './support.js';

const fixture = (name) => join(ROOT, 'test/fixtures/files', name);
const SPANS = { step: 'from', stop: 'to', episodeEnd: 'terminal' };
const spans = (...rows) => ['episode,from,to,state,action,reward', ...rows].join('\n');

test('a row holds until its stop, and its reward and ending fall on its last step', async (t) => {
  const text = 'episode,from,to,state,action,reward,terminal,z\n1,2,4,y,b,5,1,8\n1,0,2,x,a,1,0,7\n2,0,1,x,a,2,0,9';
  const log = await logOf(text, { step: 'from', stop: 'to', covariates: 'z' });
  t.deepEqual(story(log), ['x a 0 x | x a 1 y | y b 0 y | y b 5 END', 'x a 2 ?']);
  t.deepEqual([...log.episodes.covariates[0].values], [7, 7, 8, 8, 9]);
  t.is(log.episodeLabel(1), '2');
});

test('time between spans is a gap, and dates count days', async (t) => {
  const expected = ['x a 0 x | x a 1 ? | @3 y a 2 END'];
  t.deepEqual(await storyOf(spans('1,0,2,x,a,1', '1,3,4,y,a,2'), SPANS), expected);
  t.deepEqual(await storyOf(spans('1,2024-02-28,2024-03-01,x,a,1', '1,2024-03-02,2024-03-03,y,a,2'), SPANS), expected);
  t.deepEqual(
    await storyOf(spans('1,0,2,x,a,1', '1,2,3,z,a,0', '1,3,4,y,a,2'), {
      ...SPANS,
      where: ['state != "z"'],
      gaps: 'censor',
    }),
    expected,
  );
});

test('rows that are all equally long are one step each', async (t) => {
  const log = await logOf(spans('1,-100,0,x,a,1', '1,0,100,y,a,2'), SPANS);
  t.deepEqual(story(log), ['x a 1 y | y a 2 END']);
  t.like(log.accounting.steps, { kind: 'spans', increment: 100 });
});

test('local midnights are whole days apart, even where the clocks change', async (t) => {
  const options = { episode: 'id', step: 'tstart', stop: 'tstop', action: 'trt', reward: 'event', terminal: 'event' };
  const read = (more) => logAt(fixture('clock-change.csv'), { ...options, covariates: 'x', ...more });
  const days = await read({ step: 'substring(tstart, 0, 10)', stop: 'substring(tstop, 0, 10)' });
  t.deepEqual((await read({})).episodes, days.episodes);
});

test('with a stop alone, each row stays one decision, however long it is followed', async (t) => {
  const log = await logOf('time,state,action,reward\n2000000000,x,a,0\n0.5,x,b,1', {
    stop: 'time',
    terminal: 'reward',
  });
  t.deepEqual(story(log), ['x a 0 ?', 'x b 1 END']);
  t.deepEqual([...log.followUpTimes.time], [2e9, 0.5]);
});

test('a reward that is earned at each step is paid throughout its span', async (t) => {
  const log = spans('1,0,2,x,a,3', '1,2,3,y,a,4');
  t.deepEqual(await storyOf(log, { ...SPANS, rewardTiming: 'step' }), ['x a 3 x | x a 3 y | y a 4 END']);
});

test('spans that are too long are refused before they are spread, or cut off after the horizon', async (t) => {
  const huge = logAt(fixture('stop-huge.csv'), { stop: 'tstop', covariates: 'x', episodeEnd: 'terminal' });
  t.is((await huge).accounting.rows, 40);
  const log = spans('1,0,1,x,a,1', '1,1,9000000,y,a,2', '1,9000000,9000001,x,a,3', '2,0,2,x,a,4');
  await refuses(t, logOf(log, SPANS), /line 3: .*limit of 100,000.*--horizon/);
  t.deepEqual(await storyOf(log, { ...SPANS, horizon: 2 }), ['x a 1 y | y a 0 y | y a 0 ?', 'x a 0 x | x a 4 END']);
  const many = spans(...Array.from({ length: 120 }, (_, id) => `${id},0,${90_000 + id},x,a,1`));
  await refuses(t, logOf(many, SPANS), /limit of 10,000,000/);
});

test('spans that are empty, overlap, split a step or pass the limit are refused by line', async (t) => {
  for (const [row, message] of [
    ['1,2,2,x,a,0', /line 3: .*does not stop after it starts/],
    ['1,1,5,x,a,0', /line 3: .*starts before the one on line 2 stops/],
    ['1,2,2.5,x,a,0', /line 3: .*whole number of steps/],
    ['1,2,99999999,x,a,0', /line 3: .*limit of 100,000/],
    ['1,2,,x,a,0', /line 3: column "to": the step is missing/],
  ]) {
    await refuses(t, logOf(spans('1,0,2,x,a,1', row), SPANS), message);
  }
  await refuses(t, logOf(spans('1,0,0,x,a,1'), SPANS), /line 2: .*does not stop after it starts/);
});

const WIDE = { wide: true, state: 'L', action: 'A', reward: 'Y' };

test('a wide row gives a step for each period, in the order of their numbers, and pays its outcome at the end', async (t) => {
  const log = await logOf('Y,L_12,A_12,L_3,A_3,age\n5,y,b,x,a,60\n6,x,a,y,a,70', { ...WIDE, covariates: 'age,L_3' });
  t.deepEqual(story(log), ['x a 0 y | y b 5 END', 'y a 0 x | x a 6 END']);
  t.deepEqual([...log.episodes.covariates[0].values], [60, 60, 70, 70]);
  t.deepEqual([...log.episodes.covariates[1].values], [0, 0, 1, 1]);
});

test('a wide episode stops at its last action, where its flags apply', async (t) => {
  const log = 'L1,A1,L2,A2,Y,lost\nx,a,y,a,,1\nx,a,,,,1\nx,b,NA,NA,3,0';
  t.deepEqual(await storyOf(log, { ...WIDE, truncated: 'lost' }), ['x a 0 y | y a 0 ?', 'x a 0 ?', 'x b 3 END']);
});

test('rewards may come by period, and one that is carried forward counts once', async (t) => {
  const header = 'L.1,A.1,Y.1,L.2,A.2,Y.2';
  const options = { ...WIDE, terminal: 'Y == 1' };
  t.deepEqual(await storyOf(`${header}\nx,a,0,y,b,1\nx,a,1,,,1`, options), ['x a 0 y | y b 1 END', 'x a 1 END']);
  await refuses(t, logOf(`${header}\nx,a,0,y,,1`, options), /line 2: the action .* is missing/);
});

test('periods that do not line up are refused', async (t) => {
  await refuses(t, logOf('L_1,A_1,A_2,Y\nx,a,a,1', WIDE), /"L" has no column for period 2/);
  await refuses(t, logOf('L_0,A_0,Y_0,Y_1\nx,a,0,1', WIDE), /"Y_1" comes after the last action/);
  await refuses(t, logOf('L_1,A,Y\nx,a,1', WIDE), /needs an action for each period/);
  await refuses(t, logOf('L_1,A_1,Y\nx,a,1', { ...WIDE, wide: false }), /no column "L".*--wide/);
});

const wideFile = (name, covariates = 'sex,sbp') =>
  logAt(fixture(`${name}.csv`), { wide: true, covariates, action: 'drug', reward: 'outcome' });

test('years of two digits, a stem that ends in a digit and a star all give the plain file', async (t) => {
  const { episodes } = await wideFile('wide');
  const years = await wideFile('wide-years');
  t.deepEqual(years.episodes, episodes);
  t.regex(describeAccounting(years.accounting), /Steps are the periods 98, 00, 02 /);
  t.deepEqual((await wideFile('wide-digit-stem', 'sex,sbp=spo2')).episodes, episodes);
  t.deepEqual((await wideFile('wide', '*,-id')).episodes, episodes);
});

test('a period that would be dropped or misplaced is refused or named', async (t) => {
  await refuses(t, wideFile('wide-baseline'), /"drug_bl" looks like a period of "drug"/);
  await refuses(t, wideFile('wide-stem-twice'), /"sbp" is both a column and the stem of "sbp_1"/);
  t.regex(describeAccounting((await wideFile('wide-unpaired')).accounting), /periods 2, 3 .*Not used.*: "sbp_1"\./);
  const read = (...names) =>
    logOf(`L,Y,${names.join()}\nx,1,${names.map(() => 'a').join()}`, WIDE).then(({ accounting }) => accounting.steps);
  await refuses(t, read('A00', 'A02', 'A98'), /order of the periods "00", "02", "98" .* not clear/);
  await refuses(t, read('A_1119', 'A_1219', 'A_0120'), /not clear/);
  await refuses(t, read('A_0', 'A_1', 'A_6m'), /"A_6m" looks like a period/);
  t.like(await read('A_1', 'A_10', 'A_2', 'A_cost'), { periods: ['1', '2', '10'] });
});
