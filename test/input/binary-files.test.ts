import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';

import { evaluate } from '../../src/index.js';
import { readLog } from '../../src/input/log.js';
import { InputError } from '../../src/model/errors.js';
import { ROOT } from '../support/commands.js';
import { logAt, refuses, story } from './support.js';

const fixture = (name) => join(ROOT, 'test/fixtures/files', name);
const bytesOf = (name) => readFileSync(fixture(name));
const read = (name, content, options = {}) => readLog({ name, bytes: () => content }, options);
const CSV = Buffer.from('\ufeffstate,action,reward\n高,a,1\n', 'utf16le');

test('bytes may come whole, as a browser streams them, or one at a time', async (t) => {
  for (const content of [CSV, gzipSync(CSV)]) {
    const trickle = async function* () {
      for (const byte of content) yield Uint8Array.of(byte);
    };
    for (const bytes of [content, Promise.resolve(content), new Blob([content]).stream(), trickle()]) {
      const log = await read('log.csv', bytes);
      t.deepEqual([story(log), log.sha256], [['高 a 1 END'], createHash('sha256').update(content).digest('hex')]);
    }
  }
});

test('a gzip with a wrong checksum is refused, and a failure to read is not blamed on gzip', async (t) => {
  const zipped = gzipSync(`state,action,reward\n${Array.from({ length: 99 }, (_, at) => `${at},a,1\n`).join('')}`);
  const failing = async function* () {
    yield zipped.subarray(0, 100);
    throw new InputError('the disk has gone');
  };
  await refuses(t, read('a.gz', failing()), /the disk has gone/);
  zipped[zipped.length - 6] ^= 1;
  await refuses(t, read('a.gz', zipped), /gzip data .* damaged/);
});

test('a workbook keeps characters above U+FFFF', async (t) => {
  t.true((await logAt(fixture('emoji.xlsx'))).labels.actions.includes('👍'));
});

test('a hidden sheet is read only by name', async (t) => {
  const hidden = (options = {}) => logAt(fixture('hidden-sheet.xlsx'), { covariates: 'age', ...options });
  await refuses(t, hidden(), /no column "reward".*"reward \(new\)"/);
  await refuses(t, hidden({ sheet: '1' }), /no column "reward"/);
  await t.notThrowsAsync(hidden({ reward: 'reward (new)' }));
  await t.notThrowsAsync(hidden({ sheet: 'old' }));
});

test('a workbook is found wherever its package says it is', async (t) => {
  const moved = (text) => text.replaceAll('xl/', 'My%20Book/').replaceAll('workbook.xml', 'main.xml');
  const parts = Object.entries(unzipSync(bytesOf('emoji.xlsx'))).map(([name, bytes]) => [
    moved(name).replace('My', 'MY'),
    strToU8(moved(strFromU8(bytes))),
  ]);
  t.deepEqual(
    story(await read('a.xlsx', zipSync(Object.fromEntries(parts)))),
    story(await logAt(fixture('emoji.xlsx'))),
  );
});

test('Parquet durations are days in any unit, from pyarrow or Polars', async (t) => {
  const days = async (name, covariates) =>
    (await logAt(fixture(name), { covariates })).episodes.covariates.map(({ values }) => [...values]);
  t.deepEqual(await days('duration-units.parquet', 's,ms,us,ns'), Array(4).fill([1.5, 400, NaN]));
  t.deepEqual(await days('duration-polars.parquet', 'us'), [[1.5, 400, NaN]]);
  t.true((await logAt(fixture('duration-units.parquet'), { state: 'id' })).labels.states.includes('9007199254740993'));
});

test('adjusting for a duration from pandas finds the gain of 1', async (t) => {
  const analysis = { covariates: 'stay', policy: 'always 1', baseline: 'always 0', gamma: 1 };
  const { bounds } = await evaluate({ log: fixture('durations.parquet'), ...analysis }, { workers: 1 });
  const { ciLower, ciUpper } = bounds[0].gain;
  t.true(ciLower < 1 && 1 < ciUpper && ciUpper < 1.5);
});

test('a binary file is named, with a way to export it, whatever it is called', async (t) => {
  const xpt = Buffer.from('HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!'.padEnd(78, '0'));
  for (const [name, content, message] of [
    ['a.RData', bytesOf('workspace.rda'), /an R workspace.*write\.csv\(get\(load/],
    ['a.csv', bytesOf('workspace.rda'), /an R workspace/],
    ['a.XPT', xpt, /a SAS transport file.*read_xpt/],
    ['a.txt', xpt, /a SAS transport file/],
    ['a.csv', bytesOf('emoji.xlsx'), /an xlsx workbook.*--format xlsx/],
    ['a.xlsx', bytesOf('durations.parquet'), /a Parquet file.*--format parquet/],
    ['a.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /old or password-protected/],
    ['a.dat', Buffer.from('7f454c4602010100000000', 'hex'), /a binary file/],
  ] as const) {
    await refuses(t, read(name, content, { encoding: 'windows-1252' }), message);
  }
  t.is((await read('a.csv', Buffer.from('PAR1,state,action,reward\n\0\0\0,x,a,1'))).accounting.rows, 1);
});
