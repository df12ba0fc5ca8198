import test from 'ava';

import { logFromRows } from '../../src/input/log.js';
import { logOf, refuses, story, storyOf } from './support.js';

const ENDED = { episodeEnd: 'terminal' };

function measurements(values) {
  return values.map((x) => ({ x, action: 'a', reward: 0, state: 's' }));
}

test('columns are mapped by name in any letter case', async (t) => {
  const log = 'ID,Visit,Stage,Drug,Gain,After,Died,Left\n1,1,y,a,2,z,no,yes\n1,0,x,b,1,y,no,no';
  const options = { episode: 'id', step: 'visit', state: 'stage', action: 'DRUG', reward: 'gain' };
  t.deepEqual(await storyOf(log, { ...options, nextState: 'after', terminal: 'died', truncated: 'left' }), [
    'x b 1 y | y a 2 z',
  ]);
});

test('states and actions of several columns never run together', async (t) => {
  const { labels } = await logOf('p,q,u,v,reward\n1,23,a,b,0\n12,3,a,c,0\n"x, q=y",z,a,b,0\nx,"y, q=z",a,b,0', {
    state: 'p,q',
    action: ['u', 'v'],
  });
  t.deepEqual(labels.states, ['p=1, q=23', 'p=12, q=3', 'p=x, q="y, q=z"', 'p="x, q=y", q=z']);
  t.deepEqual(labels.actions, ['u=a, v=b', 'u=a, v=c']);
});

test('a bin includes its lower cut', async (t) => {
  const log = await logFromRows(measurements([65, 39.9, 40, 64.9]), { state: 'x', bins: ['x=40,65'] });
  t.deepEqual(log.labels.states, ['<40', '[40,65)', '>=65']);
  t.deepEqual([...log.episodes.state], [2, 0, 1, 1]);
});

test('quantile bins are equal groups of the rows in use', async (t) => {
  const rows = measurements([8, 1, 2, 7, 3, 6, 4, 5, 100, 200]);
  const log = await logFromRows(rows, { state: 'x', bins: ['X=q4'], where: ['x < 100'] });
  t.deepEqual(log.labels.states, ['<3', '[3,5)', '[5,7)', '>=7']);
  t.deepEqual([...log.episodes.state], [3, 0, 0, 3, 1, 2, 1, 2]);
});

test('quantile bins separate a column that is mostly zero', async (t) => {
  const log = await logFromRows(measurements([0, 0, 0, 0, 0, 0, 0, 9]), { state: 'x', bins: ['x=q2'] });
  t.deepEqual(log.labels.states, ['<9', '>=9']);
});

test('bins that are malformed or for no column are refused', async (t) => {
  for (const bins of ['x=5,3', 'x=q1', 'x=', '5,6', 'x=25,000']) {
    await refuses(t, logFromRows(measurements([1]), { state: 'x', bins: [bins] }), /--bins .* is not understood/);
  }
  await refuses(t, logFromRows(measurements([1]), { bins: ['x=1'] }), /--bins names "x", which is not in --state/);
});

test('the next state is shaped as the state is', async (t) => {
  const log = 'state,action,reward,next_state\n5,a,0,25\n25,a,1,47';
  t.deepEqual(await storyOf(log, { state: 'floor(d.state / 10)' }), ['0 a 0 2 | 2 a 1 4']);
  t.deepEqual(await storyOf(log, { bins: ['state=30'] }), ['<30 a 0 <30 | <30 a 1 >=30']);
  await refuses(
    t,
    logOf(log, { state: 'floor(d.state / 10)', nextState: 'next_state' }),
    /Give it the same expression/,
  );
});

test('next_state is not taken for the next value of another column', async (t) => {
  const log = 'episode,state,ward,action,reward,next_state,terminal\n1,5,A,a,0,6,0\n1,6,B,a,1,7,1';
  t.deepEqual(await storyOf(log, { state: 'ward' }), ['A a 0 B | B a 1 END']);
});

