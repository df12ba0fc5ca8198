import { join } from 'node:path';
import test from 'ava';
import { mean, range, sum } from 'd3-array';

import { decisions, Draws, episodesOf, logistic } from '../../bench/coverage/draws.js';
import { evaluate, InputError } from '../../src/index.js';
import { ROOT } from '../support/commands.js';
import { covers, near } from '../support/models.js';
import { resultOf } from './support.js';

const ask = (name, options) =>
  resultOf(join(ROOT, 'test/fixtures/questions', `${name}.csv.gz`), { action: 'treat', reward: 'y', ...options });
const warnings = ({ diagnostics }) => diagnostics.findings.filter(({ warning }) => warning);
const refuses = (t, work, message) => t.throwsAsync(work, { instanceOf: InputError, message });

const draw = new Draws(['groups']);
const WARDS = decisions(900, (row) => {
  const [ward, age] = ['abc'[row % 3], Math.floor(20 + 60 * draw.uniform())];
  const action = draw.coin(ward === 'a' ? 0.3 : 0.6);
  return { ward, age, action, reward: draw.coin(0.3 + (ward === 'a' ? 0.4 : 0) * action) };
});
const meanOf = (ward, action) =>
  mean(WARDS, (row) => (row.ward === ward && row.action === action ? Number(row.reward) : undefined));

test('the treated gain 2.22 with no warning, though others lack overlap', async (t) => {
  const result = await ask('treated', { covariates: 'x,z', among: 'd.treat == 1' });
  covers(t, result.bounds[0].gain, 2.22, 0.4);
  t.deepEqual(warnings(result), []);
  near(t, result.bounds[0].lower, result.logged.lower, 1e-9);
  t.regex(result.verdicts[0].sentence, /^Among episodes that start with d.treat == 1, always 1 beats/);
});

test('where overlap fails, each --among that is offered gives a verdict with no warning', async (t) => {
  const whole = await ask('treated', { covariates: 'x,z' });
  const { offers } = whole.diagnostics.policies[0];
  t.like(whole.verdicts[0], { cause: 'missing data' });
  t.like(offers, [{ lacking: [{ action: '1' }] }, { among: 'treat == 1' }]);
  t.true(offers[0].share > 0.4 && offers[0].share < 0.69, 'it keeps most of the 69% that have data');
  for (const { among, share } of offers) {
    t.true(warnings(whole).some(({ remedy }) => remedy.includes(`--among '${among}'`)));
    const part = await ask('treated', { covariates: 'x,z', among });
    t.like(part, { among: { episodes: Math.round(3000 * share) }, verdicts: [{ verdict: 'better' }] });
    t.deepEqual(warnings(part), []);
  }
});

