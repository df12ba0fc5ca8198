import test from 'ava';

import { logFromRows } from '../../src/input/log.js';
import { subset } from '../../src/model/subset.js';
import { logOf, refuses, story } from './support.js';

const ENDED = { episodeEnd: 'terminal' };

/** Each covariate as `name origin: values`, with a category's label for its index. */
function shown({ covariates }) {
  return covariates.map(({ name, origin, values, levels }) => {
    const texts = Array.from(values, (value) => (Number.isNaN(value) ? '_' : (levels?.[value] ?? value)));
    return `${name} ${origin}: ${texts.join(' ')}`;
  });
}

function rowsOf(values, more?) {
  return values.map((x, at) => ({ x, action: at % 2, reward: at, ...more?.(at) }));
}

const VISITS = `episode,step,action,reward,age,sex,seen,w,p
  b,1,1,3,61.5,m,1970-01-04,6,0.4
  a,0,0,0,40,f,,2,0.1
  gone,0,0,9,1,x,1970-01-09,9,0.9
  b,0,1,2,,m,1970-01-03,6,0.3
  a,1,0,1,41,NA,1970-01-02,2,0.2`;
const OPTIONS = {
  ...ENDED,
  where: ['reward < 9'],
  covariates: 'age,sex,seen,old=age > 50',
  weight: 'w',
  propensity: 'p',
};

test('numbers, categories, dates and blanks follow their rows through sorting and filtering', async (t) => {
  const log = await logOf(VISITS, OPTIONS);
  t.deepEqual(story(log), ['all 1 2 all | all 1 3 END', 'all 0 0 all | all 0 1 END']);
  t.deepEqual(shown(log.episodes), [
    'age covariate: _ 61.5 40 41',
    'sex covariate: m m f _',
    'seen covariate: 2 3 _ 1',
    'old covariate: _ 1 0 0',
  ]);
  t.deepEqual(log.episodes.stateParts, []);
  t.deepEqual([...log.episodes.weight], [1.5, 0.5]);
  t.deepEqual([...log.episodes.propensity], [0.3, 0.4, 0.1, 0.2]);
});

test('a subset keeps all that was recorded of its episodes', async (t) => {
  const { episodes } = await logOf(VISITS, OPTIONS);
  const part = subset({ ...episodes, lost: Uint8Array.of(0, 0, 0, 1) }, Int32Array.of(1));
  t.deepEqual(shown(part).slice(0, 2), ['age covariate: 40 41', 'sex covariate: f _']);
  t.deepEqual([[...part.weight], [...part.propensity], [...part.lost]], [[0.5], [0.1, 0.2], [0, 1]]);
});

test('an episode is known by its id, or else by its line', async (t) => {
  const { episodeLabel } = await logOf(VISITS, { ...OPTIONS, where: ['episode != "a"'] });
  t.deepEqual([0, 1].map(episodeLabel), ['b', 'gone']);
  const ids = Array.from({ length: 3000 }, (_, at) => (at % 3 ? `p-${at}` : String(at)));
  const many = await logFromRows(rowsOf(ids), { episode: 'x', state: '' });
  t.deepEqual([...ids.keys()].map(many.episodeLabel), ids);
  t.is((await logOf(VISITS, { ...OPTIONS, episode: '', step: '' })).episodeLabel(2), 'line 5');
});

test('codes are categories when some are not numbers, or on request', async (t) => {
  const levels = async (values, options) =>
    (await logFromRows(rowsOf(values), { covariates: 'x', ...options })).episodes.covariates[0].levels;
  t.deepEqual(await levels(['V10', 250, '007', 3]), ['3', '250', '007', 'V10']);
  t.deepEqual(await levels([10, 2, 2], { bins: ['x=none'] }), ['2', '10']);
  t.is(await levels([10, 2, 2]), undefined);
});

