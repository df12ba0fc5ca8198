import test from 'ava';

import { describeAccounting } from '../../src/input/episodes/accounting.js';
import { logFromRows } from '../../src/input/log.js';
import { logOf, refuses, story, storyOf } from './support.js';

const PANEL = 'episode,step,state,action,reward';

test('one-row and variable-length episodes keep their lengths', async (t) => {
  const log = `${PANEL},terminal
    a,0,x,go,1,1
    b,0,x,go,2,0
    b,1,y,stay,3,0
    b,2,x,go,4,1
    c,0,y,go,5,0
    c,1,y,go,6,0`;
  t.deepEqual(await storyOf(log), ['x go 1 END', 'x go 2 y | y stay 3 x | x go 4 END', 'y go 5 y | y go 6 ?']);
});

test('actions need not be numbered without holes', async (t) => {
  const { labels, episodes } = await logOf('state,action,reward\nx,3,1\nx,0,2\nx,2,3');
  t.deepEqual(labels.actions, ['0', '2', '3']);
  t.deepEqual([...episodes.action], [2, 0, 1]);
});

test('terminal wins over truncated, and truncation keeps a known next state', async (t) => {
  const log = `episode,state,action,reward,next_state,terminal,truncated
    1,x,a,1,y,1,1
    2,x,a,2,y,0,1
    3,x,a,3,,0,1`;
  t.deepEqual(await storyOf(log), ['x a 1 END', 'x a 2 y', 'x a 3 ?']);
});

test('with no episode column, flags end the episodes', async (t) => {
  const log = `state,action,reward,terminal,truncated
    x,a,1,0,0
    y,a,2,1,0
    x,a,3,0,1
    y,a,4,0,0
    z,a,5,0,0`;
  t.deepEqual(await storyOf(log), ['x a 1 y | y a 2 END', 'x a 3 ?', 'y a 4 z | z a 5 ?']);
});

test('with no episode column, flags or next state, each row is an episode', async (t) => {
  t.deepEqual(await storyOf('state,action,reward\nx,a,1\ny,b,2'), ['x a 1 END', 'y b 2 END']);
});

test('with next states alone, a break in the chain starts an episode', async (t) => {
  const log = 'state,action,reward,next_state\nx,a,1,y\ny,a,2,z\nx,a,3,x';
  t.deepEqual(await storyOf(log), ['x a 1 y | y a 2 z', 'x a 3 x']);
});

test('a panel whose ids were not named is not read as one-row episodes', async (t) => {
  await refuses(t, logOf('who,step,state,action,reward\n1,0,x,a,1\n2,0,x,a,1\n1,1,y,a,2'), /line 3: .*--episode/);
  await refuses(t, logOf('step,state,action,reward,terminal\n0,x,a,1,0\n1,x,a,1,0\n0,x,a,1,1'), /line 4: .*goes back/);
  await refuses(t, logOf('eps_id,state,action,reward\n1,x,a,1'), /"eps_id" looks as if it is meant for --episode/);
});

test('a column that looks like a flag is used or dismissed, never overlooked', async (t) => {
  const log = 'episode,state,action,reward,next_state,done\n1,x,a,1,y,1';
  await refuses(t, logOf(log), /"done" looks as if it is meant for --terminal/);
  t.deepEqual(await storyOf(log, { terminal: 'done' }), ['x a 1 END']);
  t.deepEqual(await storyOf(log, { terminal: '' }), ['x a 1 y']);
});

test('a terminal column beside done may mean a time-out, so it is not assumed to be the ending', async (t) => {
  const log = 'state,action,reward,done,terminal\nx,a,1,1,0\ny,a,2,1,1';
  await refuses(t, logOf(log), /"done" .*--terminal terminal to ignore/);
  t.deepEqual(await storyOf(log, { terminal: 'd.done && !d.terminal', truncated: 'terminal' }), [
    'x a 1 END',
    'y a 2 ?',
  ]);
});

test('ids beyond 2^53 and ids with leading zeros stay distinct, while 3.0 is 3', async (t) => {
  const log = `episode,state,action,reward
    9007199254740992,007,1,1
    9007199254740993,7,1.0,2
    007,3.0,1,3
    7,3,1,4
    7.0,123456789012345678,1,5`;
  t.deepEqual(await storyOf(log, { episodeEnd: 'terminal' }), [
    '007 1 1 END',
    '7 1 2 END',
    '3 1 3 END',
    '3 1 4 123456789012345678 | 123456789012345678 1 5 END',
  ]);
});

test('ids that a spreadsheet has rounded are refused', async (t) => {
  await refuses(t, logOf('episode,state,action,reward\n1.23457E+17,x,a,1'), /line 2: .*lost digits/);
});