test('an offer finds a corner of two columns, keeps blanks, and names no rare level', async (t) => {
  const own = new Draws(['corner']);
  const log = decisions(2000, (row) => {
    const [site, age] = [
      row < 3 ? 'Atlantis' : ['north', "st mary's", 'west'][row % 3],
      Math.floor(100 * own.uniform()),
    ];
    const action = own.coin(site === "st mary's" && age >= 50 && row % 50 ? 0 : 0.5);
    return { site, age: row % 50 ? age : '', action, reward: action + own.normal() };
  });
  const whole = await resultOf(log, { covariates: 'site,age' });
  const [{ among, lacking, share }] = whole.diagnostics.policies[0].offers;
  t.regex(lacking[0].where, /site = st mary's/);
  t.regex(lacking[0].where, /age ≥ (4[6-9]|5[0-2])\b/);
  t.notRegex(JSON.stringify(whole), /Atlantis/);
  near(t, share, 5 / 6, 0.03);
  covers(t, (await resultOf(log, { covariates: 'site,age', among })).bounds[0].gain, 1, 0.3);
});

test('tables offer the states that have data, and nothing where later steps lack them', async (t) => {
  const log = WARDS.map((row) => (row.ward === 'c' ? { ...row, action: 0 } : row));
  const { diagnostics } = await resultOf(log, { state: 'ward' });
  t.like(diagnostics.policies[0].offers[0], { among: 'ward != "c"', share: 2 / 3 });
  const later = episodesOf(200, 2, (episode) => (step) => ({
    state: step === 0 ? 'ab'[episode % 2] : 'c',
    action: +(step === 0 && episode % 4 < 2),
    reward: (episode + step) % 5,
  }));
  const result = await resultOf(later, { episodeEnd: 'terminal', fit: 'tables' });
  t.like(result.diagnostics.policies[0], { noData: 1, offers: undefined });
});

test('the risk ratio is 0.75, and only women gain', async (t) => {
  const result = await ask('risk-ratio', { reward: 'died', minimise: true, covariates: 'x', by: 'sex' });
  covers(t, result.bounds[0].ratio, 0.75, 0.25);
  t.like(result.groups, [
    { by: 'sex', level: 'f', verdicts: [{ verdict: 'better' }] },
    { by: 'sex', level: 'm', verdicts: [{ verdict: 'undecided' }] },
  ]);
  covers(t, result.groups[0].bounds[0].gain, -0.099, 0.08);
  covers(t, result.groups[1].bounds[0].gain, 0, 0.08);
  t.true(result.heterogeneity[0].pValue < 0.001);
  t.like(result.data.covariates, [{ name: 'x' }, { name: 'sex' }]);
  const whole = sum(result.groups, ({ episodes, bounds }) => episodes * bounds[0].gain.lower) / 5000;
  near(t, whole, result.bounds[0].gain.lower, 1e-9);
});

test('a quantile picks the same people in --among as in a rule', async (t) => {
  const [top, columns] = ['score > quantile(score, 0.8)', { reward: 'bought', covariates: 'x' }];
  const rule = await ask('uplift', { ...columns, policy: `1 if ${top} else 0` });
  const part = await ask('uplift', { ...columns, among: top });
  const share = part.among.episodes / rule.diagnostics.units;
  near(t, share, 0.2, 0.001);
  covers(t, rule.bounds[0], 0.305, 0.05);
  covers(t, rule.bounds[0].gain, share * part.bounds[0].gain.lower, 0.05);
});

test("a table's groups are its strata's own means, with intervals that hold together", async (t) => {
  const result = await resultOf(WARDS, { state: 'ward', by: 'ward', gamma: [1, 2] });
  t.like(result, { fit: 'tables', groupLevel: 1 - (1 - 0.95) / 3 });
  for (const { level, bounds, verdicts } of result.groups) {
    near(t, bounds[0].gain.lower, meanOf(level, 1) - meanOf(level, 0));
    near(t, bounds[0].ratio.lower, meanOf(level, 1) / meanOf(level, 0));
    const alone = await resultOf(WARDS, {
      state: 'ward',
      among: `ward == "${level}"`,
      gamma: 2,
      level: result.groupLevel,
    });
    near(t, bounds[1].gain.ciLower, alone.bounds[0].gain.ciLower);
    // Between 2 and 3, interpolating a logarithm in 1/Γ is 2% short.
    for (const name of ['tippingGamma', 'tippingGammaCi'])
      near(t, verdicts[0][name] / alone.verdicts[0][name], 1, 0.025);
  }
  t.true(result.groups[0].verdicts[0].tippingGammaCi > 1.2);
});

for (const fit of ['tables', 'regression', 'pooled'] as const) {
  for (const hidden of ['lasting', 'fresh'] as const) {
    test(`groups within a group, and a curve, find the truth: ${fit}, ${hidden}`, async (t) => {
      const own = new Draws(['steps']);
      const log = episodesOf(600, 3, (episode) => () => {
        const [ward, sick] = [episode % 2, own.coin(0.5)];
        const action = own.coin(logistic(sick - 0.5));
        return { ward, sick, action, reward: sick + action * ward + own.coin(0.5) };
      });
      const asked = { state: 'ward,sick', episodeEnd: 'terminal', fit, hidden, gamma: [1, 1.5], horizon: [3, 1] };
      const result = await resultOf(log, { ...asked, among: 'sick == 1', by: 'ward' });
      t.is(
        sum(result.groups, ({ episodes }) => episodes),
        result.among.episodes,
      );
      for (const [ward, { bounds }] of result.groups.entries()) {
        covers(t, bounds[0].gain, 3 * ward, 3);
        t.true(bounds[1].lower < bounds[0].lower && bounds[1].upper > bounds[0].upper);
      }
      const share = result.groups[1].episodes / result.among.episodes;
      for (const { horizon, bounds } of result.curve) covers(t, bounds[0].gain, horizon * share, 0.7 * horizon);
      covers(t, result.curve[0].logged, 1.5 + share * logistic(0.5), 0.3);
    });
  }
}

test('a number is cut into quartiles or as --bins says, and a binned state keeps its bins', async (t) => {
  const levels = async (options) => (await resultOf(WARDS, { by: 'age', ...options })).groups;
  const quartiles = await levels({ covariates: 'ward' });
  t.is(quartiles.length, 4);
  for (const { episodes } of quartiles) near(t, episodes, 225, 25);
  const young = WARDS.filter(({ age }) => Number(age) < 40).length;
  for (const options of [{ covariates: 'ward' }, { state: 'ward,age', fit: 'tables' }]) {
    t.like(await levels({ ...options, bins: ['age=40'] }), [{ level: '<40', episodes: young }, { level: '>=40' }]);
  }
});

test('rare levels are pooled unnamed, or left out if they are still few, and blanks are a group', async (t) => {
  const withTowns = (rare) =>
    WARDS.map((row, at) => ({
      ...row,
      town: at < rare ? `Hamlet ${'xyz'[at % 3]}` : ['Leeds', 'York', '', 'York'][at % 4],
    }));
  const [pooled, dropped] = await Promise.all(
    [24, 6].map((rare) => resultOf(withTowns(rare), { state: 'ward', by: 'town' })),
  );
  t.deepEqual(
    pooled.groups.map(({ level }) => level),
    ['Leeds', 'York', '(blank)', '(under 10 episodes)'],
  );
  t.is(dropped.groups.length, 3);
  t.regex(dropped.data.description, /leave out 6 episodes/);
  t.notRegex(JSON.stringify([pooled, dropped]), /Hamlet/);
});

test('a policy that is fitted apart has its own rows in each group', async (t) => {
  const policy = ['always 1', '1 if age < 50 else 0'];
  const both = await resultOf(WARDS, { state: 'ward', by: 'ward', policy });
  const alone = await resultOf(WARDS, { state: 'ward', by: 'ward', policy: policy[1] });
  t.deepEqual(
    both.groups.map(({ bounds }) => bounds[1].gain),
    alone.groups.map(({ bounds }) => bounds[0].gain),
  );
  t.deepEqual(both.heterogeneity[1], alone.heterogeneity[0]);
});

test("the terminal's short cut gives each group the same verdict", async (t) => {
  const asked = { log: WARDS, state: 'ward', by: 'ward', policy: 'always 1' };
  const [short, full] = await Promise.all([true, false].map((summaryOnly) => evaluate(asked, { summaryOnly })));
  t.like(
    short.groups,
    full.groups.map(({ verdicts }) => ({ verdicts })),
  );
  t.like(short.groups[0], { bounds: { length: 1 }, verdicts: [{ verdict: 'better' }] });
});

test("a group of three clusters gets Student's t for three, though other rows inform its fit", async (t) => {
  const own = new Draws(['clusters']);
  const log = decisions(1200, (row) => {
    const [site, x, action] = [row % 30, own.normal(), own.coin(0.5)];
    return { site, north: +(site < 3), x, action, reward: action * 5 * (site % 3) + x + own.normal() };
  });
  const { gain } = (await resultOf(log, { covariates: 'x', cluster: 'site', among: 'north == 1' })).bounds[0];
  const { data } = await resultOf(log, { state: 'north', fit: 'tables', cluster: 'site', by: 'north', bootstrap: 0 });
  t.regex(data.description, /Some groups have under 10 clusters/);
  // Effects of 0, 5 and 10 have a standard error of 2.9, and t is 4.3 for two degrees of freedom, or 2 for thirty.
  t.true(gain.ciUpper - gain.ciLower > 2 * 3 * 2.9, `${gain.ciLower} to ${gain.ciUpper}`);
});

test('a large group in which two took the action is not judged on those two', async (t) => {
  const log = decisions(1000, (row) => {
    const [ward, action] = row < 150 ? ['a', +(row < 2)] : ['b', row % 2];
    return { ward, action, reward: row < 2 ? 1 : +(row % 10 < 6) };
  });
  const { groups } = await resultOf(log, { covariates: 'ward', by: 'ward' });
  // Two of two recover by chance 36% of the time.
  t.like(groups[0].verdicts[0], { verdict: 'undecided' });
  t.true(groups[0].bounds[0].ciLower < 0.5, `${groups[0].bounds[0].ciLower}`);
  covers(t, groups[1].bounds[0].gain, 0, 0.2);
});

test('--details lists only those asked about', async (t) => {
  let states;
  const onDetails = (rows) => (states = rows.map(({ state }) => state));
  await evaluate({ log: WARDS, state: 'ward', policy: 'always 1', gamma: 1, among: 'ward != "b"' }, { onDetails });
  t.deepEqual(states, ['a', 'c']);
});

test('a --where that cuts episodes offers --among, which takes the same condition', async (t) => {
  const log = episodesOf(60, 3, (episode) => (step) => ({
    state: (episode + step) % 2,
    action: (episode % 4) >> 1,
    reward: step,
  }));
  const asked = { episodeEnd: 'terminal', policy: 'as logged', baseline: undefined };
  await refuses(t, resultOf(log, { ...asked, where: ['state == 0'] }), /same condition to --among/);
  t.like(await resultOf(log, { ...asked, among: 'state == 0' }), { among: { episodes: 30 }, logged: { lower: 3 } });
});

test('a group that cannot be formed is refused with its cause', async (t) => {
  const many = range(1200).map((row) => ({ ...WARDS[row % 900], town: `town ${row % 60}` }));
  for (const [options, message] of [
    [{ among: 'age > 200' }, /--among "age > 200" holds at no episode's first row/],
    [{ among: 'aeg > 50' }, /"aeg".*Did you mean "age"/],
    [{ among: 'age >' }, /^--among "age >": /],
    [{ among: 'reward == 1' }, /--among "reward" gives away the reward/],
    [{ among: 'ward' }, /--among "ward": .*"a" is neither true nor false/],
    [{ by: 'reward' }, /--by "reward" gives away the reward/],
    [{ by: 'age', fit: 'tables' }, /Put "age" in --state/],
    [{ state: 'age', bins: ['age=40'], among: 'age > 60', fit: 'tables' }, /more than the state/],
    [{ by: 'ward', cluster: 'ward' }, /the group "ward = a" lies in one cluster/],
    [{ among: 'ward == "a"', cluster: 'ward' }, /lies in one cluster/],
    [
      { state: 'ward,age', bins: ['age=21'], among: 'age < 21 && ward == "a"', binary: 0.5 },
      /too few episodes to resample/,
    ],
    [{ log: many, by: 'town' }, /60 levels, past the limit of 50/],
  ] as const) {
    await refuses(t, resultOf(WARDS, { state: 'ward', ...options }), message);
  }
});