test('a word among measurements or dates is refused, and so is a date that reads two ways', async (t) => {
  const read = (values, options) => logFromRows(rowsOf(values), { covariates: 'x', ...options });
  const days = Array.from({ length: 12 }, (_, at) => at + 10);
  await refuses(t, read([...days, 'unknown']), /row 13: .*"unknown" among numbers/);
  await refuses(t, read([...days.map((day) => `2024-01-${day}`), 'soon']), /row 13: .*"soon" among dates/);
  await refuses(t, read(['02/01/1970']), /--date-order/);
  t.deepEqual(shown((await read(['02/01/1970'], { dateOrder: 'mdy' })).episodes), ['x covariate: 31']);
  t.deepEqual(shown((await read(['02/01/1970', '13/01/1970'])).episodes), ['x covariate: 1 12']);
});

test('the action, the reward, an id and an empty column are not covariates', async (t) => {
  for (const { message, ...options } of [
    { covariates: 'action', message: /gives away the action/ },
    { covariates: 'd.action * d.age', message: /gives away the action/ },
    { covariates: 'reward', reward: '-d.reward', message: /gives away the reward/ },
    { covariates: 'episode', message: /the episode's id/ },
    { covariates: 'age', bins: ['age=q2'], message: /covariates need no bins/ },
  ]) {
    await refuses(t, logOf(VISITS, { ...ENDED, ...options }), message);
  }
  const numbers = [...Array(30).keys()];
  const people = rowsOf(numbers, (at) => ({ patient_id: at, name: `n${at}`, none: null }));
  await refuses(t, logFromRows(people, { covariates: 'patient_id' }), /looks like an id/);
  await refuses(t, logFromRows(people, { covariates: 'name' }), /looks like an id/);
  await refuses(t, logFromRows(people, { covariates: 'none' }), /has no values/);
  await t.notThrowsAsync(logFromRows(people, { covariates: 'x', reward: 'reward - x' }));
});

for (const count of [50, 3000]) {
  test(`${count} measurements in the state become a covariate, with their exact values`, async (t) => {
    const values = Array.from({ length: count }, (_, at) => (at === 7 ? NaN : at / 7 + 0.01));
    const rows = rowsOf(values, (at) => ({ g: at % 3 ? 'b' : 'a' }));
    const { episodes, labels } = await logFromRows(rows, { state: 'x,g' });
    t.deepEqual(labels.states, ['a', 'b']);
    t.deepEqual(episodes.covariates, [{ name: 'x', origin: 'continuous', values: Float64Array.from(values) }]);
    await refuses(t, logFromRows(rows, { state: 'g', action: 'x' }), /looks continuous/);
    await refuses(t, logFromRows(rows.with(3, { ...rows[3], x: 'high' }), { state: 'x' }), /row 4: .*"high" among/);
  });
}

test('a continuous lag is a covariate too, and continuous next states still chain rows', async (t) => {
  const rows = rowsOf(
    [...Array(40).keys()].map((at) => at + 0.5),
    (at) => ({ next_x: at % 2 ? 0.25 : at + 1.5 }),
  );
  const { episodes } = await logFromRows(rows, { state: 'x', lag: ['x'] });
  t.is(episodes.episodeStart.length, 21);
  t.regex(shown(episodes)[1], /^previous_x continuous: _ 0.5 _ 2.5 _/);
});

test("bins keep their exact values, and the state's columns are given apart", async (t) => {
  const rows = rowsOf([70, 20, 45], (at) => ({ g: 'bab'[at], n: 5 * at }));
  const { episodes } = await logFromRows(rows, { state: 'x,g,n', bins: ['x=40'] });
  t.deepEqual(shown(episodes), ['x binned: 70 20 45']);
  t.deepEqual(episodes.stateParts, [
    { name: 'x', values: Float64Array.of(0, 1, 1) },
    { name: 'g', values: Float64Array.of(0, 1, 1), levels: ['a', 'b'] },
    { name: 'n', values: Float64Array.of(5, 0, 10) },
  ]);
});

test('a list of covariates is one benchmark, and any other list is several', async (t) => {
  const { benchmarkColumns } = await logOf(VISITS, { ...OPTIONS, benchmark: ['AGE,old', 'sex,w'] });
  t.deepEqual(
    benchmarkColumns.map(({ name, covariates }) => [name, covariates]),
    [
      ['age, old', ['age', 'old']],
      ['sex', ['sex']],
      ['w', undefined],
    ],
  );
});
