import { join } from 'node:path';
import test from 'ava';

import { evaluate } from '../../src/index.js';
import { logFromRows } from '../../src/input/log.js';
import { readDuration } from '../../src/input/values/units.js';
import { ROOT } from '../support/commands.js';
import { logAt, refuses } from './support.js';

const fixture = (name) => join(ROOT, 'test/fixtures/files', name);
const MEASUREMENTS = fixture('measurements.csv.gz');
const many = (make, count = 60) => Array.from({ length: count }, (_, at) => make(at));
const read = (values, options?) =>
  logFromRows(
    values.map((x, at) => ({ x, z: at % 3, action: at % 2, reward: at })),
    { covariates: 'x', ...options },
  );
const valuesOf = async (values, options?) => [...(await read(values, options)).episodes.covariates[0].values];
const remedyIn = ({ message }) => /--covariates '([^']*)'/.exec(message)[1];

function ask(log, covariates) {
  const question = { policy: 'always 1', baseline: 'always 0', gamma: 1 };
  return evaluate({ log, covariates, ...question }, { workers: 1, brief: true });
}

/** The true gain is 1, and with the confounder as categories it is 1.8 or more. */
function gainsOne(t, { bounds: [{ gain }] }) {
  t.true(gain.ciLower < 1 && gain.ciUpper > 1 && gain.ciUpper < 1.7, `${gain.ciLower} to ${gain.ciUpper}`);
}

for (const [name, kind, log = MEASUREMENTS] of [
  ...['plain', 'percent', 'kg', 'rupees', 'francs', 'micros'].map((column) => [column, 'number']),
  ...['longdate', 'ddmmyyyy', 'zoned'].map((column) => [column, 'date']),
  ['timedelta', 'duration'],
  ['stay', 'number', fixture('durations.parquet')],
]) {
  test(`the confounder in ${name} is read as a ${kind}, and adjusted for`, async (t) => {
    const result = await ask(log, name);
    t.like(result.data, { covariates: [{ name, kind, blanks: 0 }] });
    gainsOne(t, result);
  });
}

for (const name of ['padded', 'bp', 'below_limit', 'top_coded']) {
  test(`the confounder in ${name} is refused, with a remedy that adjusts for it`, async (t) => {
    const error = await refuses(t, ask(MEASUREMENTS, name), /keep the measurement/);
    gainsOne(t, await ask(MEASUREMENTS, remedyIn(error)));
  });
}

test('the remedy for a limit keeps the number, and which rows were at the limit', async (t) => {
  const values = ['<0.5', null, ...many((at) => (at + 1) / 2)];
  const covariates = remedyIn(await refuses(t, read(values), /row 1: .*"<0.5" among numbers/));
  const [number, form] = (await read(values, { covariates })).episodes.covariates;
  t.deepEqual([...number.values.subarray(0, 4)], [0.5, NaN, 0.5, 1]);
  t.deepEqual(
    Array.from(form.values.subarray(0, 3), (level) => form.levels[level]),
    ['<#', undefined, '#'],
  );
});

test('a number with one unit is that number, as written', async (t) => {
  const numbers = many((at) => at * 1.5 - 3);
  for (const write of [
    (x) => `${x}%`,
    (x) => `${x} kg/m2`,
    (x) => `${x}°C`.replace('-', '−'),
    (x) => `${x} mg`.replace('.', ','),
    (x) => (x === 0 ? 0 : `${x} day${x === 1.5 ? '' : 's'}`),
    (x) => `USD ${x}`,
  ]) {
    t.deepEqual(await valuesOf(numbers.map(write)), numbers, write(1.5));
  }
  const thousands = many((at) => `${at + 1},250 g`);
  await refuses(t, read(thousands.concat('1,5 g', '2.5 g')), /--decimal point/);
  t.is((await valuesOf(thousands, { decimal: 'point' }))[0], 1250);
});

test('durations count days', (t) => {
  for (const text of ['1 days 12:00:00', '1 day, 12:00:00', '36:00:00', '1d 12h', '35h 60m', 'P1DT12H', 'PT2160M'])
    t.is(readDuration(text), 1.5, text);
  t.is(readDuration('-1 days +18:00:00'), -0.25);
  for (const text of ['2y 3m', '2 years 3 months', 'P2Y3M']) t.is(readDuration(text), 2.25 * 365.25, text);
  for (const text of ['', 'P', '12', '3 kg', '1 day later']) t.is(readDuration(text), undefined, text);
});

test('dates without separators are dates, unless they are in order as numbers', async (t) => {
  const dates = many((at) => new Date(Date.UTC(2020, 0, 1 + 11 * at)));
  const written = (order) => dates.map((date) => date.toISOString().replace(/^(..)(..)-(..)-(..).*/, order));
  const days = dates.map((date) => +date / 86_400_000);
  t.deepEqual(await valuesOf(written('$4$3$1$2').map(Number)), days);
  t.deepEqual(await valuesOf(written('$3$4$1$2')), days);
  await refuses(t, read(written('$4$3$2')), /--date-order/);
  t.deepEqual(await valuesOf(written('$4$3$2'), { dateOrder: 'dmy' }), days);
  for (const order of ['$1$2$3$4', '$1$2$3']) t.deepEqual(await valuesOf(written(order)), written(order).map(Number));
});

