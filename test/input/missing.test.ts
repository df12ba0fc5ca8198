import test from 'ava';

import { logOf, refuses, story, storyOf } from './support.js';

const DROP = { dropMissing: true, episodeEnd: 'terminal' };

function deep(cell) {
  const rows = Array.from({ length: 30_000 }, (_, at) => `x,a,${at === 29_000 ? cell : 1}`);
  return ['state,action,reward', ...rows].join('\n');
}

test('a blank reward deep in the file is an error, or is skipped and counted', async (t) => {
  await refuses(t, logOf(deep('')), /line 29002: the reward .* is missing/);
  const { accounting, episodes } = await logOf(deep(''), DROP);
  t.like(accounting, { rows: 29_999, episodes: 29_999, skipped: 1 });
  t.true(episodes.reward.every((reward) => reward === 1));
});

test('a textual reward deep in the file is an error even when missing ones are dropped', async (t) => {
  await refuses(t, logOf(deep('12 approx'), DROP), /line 29002: column "reward": "12 approx" is not a finite number/);
});

for (const text of ['inf', '0x10', '1e999', '1.2.3', '#DIV/0!', '--1']) {
  test(`${text} is not a reward`, (t) => refuses(t, logOf(`state,action,reward\nx,a,${text}`), /not a finite number/));
}

test('NA is missing unless it is declared a label, and "none" is always a label', async (t) => {
  const log = 'state,action,reward\nNA,none,1';
  await refuses(t, logOf(log), /line 2: the state .* is missing/);
  t.deepEqual(await storyOf(log, { missingValues: [] }), ['NA none 1 END']);
});

test('a numeric code can stand for missing', async (t) => {
  const log = 'state,action,reward\nx,a,-999.0\n-999,a,1\nx,a,2';
  t.deepEqual(await storyOf(log, { ...DROP, missingValues: ['-999'] }), ['x a 2 END']);
  t.deepEqual(await storyOf(log, { ...DROP, missingValues: ['-999'], reward: 'd.reward * 2' }), ['x a 4 END']);
});

const VISITS = `episode,state,action,reward
  1,a,go,1
  1,b,go,
  1,c,go,3
  2,a,go,4
  2,d,rare,`;
const WITHOUT_SPLICES = ['a go 1 ? | @2 c go 3 END', 'a go 4 ?'];

test('a skipped row makes neither a false transition nor a false ending', async (t) => {
  const log = await logOf(VISITS, DROP);
  t.deepEqual(story(log), WITHOUT_SPLICES);
  t.like(log.labels, { states: ['a', 'c'], actions: ['go'] });
});

test('a filtered row makes neither a false transition nor a false ending', async (t) => {
  t.deepEqual(
    await storyOf(VISITS, { episodeEnd: 'terminal', where: ['d.reward != null'], gaps: 'censor' }),
    WITHOUT_SPLICES,
  );
});

test('a dropped row still ends its episode in a log with no ids', async (t) => {
  const log = 'state,action,reward,terminal\na,go,1,0\nb,go,,1\nc,go,3,1';
  t.deepEqual(await storyOf(log, { dropMissing: true }), ['a go 1 ?', 'c go 3 END']);
  t.deepEqual(await storyOf(log, { where: ['d.state != "b"'] }), ['a go 1 ?', 'c go 3 END']);
});

test('an episode whose first row is skipped does not get a false start', async (t) => {
  const log = await logOf('episode,state,action,reward\n1,a,go,\n1,b,go,2\n2,a,go,3\n2,b,go,4', DROP);
  t.deepEqual(story(log), ['a go 3 b | b go 4 END']);
  t.like(log.accounting, { skipped: 1, withoutStart: 1 });
});

test('a filter may choose where episodes start', async (t) => {
  const log = 'episode,age,state,action,reward\n1,15,a,go,\n1,16,b,go,2\n1,17,c,go,3';
  t.deepEqual(await storyOf(log, { step: 'age', where: ['age >= 16'], episodeEnd: 'terminal' }), [
    'b go 2 c | c go 3 END',
  ]);
});

test('filtered rows may repeat a step or hold anything', async (t) => {
  const log = `kind,episode,step,state,action,reward
    visit,1,0,a,go,5
    lab,1,0,,,high
    visit,1,1,b,go,5
    lab,1,1,,,low
    total,,all,,,many`;
  const where = ['kind == "visit"'];
  t.deepEqual(await storyOf(log, { where, episodeEnd: 'terminal' }), ['a go 5 b | b go 5 END']);
  t.deepEqual(await storyOf(log, { where, rewardTiming: 'end' }), ['a go 0 b | b go 5 END']);
});

test('a filter that meets a blank does not decide silently', async (t) => {
  const log = 'state,action,reward,age\nx,a,1,\nx,a,2,30';
  await refuses(t, logOf(log, { where: ['d.age < 40'] }), /line 2: the filter/);
  t.deepEqual(await storyOf(log, { where: ['d.age < 40'], dropMissing: true }), ['x a 2 END']);
});

test('dropping every row, or every ending, is refused', async (t) => {
  await refuses(
    t,
    logOf('state,action,reward\nx,a,1', { where: ['d.reward > 1'] }),
    /no rows are left: --where excludes 1/,
  );
  const closing = 'state,action,reward,terminal\nx,a,1,0\nend,,,1\nx,a,2,0\nend,,,1';
  await refuses(t, logOf(closing, { dropMissing: true }), /no episode that ends.*--terminal-states/);
  t.deepEqual(await storyOf(closing, { terminalStates: ['end'] }), ['x a 1 END', 'x a 2 END']);
});

test('a row with no episode cannot be placed, so it is never skipped', async (t) => {
  await refuses(t, logOf('episode,state,action,reward\n1,a,go,1\n,b,go,2', DROP), /line 3: the episode .* is missing/);
});