test('many text ids are told apart and found again', async (t) => {
  const count = 20_000;
  const rows = [0, 1].flatMap((step) =>
    Array.from({ length: count }, (_, id) => `id-${id},${step},x,a,${2 * id + step}`),
  );
  const { episodes } = await logOf([PANEL, ...rows].join('\n'), { episodeEnd: 'terminal' });
  t.is(episodes.episodeStart.length, count + 1);
  t.true(episodes.reward.every((reward, row) => reward === row));
});

test('an episode may be identified by several columns', async (t) => {
  const log = 'site,id,state,action,reward\nA,1,x,a,1\nB,1,y,a,2\nA,1,z,a,3';
  t.deepEqual(await storyOf(log, { episode: 'site,id', episodeEnd: 'terminal' }), ['x a 1 z | z a 3 END', 'y a 2 END']);
});

test('interleaved episodes are gathered, and ordered by step as a number', async (t) => {
  const log = `${PANEL}
    a,10,z,go,3
    b,2,y,go,5
    a,8,x,go,1
    b,1,x,go,4
    a,9,y,go,2`;
  t.deepEqual(await storyOf(log, { episodeEnd: 'terminal' }), [
    'x go 1 y | y go 2 z | z go 3 END',
    'x go 4 y | y go 5 END',
  ]);
});

test('a repeated step names both lines', async (t) => {
  const log = `${PANEL}\na,0,x,go,1\nb,0,x,go,1\n\na,0,y,go,2`;
  await refuses(t, logOf(log), /log\.csv, line 5: this row has the same episode and step as line 2/);
});

test('an unflagged ending must be declared', async (t) => {
  const log = `${PANEL}\na,0,x,go,1\na,1,y,go,2`;
  await refuses(t, logOf(log), /line 3: .*--episode-end terminal.*--episode-end censored/);
  t.deepEqual(await storyOf(log, { episodeEnd: 'terminal' }), ['x go 1 y | y go 2 END']);
  t.deepEqual(await storyOf(log, { episodeEnd: 'censored' }), ['x go 1 y | y go 2 ?']);
});

test('an episode cannot go on after it has ended', async (t) => {
  await refuses(t, logOf(`${PANEL},terminal\na,0,x,go,1,1\na,1,y,go,2,1`), /line 3: .*ended on line 2/);
  await refuses(t, logOf(`${PANEL},truncated\na,0,x,go,1,1\na,1,y,go,2,0`), /line 3: .*truncated on line 2/);
});

test('arriving in a terminal state ends the episode, and rows in it are not decisions', async (t) => {
  const text = `${PANEL}
    a,0,ill,go,1
    a,1,dead,,
    a,2,dead,go,0
    b,0,ill,go,2
    b,1,ill,go,3`;
  const log = await logOf(text, { terminalStates: ['Dead'] });
  t.deepEqual(story(log), ['ill go 1 END', 'ill go 2 ill | ill go 3 ?']);
  t.deepEqual(log.labels.states, ['ill']);
  t.is(log.accounting.inTerminalState, 2);
  await refuses(t, logOf(text, { terminalStates: ['daed'] }), /Did you mean "dead"/);
  t.deepEqual(await storyOf('state,action,reward,next_state\nx,a,1,end\nx,a,2,x', { terminalStates: ['end'] }), [
    'x a 1 END',
    'x a 2 x',
  ]);
});

test('a reward on the row of a terminal state is never lost', async (t) => {
  const log = `${PANEL}\na,0,ill,go,0\na,1,ill,go,0\na,2,home,,5`;
  await refuses(t, logOf(log, { terminalStates: ['home'] }), /line 4: .*reward of 5/);
  t.deepEqual(await storyOf(log, { terminalStates: ['home'], rewardTiming: 'end' }), ['ill go 0 ill | ill go 5 END']);
});

test('an outcome repeated on every row must be timed', async (t) => {
  const log = `${PANEL}\na,0,x,go,1\na,1,y,go,1\nb,0,x,go,0\nb,1,x,go,0`;
  await refuses(t, logOf(log, { episodeEnd: 'terminal' }), /line 3: .*--reward-timing end/);
  t.deepEqual(await storyOf(log, { rewardTiming: 'end' }), ['x go 0 y | y go 1 END', 'x go 0 x | x go 0 END']);
  t.deepEqual(await storyOf(log, { rewardTiming: 'step', episodeEnd: 'terminal' }), [
    'x go 1 y | y go 1 END',
    'x go 0 x | x go 0 END',
  ]);
});

test('a cost that is the same in all episodes is not taken for an outcome', async (t) => {
  const log = `${PANEL}\na,0,x,go,-1\na,1,y,go,-1\nb,0,x,go,-1`;
  t.deepEqual(await storyOf(log, { episodeEnd: 'terminal' }), ['x go -1 y | y go -1 END', 'x go -1 END']);
});