test('for tables, a continuous column as the state gets a suggestion of bins', async (t) => {
  const fractions = measurements(Array.from({ length: 50 }, (_, at) => at + 0.37));
  await refuses(t, logFromRows(fractions, { state: 'x', fit: 'tables' }), /column "x" looks continuous.*--bins 'x=q5'/);
  const mileages = measurements(Array.from({ length: 200 }, (_, at) => at * 1013));
  await refuses(t, logFromRows(mileages, { state: 'x', fit: 'tables' }), /looks continuous/);
  t.is((await logFromRows(mileages, { state: 'x', bins: ['x=none'] })).episodes.stateCount, 200);
  t.is((await logFromRows(measurements([...mileages.keys()]), { state: 'x' })).episodes.stateCount, 200);
});

test('more actions than the limit are refused at the row that passes it', async (t) => {
  const rows = Array.from({ length: 10_001 }, (_, action) => ({ state: 0, action, reward: 0 }));
  await refuses(t, logFromRows(rows), /row 10001: column "action": more distinct values than the limit of 10,000/);
});

test('the previous action joins the state, within episodes and not across gaps', async (t) => {
  const log = 'episode,step,state,action,reward\n1,0,x,a,0\n2,0,x,b,4\n1,1,x,b,1\n1,2,x,a,2\n1,4,x,a,3';
  const { labels, episodes } = await logOf(log, { ...ENDED, previousAction: true });
  t.deepEqual(
    Array.from(episodes.state, (state) => labels.states[state]),
    ['(none)', 'a', 'b', '(unknown)', '(none)'].map((previous) => `state=x, previous_action=${previous}`),
  );
});

test('a lag reaches into a filtered row, is binned, and carries into a given next state', async (t) => {
  const log = 'episode,state,action,reward,next_state,bp\n1,x,a,0,x,150\n1,y,a,1,z,110';
  t.deepEqual(await storyOf(log, { lag: ['bp'], bins: ['bp=140'], where: ['state == "y"'] }), [
    'state=y, previous_bp=>=140 a 1 state=z, previous_bp=<140',
  ]);
});

test('each episode gets its cluster, and may have only one', async (t) => {
  const log = 'episode,state,action,reward,site\n1,x,a,0,gone\n2,x,a,1,B\n3,x,a,2,A\n2,x,a,3,B\n4,x,a,4,B';
  const { episodes } = await logOf(log, { ...ENDED, cluster: 'site', where: ['episode > 1'] });
  t.deepEqual([...episodes.cluster], [0, 1, 0]);
  await refuses(t, logOf(`${log}\n3,x,a,5,B`, { ...ENDED, cluster: 'site' }), /line 7: .*another on line 4/);
});

test('a benchmark follows its rows through sorting and dropping', async (t) => {
  const text = `episode,step,state,action,reward,sex
    1,1,x,a,1,m
    2,0,x,a,2,
    1,0,x,a,0,f
    3,0,x,a,,other
    2,1,x,a,3,f`;
  const log = await logOf(text, { ...ENDED, dropMissing: true, benchmark: ['sex'] });
  t.deepEqual(story(log), ['x a 0 x | x a 1 END', 'x a 2 x | x a 3 END']);
  t.deepEqual(log.benchmarkColumns, [{ name: 'sex', levelCount: 2, level: Int32Array.of(0, 1, -1, 0) }]);
});

test('a continuous benchmark is put in quartiles unless bins are given', async (t) => {
  const rows = measurements(Array.from({ length: 12 }, (_, at) => at * 1.5));
  const levels = async (options) => [
    ...(await logFromRows(rows, { benchmark: ['x'], ...options })).benchmarkColumns[0].level,
  ];
  t.deepEqual(await levels({}), [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]);
  t.deepEqual(await levels({ bins: ['x=3'] }), [0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]);
  await refuses(
    t,
    logFromRows([...rows, ...measurements(['high'])], { benchmark: ['x'] }),
    /row 13: .*"high" among numbers/,
  );
});
