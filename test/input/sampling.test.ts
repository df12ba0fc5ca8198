import test from 'ava';

import { logFromRows } from '../../src/input/log.js';
import { logOf, refuses, story } from './support.js';

const ENDED = { episodeEnd: 'terminal' };

for (const [column, option] of [
  ['weight', 'weight'],
  ['Sample Weight', 'weight'],
  ['pscore', 'propensity'],
  ['propensity_score', 'propensity'],
  ['action_prob', 'propensity'],
]) {
  test(`a column "${column}" is used or switched off`, async (t) => {
    const log = `state,action,reward,${column}\nx,a,1,0.5`;
    await refuses(t, logOf(log), new RegExp(`meant for --${option}`));
    t.truthy((await logOf(log, { [option]: column })).episodes[option]);
    t.falsy((await logOf(log, { [option]: '' })).episodes[option]);
    t.falsy((await logOf(log, { covariates: column })).episodes[option]);
  });
}

test('impossible weights and propensities are refused by line', async (t) => {
  const log = (value) => `episode,state,action,reward,v\n1,x,a,1,1\n1,x,a,2,${value}`;
  for (const value of ['-1', '', 'heavy'])
    await refuses(t, logOf(log(value), { ...ENDED, weight: 'v' }), /line 3: column "v"/);
  for (const value of ['0', '1.01', '', '-0.5']) {
    await refuses(t, logOf(log(value), { ...ENDED, propensity: 'v' }), /line 3: column "v": .*above 0 and at most 1/);
  }
  await refuses(t, logOf(log('2'), { ...ENDED, weight: 'v' }), /line 3: .*one weight here and another on line 2/);
  await refuses(t, logOf(log('0'), { ...ENDED, weight: 'v' }), /line 3: .*one weight here/);
});

test('an episode of weight 0 is left out and counted', async (t) => {
  const text = 'state,action,reward,w,site\nx,a,1,0,A\ny,a,2,1,B\ny,a,3,3,C';
  const log = await logOf(text, { weight: 'w', cluster: 'site' });
  t.deepEqual(story(log), ['y a 2 END', 'y a 3 END']);
  t.deepEqual(
    [[...log.episodes.weight], [...log.episodes.cluster], log.accounting.weightless],
    [[0.5, 1.5], [0, 1], 1],
  );
  await refuses(t, logOf(text, { weight: 'w * 0' }), /no rows are left: --weight is 0/);
});

test('the chance of treatment is not taken for the chance of the action taken', async (t) => {
  const rows = Array.from({ length: 1000 }, (_, at) => {
    const p = at < 500 ? 0.2 : 0.4;
    return { state: 0, a: Number(at % 5 < 5 * p), reward: 0, p };
  });
  await refuses(t, logFromRows(rows, { action: 'a', propensity: 'p' }), /probability of the action "1" on every row/);
  const { episodes } = await logFromRows(rows, { action: 'a', propensity: 'a == "1" ? p : 1 - p' });
  t.deepEqual([...episodes.propensity.subarray(0, 2)], [0.2, 0.8]);
});