test('an outcome paid at the end may be blank before it, but may not vary', async (t) => {
  t.deepEqual(await storyOf(`${PANEL}\na,0,x,go,\na,1,y,go,7`, { rewardTiming: 'end' }), ['x go 0 y | y go 7 END']);
  await refuses(
    t,
    logOf(`${PANEL}\na,0,x,go,2\na,1,y,go,7`, { rewardTiming: 'end' }),
    /line 2: .*2 here and 7 on line 3/,
  );
  await refuses(
    t,
    logOf(`${PANEL}\na,0,x,go,2\na,1,y,go,`, { rewardTiming: 'end' }),
    /line 3: the reward .* is missing/,
  );
});

test('labels that name properties of objects are ordinary labels', async (t) => {
  const log = 'episode,__proto__,action,reward\n__proto__,__proto__,constructor,1\nconstructor,toString,__proto__,2';
  t.deepEqual(await storyOf(log, { state: '__proto__' }), ['__proto__ constructor 1 END', 'toString __proto__ 2 END']);
});

test('labels that differ only by case are ambiguous', async (t) => {
  await refuses(t, logOf('state,action,reward\nx,Treat,1\nx,treat,1'), /line 3: .*"treat" here and "Treat" on line 2/);
});

test('an accent is the same label however it is encoded', async (t) => {
  t.deepEqual((await logOf('state,action,reward\ncaf\u00e9,a,1\ncafe\u0301,a,1')).labels.states, ['café']);
});

test('a missing column gets a guess at the intended one', async (t) => {
  await refuses(t, logOf('state,action,rewards\nx,a,1'), /no column "reward"\. Did you mean "rewards"\?.*--reward/);
  await refuses(t, logOf('state,action,reward,reward\nx,a,1,2'), /columns 3 and 4 are both named "reward"/);
});

test('the accounting says how the log was understood', async (t) => {
  const text = `${PANEL},terminal,site
    a,0,x,go,1,0,A
    a,1,y,go,,0,A
    a,2,x,stay,2,1,A
    b,0,x,go,3,0,A
    c,0,x,go,4,1,B`;
  const { accounting } = await logOf(text, { dropMissing: true, where: ['d.site == "A"'] });
  t.is(
    describeAccounting(accounting),
    'Read 3 rows in 2 episodes, with 1 state and 2 actions: 1 ended and 1 cut off; 2 rows censored (1 at a gap). ' +
      'Not used: 1 row skipped for a missing value, 1 row filtered out. ' +
      'Steps count up by 1 in "step", and a longer jump is a skipped visit.',
  );
});

test('rows in memory are read as a file is', async (t) => {
  const rows = [
    { id: 9007199254740993n, at: new Date('2024-02-01'), state: 2, action: 'b', reward: 1.125, terminal: true },
    { id: 9007199254740993n, at: new Date('2024-01-01'), state: 1, action: 'a', reward: -1 },
    { id: 9007199254740992n, at: new Date('2024-01-01'), state: 1, action: 'a', reward: 0, terminal: null },
  ];
  const options = { episode: 'id', step: 'at' };
  const log = await logFromRows(rows, options);
  t.deepEqual(story(log), ['1 a -1 2 | 2 b 1.125 END', '1 a 0 ?']);
  t.not(log.sha256, (await logFromRows(rows.with(2, { ...rows[2], reward: 1 }), options)).sha256);
  await refuses(t, logFromRows([{ state: 1, action: 1, reward: NaN }]), /the rows, row 1: the reward/);
});

test('codes that are equal only as numbers are never merged', async (t) => {
  const log = (...states) => ['state,action,reward', ...states.map((state) => `${state},a,1`)].join('\n');
  await refuses(t, logOf(log('250', '250.0', '250.00')), /line 4: .*"250.00" here and "250" on line 2/);
  await refuses(t, logFromRows(['250', '250.0'].map((state) => ({ state, action: 0, reward: 0 }))), /equal as numbers/);
  t.deepEqual(await storyOf('state,action,reward,next_state\n3,"a",1,3.0'), ['3 a 1 3']);
  t.is((await logOf(log('250.10', '250.1'), { state: 'x="#" + d.state' })).episodes.stateCount, 2);
  await refuses(t, logOf(log('250.10', '250.1')), /line 3: .*equal as numbers/);
  t.deepEqual((await logOf(log('250.10', '250.1'), { state: 'x=+d.state' })).labels.states, ['250.1']);
  t.is((await logOf('episode,state,action,reward\n1.1,x,a,1\n1.10,x,a,2')).accounting.episodes, 2);
});

test('a closing row of totals is not an episode', async (t) => {
  const log = (first, last) => `name,state,action,reward\n${first},0,1,2\nBo,1,1,3\n${last},1,2,5`;
  await refuses(t, logOf(log('Al', 'Total')), /line 4: .*row of totals/);
  await refuses(t, logOf(log('Al', 'Total'), { episode: 'name' }), /line 4: .*row of totals/);
  t.is((await logOf(log('total', 'total'))).accounting.rows, 3);
  t.is((await logOf(log('Al', 'Total'), { state: 'name' })).accounting.rows, 3);
});
