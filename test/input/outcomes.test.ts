import test from 'ava';

import { logOf, refuses, story, storyOf } from './support.js';

const END = { rewardTiming: 'end' };

function panel(...episodes) {
  const rows = episodes.flatMap((cells, id) => cells.map((rest, step) => `${id},${step},x,a,${rest}`));
  return [`episode,step,state,action,reward${episodes[0][0].includes(',') ? ',out' : ''}`, ...rows].join('\n');
}

for (const [layout, rewards] of Object.entries({
  'on every row': ['1', '1', '1'],
  'after zeros': ['0', '0', '1'],
  'after blanks': ['', '', '1'],
})) {
  test(`an outcome ${layout} survives the loss of its row`, async (t) => {
    const log = panel(rewards);
    t.deepEqual(await storyOf(log, { ...END, where: ['step < 2'] }), ['x a 0 x | x a 1 END']);
    t.deepEqual(await storyOf(log, { ...END, where: ['step == 0'] }), ['x a 1 END']);
    t.deepEqual(await storyOf(log.replace('2,x', '2,'), { ...END, dropMissing: true }), ['x a 0 x | x a 1 END']);
  });
}

test('a filter neither hides drop-out nor brings in the outcome of what followed an ending', async (t) => {
  const where = ['step == 0'];
  t.deepEqual(await storyOf(panel(['0,0', ',1'], ['1,0']), { ...END, where, truncated: 'out' }), [
    'x a 0 ?',
    'x a 1 END',
  ]);
  t.deepEqual(await storyOf(panel(['0,1', '1,1']), { ...END, where, terminal: 'out' }), ['x a 0 END']);
  await refuses(t, logOf(panel(['1', '0']), { ...END, where }), /1 here and 0 on line 3/);
});

test('a blank final outcome is lost to follow-up', async (t) => {
  for (const options of [{}, { truncated: 'out' }, { dropMissing: true }]) {
    const log = await logOf(panel([',0', '5,0'], [',0', ',1']), { ...END, ...options });
    t.deepEqual(story(log), ['x a 0 x | x a 5 END', 'x a 0 x | x a 0 ?']);
    t.deepEqual([[...log.episodes.lost], log.accounting.lost], [[0, 0, 0, 1], 1]);
  }
});

test('a blank is not drop-out where the episode ended, or others are flagged, or the outcome was under watch', async (t) => {
  await refuses(t, logOf(panel([',0', ',1']), { ...END, terminal: 'out' }), /line 3: .*death ruled the outcome out/);
  await refuses(t, logOf(panel([',0', ',0']), { ...END, truncated: 'out' }), /line 3: .*is missing/);
  await refuses(t, logOf(panel(['', '']), END), /missing for every episode/);
  await refuses(t, logOf(panel(['0', '']), END), /line 3: .*death ruled the outcome out/);
});

test('a blank reward on a truncated row is lost, and the other last rows still need a meaning', async (t) => {
  const text = panel(['1,0', ',1'], ['2,0', '3,0']);
  await refuses(t, logOf(text, { truncated: 'out' }), /does not say why/);
  const log = await logOf(text, { truncated: 'out', episodeEnd: 'terminal' });
  t.deepEqual(story(log), ['x a 1 x | x a 0 ?', 'x a 2 x | x a 3 END']);
  t.deepEqual([...log.episodes.lost], [0, 1, 0, 0]);
});

test('single decisions stay single when some are flagged as lost', async (t) => {
  const log = 'state,action,reward\nx,a,1\nx,a,2\nx,a,\nx,a,3';
  await refuses(t, logOf(log), /--truncated 'd\["reward"\] == null'/);
  for (const options of [{}, END]) {
    t.deepEqual(await storyOf(log, { ...options, truncated: 'd["reward"] == null' }), [
      'x a 1 END',
      'x a 2 END',
      'x a 0 ?',
      'x a 3 END',
    ]);
  }
});
