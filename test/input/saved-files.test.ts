import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { parquetWriteBuffer } from 'hyparquet-writer';

import { ROOT } from '../support/commands.js';
import { choices, logAt, policyOn, refuses, saved, story } from './support.js';

const fixture = (name) => join(ROOT, 'test/fixtures/files', name);
const read = (name, options = {}) => logAt(fixture(name), { episodeEnd: 'terminal', ...options });
const episodesOf = async (name, options = {}) => story(await read(name, options)).sort();

for (const [name, clean, options] of [
  ['short-years.csv', 'clean.csv', { dateOrder: 'ymd' }],
  ['epoch-years.jsonl', 'clean.csv'],
  ['microseconds.parquet', 'clean.csv'],
  ['sas-datetimes.csv', 'clean-short.csv'],
  ['row-names.tsv', 'clean-short.csv'],
  ['unicode-text.txt', 'clean-short.csv'],
  ['partitioned.parquet', 'clean-short.csv'],
] as const) {
  test(`${name} reads as ${clean}`, async (t) => t.deepEqual(await episodesOf(name, options), await episodesOf(clean)));
}

for (const [name, cause] of [
  ['short-years.csv', /"24-06-02".*--date-order.*ymd/],
  ['codes.csv', /"250(\.00?)?".*"250(\.00?)?"/],
  ['by-column.json', /column by column.*orient="records"/],
  ['error-cells.xlsx', /row 4: column "terminal" holds the error "#REF!"/],
  ['formulas.xlsx', /row 2: column "terminal" holds a formula that was never calculated/],
  ['formula-placeholders.xlsx', /row 2: column "reward" holds a formula that was never calculated/],
  ['far-cell.xlsx', /row 1048576: the state .* is missing/],
] as const) {
  test(`${name} is refused for its real cause`, (t) => refuses(t, read(name), cause));
}

test('month ends are dates', async (t) => {
  t.deepEqual((await episodesOf('month-ends.csv'))[0], 'a x 1 a | a y 0 END');
});

test('codes that are one number are three states when read as text', async (t) => {
  const { labels } = await read('codes.csv', { state: 'code="#" + d.state' });
  t.deepEqual(labels.states.toSorted(), ['#250', '#250.0', '#250.00']);
});

test('ids of 38 decimal digits stay apart', async (t) => {
  const { episodes } = await read('decimal-ids.parquet');
  t.is(episodes.episodeStart.length - 1, 1000);
  t.is(episodes.reward.reduce((sum, reward) => sum + reward) / 1000, 3);
});

test('a policy matches states that are lists', async (t) => {
  const log = await read('list-states.parquet');
  t.deepEqual(choices(await policyOn(fixture('list-states-policy.csv'), log), log.labels), [
    '[0.25, 0.5]: 1; [1.125, 0.5]: 1',
  ]);
});

test('a workbook’s times are exact', async (t) => {
  const { reward } = (await read('hours.xlsx', { state: 'hour', reward: 'hours(d.t) == d.hour' })).episodes;
  t.deepEqual([...reward], Array(720).fill(1));
});

test('errors and formulas matter only in the columns in use, and an error may be listed as missing', async (t) => {
  t.is((await read('formulas.xlsx', { terminal: 'status == "dead"' })).accounting.rows, 600);
  const options = { terminal: '', reward: 'reward ?? 0', rewardTiming: 'step', missingValues: ['#DIV/0!'] };
  t.is((await read('error-cells.xlsx', options)).accounting.rows, 600);
  t.is((await read('far-cell.xlsx', { dropMissing: true })).episodes.state.length, 20);
});

test('a folder of Parquet files needs a step, and the same columns in each', async (t) => {
  const part = (...names) =>
    Buffer.from(parquetWriteBuffer({ columnData: names.map((name) => ({ name, data: [1] })) }));
  const folderOf = (first, second) => {
    const folder = dirname(saved(first, 'a.parquet'));
    cpSync(saved(second), join(folder, 'b.parquet'));
    return folder;
  };
  const [plain, flagged] = [part('state', 'action', 'reward'), part('state', 'action', 'reward', 'terminal')];
  const options = { format: 'parquet', step: '' } as const;
  await refuses(t, logAt(folderOf(plain, plain), { format: 'parquet' }), /loses the order.*--step/);
  t.is((await logAt(folderOf(plain, plain), options)).accounting.rows, 2);
  await refuses(t, logAt(folderOf(flagged, plain), options), /b\.parquet: it lacks the column "terminal"/);
  await refuses(t, logAt(folderOf(plain, flagged), options), /b\.parquet: it has the column "terminal"/);
});

test('a policy that is not UTF-8 is refused, unless a byte-order mark says what it is', async (t) => {
  const options = { encoding: 'windows-1252', episodeEnd: 'terminal' } as const;
  const log = await logAt(saved(Buffer.from(readFileSync(fixture('clean.csv'), 'utf8'), 'latin1')), options);
  const text = 'state,action\n*,opérer\n';
  const policy = async (content) => choices(await policyOn(saved(content, 'p.csv'), log, options), log.labels);
  t.regex((await policy(text))[0], /léger: opérer/);
  t.deepEqual(await policy(Buffer.from(`\ufeff${text}`, 'utf16le')), await policy(text));
  await refuses(t, policy(Buffer.from(text, 'latin1')), /not utf-8 text\. Save it as UTF-8/);
});
