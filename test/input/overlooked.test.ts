// Columns and filters that would change the answer without any error.
import { join } from 'node:path';
import test from 'ava';

import { evaluate } from '../../src/index.js';
import { logFromRows } from '../../src/input/log.js';
import { ROOT } from '../support/commands.js';
import { logOf, refuses, storyOf } from './support.js';

async function gain(name, options) {
  const log = join(ROOT, 'test/fixtures/questions', `${name}.csv.gz`);
  const question = { policy: 'always 1', baseline: 'always 0', gamma: 1 };
  return (await evaluate({ log, ...question, ...options }, { workers: 1, brief: true })).bounds[0].gain;
}

const rowsWith = (more) => Array.from({ length: 300 }, (_, at) => ({ action: at % 2, reward: at, ...more(at) }));

test('stacked imputations are refused, and either remedy counts each subject once', async (t) => {
  const options = { state: 'grade', action: 'treat', reward: 'y' };
  await refuses(t, gain('imputations', options), /10 imputed copies.*--cluster "\.id".*--where 'd\["\.imp"\] == 1'/);
  await refuses(t, gain('imputations', { ...options, episode: '.imp,.id' }), /imputed copies/);
  for (const remedy of [{ cluster: '.id' }, { where: ['d[".imp"] == 1'] }]) {
    // 400 subjects give ±0.10, and 4,000 would give ±0.03.
    const { ciLower, ciUpper } = await gain('imputations', { ...options, ...remedy });
    t.true(Math.abs((ciUpper - ciLower) / 2 - 0.1) < 0.02, `${ciLower} to ${ciUpper}`);
  }
});

test('a count of impressions, or a flag for imputed values, is not a stack of copies', async (t) => {
  const read = (more) => logFromRows(rowsWith(more), { state: '' });
  await t.notThrowsAsync(read((at) => ({ imp: at % 7 })));
  await t.notThrowsAsync(read((at) => ({ imputation: at < 20 })));
  await refuses(
    t,
    read((at) => ({ _Imputation_: at % 7 })),
    /7 imputed copies/,
  );
});

test('an unused column of log-propensities is refused, and the remedy uses it', async (t) => {
  await refuses(t, gain('log-propensity', { state: '' }), /--propensity 'exp\(d\.action_logp\)'/);
  const { ciLower, ciUpper } = await gain('log-propensity', { state: '', propensity: 'exp(d.action_logp)' });
  t.true(ciLower < 0.5 && ciUpper > 0.5 && ciUpper < 1, `${ciLower} to ${ciUpper}`);
});

test('a column named weight is first offered as a covariate if it looks like kilograms', async (t) => {
  const people = rowsWith((at) => ({ weight: 50 + (at % 45) }));
  await refuses(t, logFromRows(people, { state: '' }), /body weight\. Add it to --covariates/);
  await refuses(t, logFromRows(people.slice(0, 5), { state: '' }), /body weight/);
  t.like((await logFromRows(people, { covariates: '*,weight' })).covariateReadings, [{ name: 'weight' }]);
  const survey = rowsWith((at) => ({ weight: 1 + at }));
  await refuses(t, logFromRows(survey, { state: '' }), /meant for --weight\. Give --weight "weight"/);
});

test('a filter may trim an episode, but cuts it up only when that is meant', async (t) => {
  const log = 'episode,step,state,action,reward\n1,0,a,go,1\n1,1,b,go,2\n1,2,c,go,3';
  const without = (state) => ({ episodeEnd: 'terminal', where: [`state != "${state}"`] });
  await refuses(t, logOf(log, without('b')), /line 3: --where removes this row .* line 2 and line 4.*--gaps censor/);
  t.deepEqual(await storyOf(log, { ...without('b'), gaps: 'censor' }), ['a go 1 ? | @2 c go 3 END']);
  t.deepEqual(await storyOf(log, without('a')), ['b go 2 c | c go 3 END']);
  t.deepEqual(await storyOf(`${log}\n1,1,note,go,0`, without('note')), ['a go 1 b | b go 2 c | c go 3 END']);
});

test('a row of totals is refused when its label is in a covariate', async (t) => {
  await refuses(t, logOf('city,action,reward\nNice,0,1\nLyon,1,2\nTotal,1,3', { covariates: '*' }), /line 4: .*totals/);
});
