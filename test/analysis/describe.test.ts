import test from 'ava';
import { range } from 'd3-array';
import seedrandom from 'seedrandom';

import { descriptionOf } from '../../src/analysis/describe/describe.js';
import { profileOf } from '../../src/analysis/describe/profile.js';
import { evaluate } from '../../src/index.js';

const describeLog = async (file, given = {}) => descriptionOf(await profileOf(file, given), given);
const fileOf = (text) => ({ name: 'log.csv', bytes: () => new TextEncoder().encode(text) });

/** A file with a row for each object that `make` gives. */
function made(count, make) {
  const random = seedrandom('describe');
  const rows = range(count).flatMap((at) => make(at, random, (chance = 0.5) => Number(random() < chance)));
  const line = (cells) => cells.map((cell) => (/[,"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join();
  return fileOf(`${[Object.keys(rows[0]), ...rows.map(Object.values)].map(line).join('\n')}\n`);
}

/** The suggestion, once `evaluate` has taken it. */
async function tried(file, given = {}) {
  const { suggestion } = await describeLog(file, given);
  const analysis = { ...suggestion.options, log: file.name, gamma: 1, bootstrap: 0 };
  const { data } = await evaluate(analysis as never, { files: [file], workers: 1 });
  const roles = Object.fromEntries(suggestion.roles.map(({ name, role }) => [name, role]));
  return { ...suggestion, roles, counts: data.counts, said: suggestion.checks.map(({ text }) => text).join(' ') };
}

test('each column has its kind, blanks, commonest values and histogram', async (t) => {
  const { rows, columns } = await describeLog(
    made(120, (at) => ({
      n: at < 108 ? at : 'NA',
      city: at < 70 ? 'Nice' : at < 111 ? 'Lyon' : 'Smallville',
      kg: `${at}.5 kg`,
      day: `2024-01-${10 + (at % 20)}`,
      stay: `${at}h ${at % 60}m`,
      none: '',
      crp: at === 7 ? '<0.5' : at,
    })),
  );
  t.is(rows, 120);
  t.deepEqual(
    columns.map(({ kind }) => kind),
    ['number', 'category', 'number', 'date', 'duration', 'empty', 'unclear'],
  );
  t.like(columns[0], { blanks: 12, distinct: 108, histogram: { from: 0, to: 107, counts: Array(12).fill(9) } });
  t.deepEqual(columns[1].commonest, [
    { label: 'Nice', rows: 70 },
    { label: 'Lyon', rows: 41 },
  ]);
  t.like(columns[2], { unit: 'kg', histogram: { from: 0.5, to: 119.5 } });
  t.regex(columns[6].fault!, /line 9.*"<0.5" among numbers/);
});

test("a value that is one subject's own is not named, however many rows it has", async (t) => {
  const file = made(30, (at, random, flip) =>
    range(12).map((visit) => ({ patient: `Name${at}`, visit, town: at ? 'Big' : 'Tiny', drug: flip(), y: random() })),
  );
  const text = JSON.stringify(await describeLog(file));
  t.regex(text, /Big/);
  t.notRegex(text, /Tiny|Name\d/);
});

test('the header is found under a title, and above row names', async (t) => {
  for (const text of [',arm,note\nfirst,a,x\nsecond,b,y\n', 'My trial\n\narm;note\na;1,5\nb;2,5\n']) {
    const { rows, columns } = await describeLog(fileOf(text));
    t.deepEqual([rows, ...columns.map(({ name }) => name)], [2, 'arm', 'note']);
  }
});

test('what looks recorded after the decision is no covariate, and is pointed out', async (t) => {
  const { roles, options, said } = await tried(
    made(400, (at, random, flip) => {
      const [treated, died] = [flip(), flip(0.3)];
      return {
        patient_id: 1000 + at,
        age: 40 + Math.round(40 * random()),
        prior_stroke: flip(),
        Treated: treated ? 'yes' : 'no',
        died,
        sbpAfter: random(),
        mg: treated ? 10 + random() : '',
        vital: died ? 'D' : 'A',
        regimen: treated + 2 * flip(),
        tracker: treated + random() / 4,
      };
    }),
  );
  t.like(options, { action: 'Treated', reward: 'died', minimise: true, policy: ['always yes'], baseline: 'always no' });
  t.deepEqual(options.covariates, ['age', 'prior_stroke', 'tracker']);
  t.like(roles, { patient_id: 'unused', sbpAfter: 'later', mg: 'later', vital: 'later', regimen: 'later' });
  t.regex(said, /"sbpAfter", "mg", "vital", "regimen" look recorded after the decision/);
  t.regex(said, /"tracker" follows "Treated" so closely that it may have been recorded after/);
});

test('a status coded 1 and 2 beside a time is a follow-up', async (t) => {
  const { shape, options } = await tried(
    made(301, (at, random, flip) => ({
      time: at + 1,
      status: 1 + flip(),
      rx: flip() ? 'drug' : 'placebo',
      x: random(),
    })),
  );
  t.is(shape, 'follow-up');
  t.like(options, { stop: 'time', reward: 'd.status == 2', terminal: 'd.status == 2', horizon: 140, minimise: true });
  t.like(options, { policy: ['always drug'], baseline: 'always placebo' });
});

test('a panel in order of visit has its outcome counted once', async (t) => {
  const file = made(3, (visit, random, flip) =>
    range(80).map((subject) => ({ subject, visit, x: random(), dose: flip(), outcome: subject % 7 })),
  );
  const { shape, options, counts } = await tried(file);
  t.is(shape, 'panel');
  t.like(options, { episode: 'subject', step: 'visit', rewardTiming: 'end', covariates: ['x'] });
  t.like(counts, { episodes: 80 });
});

test('a score for being treated is told from the probability of what was done', async (t) => {
  for (const isOwn of [true, false]) {
    const { options } = await tried(
      made(600, (_, random, flip) => {
        const chance = 0.1 + 0.5 * random();
        const treat = flip(chance);
        return { treat, y: random(), pscore: isOwn && !treat ? 1 - chance : chance, weight: 60 + 30 * random() };
      }),
    );
    t.is(options.propensity, isOwn ? 'pscore' : 'd.treat ? d.pscore : 1 - d.pscore');
    t.deepEqual([options.weight, options.covariates], [undefined, ['weight']]);
  }
});

test('roles that the user names are kept, and the rest are found around them', async (t) => {
  const file = made(200, (_, random, flip) => ({
    p: flip(),
    'q, r': random(),
    quit: flip(),
    gain: random(),
    s: random(),
  }));
  t.regex((await tried(file)).said, /"p" is a guess.*"q, r" is a guess/);
  const { options, said } = await tried(file, { action: 'quit', reward: '-d.gain' });
  t.like(options, { action: 'quit', reward: '-d.gain', covariates: ['p', '"q, r"', 's'] });
  t.notRegex(said, /guess/);
});

test('a file with nothing like a decision says what is missing', async (t) => {
  const { suggestion } = await describeLog(made(50, (_, random) => ({ u: random(), v: random() })));
  t.deepEqual(suggestion.missing, ['action', 'reward', 'policy']);
});

test('a bad cell neither passes the outcome on to another column nor loses a covariate in silence', async (t) => {
  const file = made(100, (at, random, flip) => ({
    treat: flip(),
    x: random(),
    bmi: at ? random() : '#DIV/0!',
    outcome: at ? random() : 'inf',
  }));
  const { options, checks } = (await describeLog(file)).suggestion;
  t.like(options, { reward: 'outcome', covariates: ['x'] });
  t.true(checks.some(({ text }) => text.startsWith('"bmi" cannot be read as it is, and so is not adjusted for')));
});

test('names that run their words together are understood, and a weight beside a height is a measurement', async (t) => {
  const { options, roles } = await tried(
    made(200, (at, random) => ({
      Treat: ['Cont', 'Cont', 'CBT', 'FT'][at % 4],
      Prewt: random(),
      Postwt: random(),
      rfstime: random(),
      protime: random(),
      height: random(),
      weight: 5 + 80 * random(),
    })),
  );
  t.like(options, { reward: 'Postwt', policy: ['always CBT'], covariates: ['Prewt', 'protime', 'height', 'weight'] });
  t.is(roles.rfstime, 'later');
});

for (const [name, good, bad, reward, minimise, given] of [
  ['outcome', 'Recovered', 'Not recovered', 'd.outcome == "Recovered"', false],
  ['outcome', 'No relapse', 'Relapse', 'd.outcome == "Relapse"', true],
  ['outcome', 'cured', 'not cured', 'd.outcome == "cured"', false],
  ['outcome', 'alive', 'deceased', 'd.outcome == "deceased"', true],
  ['outcome', 'good', 'poor', 'd.outcome == "poor"', true],
  ['death', 'N', 'Y', 'd.death == "Y"', true],
  ['relapse', 'absent', 'present', 'd.relapse == "present"', true],
  ['1-year mortality', 0, 1, '1-year mortality', true],
  ['event_free', 1, 0, 'event_free', false],
  ['days_to_death', 900, 30, 'days_to_death', false],
  ['died', 0, 1, '1 - d.died', false, 'given'],
  ['died', 0, 1, 'd.died == 0', false, 'given'],
  ['died', 0, 1, 'd.died != 0', true, 'given'],
  ['died', 0, 1, 'd.died ? 0 : 5', false, 'given'],
  ['status', 'alive', 'dead', 'd.status != "dead"', false, 'given'],
  ['status', 'alive', 'dead', 'd.status != "alive"', true, 'given'],
] as const) {
  test(`${reward} is better ${minimise ? 'low' : 'high'}`, async (t) => {
    const file = made(100, (_, random, flip) => ({ x: random(), treat: flip(), [name]: flip() ? good : bad }));
    const { options } = (await describeLog(file, given ? { reward } : {})).suggestion;
    t.deepEqual([options.reward, options.minimise ?? false], [reward, minimise]);
  });
}

test('days spent in care are taken to come after the decision, unless they came before', async (t) => {
  const days = (random) => Math.floor(20 * random());
  const { roles } = await tried(
    made(200, (_, random, coin) => ({
      prior_icu_days: days(random),
      treat: coin(),
      icu_days: days(random),
      hospital_days: days(random),
      days_on_ventilator: days(random),
      died: coin(),
    })),
  );
  t.like(roles, {
    prior_icu_days: 'covariate',
    icu_days: 'later',
    hospital_days: 'later',
    days_on_ventilator: 'later',
  });
});

test('with no episodes, the page views of one user are single decisions in one cluster', async (t) => {
  const views = made(600, (at, _, coin) => ({
    user_id: `u${at % 150}`,
    timestamp: at,
    widget: coin() ? 'list' : 'grid',
    propensity: 0.5,
    clicked: coin(),
  }));
  t.regex((await tried(views)).said, /--episode ""/);
  // The command gives a list.
  for (const episode of ['', ['']]) {
    const { shape, options, counts } = await tried(views, { episode });
    t.is(shape, 'decision');
    t.like(options, { action: 'widget', cluster: 'user_id', rewardTiming: undefined });
    t.is(counts.episodes, 600);
  }
});