test('many levels that hold digits are refused, unless they are names or codes that recur', async (t) => {
  const column = (write, levels) => many((at) => write(100 + (at % levels)), 400);
  for (const [write, levels] of [
    [(x) => `${x}/${x - 40}`, 30],
    [(x) => `${x} ${x % 2 ? 'kg' : 'lb'}`, 30],
    [(x) => `Rs ${x}`, 100],
    [(x) => `0${x}`, 100],
  ] as const) {
    await refuses(t, read(column(write, levels)), /would lose their order/);
    const { covariateReadings } = await read(column(write, levels), { bins: ['x=none'] });
    t.like(covariateReadings, [{ kind: 'category', levels }]);
  }
  for (const [write, levels] of [
    [(x) => `H${x}`, 100],
    [(x) => `E${x}.9`, 100],
    [(x) => `Ward ${x}`, 30],
    [(x) => `0${x}`, 30],
    [(x) => `9007199254740${x}1`, 30],
    [(x) => `${x}-${x + 4}`, 15],
    [(x) => `${x} mg`, 4],
  ] as const) {
    t.like((await read(column(write, levels))).covariateReadings, [{ kind: 'category', levels }], write(1));
  }
});

test('a measurement is not taken for hundreds of states either', async (t) => {
  await refuses(t, logAt(MEASUREMENTS, { state: 'percent' }), /would lose their order/);
  await refuses(t, logAt(MEASUREMENTS, { state: 'bp', covariates: 'kg' }), /would lose their order/);
  t.is((await logAt(MEASUREMENTS, { state: 'bp', fit: 'tables' })).labels.states.length, 389);
});

test('the first lines and the result say how each covariate was read', async (t) => {
  const { data } = await ask(fixture('covariates.csv'), 'enrolled,city,young=age < 40 ? null : age,age + income');
  t.regex(
    data.description,
    /read as numbers: "young" \(\d+ blank\), "age \+ income"; as dates: "enrolled"; as categories: "city" \(3 levels\)\. "age \+ income" is one sum.*"age,income"/,
  );
  t.like((await read([1, null, 2, null])).covariateReadings, [{ name: 'x', kind: 'number', blanks: 2 }]);
});

test('a quoted name is a column, and a constant is refused', async (t) => {
  const log = (options) => logAt(fixture('covariates.csv'), options);
  const { episodes } = await log({ covariates: 'age,income,enrolled', state: 'sex' });
  t.deepEqual((await log({ covariates: `"age",'income',\`enrolled\``, state: '"sex"' })).episodes, episodes);
  await refuses(t, log({ covariates: '"age,income"' }), /no column "age,income"/);
  await refuses(t, log({ covariates: 'age,1' }), /--covariates "1" reads no column/);
  await refuses(t, log({ state: 'x=2 + 2' }), /reads no column.*--state ""/);
});

test('quoted covariates find the gain of 0.90, where three constants gave 3.21', async (t) => {
  const asked = { policy: 'always 1', baseline: 'always 0', gamma: 1, covariates: '"age","income","enrolled"' };
  const { ciLower, ciUpper } = (await evaluate({ log: fixture('covariates.csv'), ...asked }, { brief: true })).bounds[0]
    .gain;
  t.true(ciLower < 0.9 && 0.9 < ciUpper && ciUpper < 2);
});

test('a star is every column with no other role', async (t) => {
  const names = async (options) =>
    (await logAt(fixture('covariates.csv'), options)).covariateReadings.map(({ name }) => name).join();
  t.is(await names({ covariates: '*' }), 'age,income,crp,sex,smoker,enrolled,city,w');
  const roles = { weight: 'w', cluster: 'city', state: 'sex', where: ['age > 30'], benchmark: ['smoker'] };
  t.is(await names({ covariates: ['*,-crp', '-"enrolled",log=log(d.income)'], ...roles }), 'log,age,smoker');
  await refuses(t, names({ covariates: '*,-agee' }), /no column "agee"/);
  const rows = many((id) => ({ id, x: id % 7, action: id % 2, reward: 1 }));
  await refuses(t, logFromRows(rows, { covariates: '*' }), /looks like an id.*'\*,-id'/);
  await refuses(t, logFromRows([{ ...rows[0], done: 1 }], { covariates: '*' }), /meant for --terminal/);
});

test("a spreadsheet's error is not offered as a number to take out, which would be 0", async (t) => {
  const rows = Array.from({ length: 30 }, (_, at) => ({ action: at % 2, reward: at, x: at ? at : '#DIV/0!' }));
  for (const options of [{ covariates: 'x' }, { state: '', reward: 'x' }]) {
    const { message } = await t.throwsAsync(logFromRows(rows, options));
    t.regex(message, /"#DIV\/0!".*--missing-values/);
    t.notRegex(message, /number_in/);
    await t.notThrowsAsync(logFromRows(rows, { ...options, missingValues: ['#DIV/0!'], dropMissing: true }));
  }
});
