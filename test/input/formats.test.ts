import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { parquetWriteBuffer } from 'hyparquet-writer';
import writeWorkbook from 'write-excel-file/node';

import { csv, logAt, logOf, refuses, saved, story, storyOf } from './support.js';

const CLEAN = csv(`episode,step,state,action,reward,terminal
  1,0,café,wait,1234.5,0
  1,1,2.5,treat,-0.25,1
  2,0,2.5,wait,2,1`);
const EXPECTED = ['café wait 1234.5 2.5 | 2.5 treat -0.25 END', '2.5 wait 2 END'];
const [HEADER, ...LINES] = CLEAN.trim().split('\n');
const GRID = CLEAN.trim()
  .split('\n')
  .map((line) => line.split(',').map((cell) => (Number.isNaN(Number(cell)) ? cell : Number(cell))));
const RECORDS = GRID.slice(1).map((row) => Object.fromEntries(row.map((cell, at) => [GRID[0][at], cell])));
const GERMAN = CLEAN.replaceAll(',', ';').replaceAll('.', ',');

async function read(content, name, options) {
  return story(await logAt(saved(content, name), options));
}

for (const [way, content] of Object.entries({
  'semicolons and decimal commas': GERMAN,
  'semicolons and thousands points': GERMAN.replace('1234,5', '1.234,5'),
  'semicolons and decimal points': CLEAN.replaceAll(',', ';'),
  tabs: CLEAN.replaceAll(',', '\t'),
  'a byte-order mark': `\ufeff${CLEAN}`,
  'Windows line ends': CLEAN.replaceAll('\n', '\r\n'),
  'old Mac line ends': CLEAN.replaceAll('\n', '\r'),
  'mixed line ends and none at the end': `${HEADER}\r\n${LINES[0]}\n${LINES[1]}\r${LINES[2]}`,
  'a title and export details': `Ward "B"; state of play, 2024\nState,Ohio\n\n${CLEAN}`,
  'a separator hint': `sep=;\n${GERMAN}`,
  'blank rows': `\n${HEADER}\n\n${LINES.join('\n  \n')}\n,,,,,\n`,
  'a repeated header': `${HEADER}\n${LINES[0]}\n${LINES[1]}\n${HEADER}\n${LINES[2]}\n`,
  'padded cells': CLEAN.replaceAll(',', ' ,\u00a0'),
  'quotes around everything': CLEAN.replace(/[^,\n]+/g, '"$&"'),
  'quotes after a space': CLEAN.replace(/,([^,\n]+)/g, ', "$1"'),
  'a trailing separator': CLEAN.replaceAll('\n', ',\n'),
  'a header in capitals': CLEAN.replace(HEADER, HEADER.toUpperCase()),
  'words for flags': CLEAN.replace(',0\n', ',No\n').replace(',1\n', ',TRUE\n').replace(',1\n', ',yes\n'),
  'an accountant’s numbers': CLEAN.replace('1234.5', '"$1,234.50"').replace('-0.25', '(0.25)'),
  'numpy’s numbers': CLEAN.replace(/(?<=^|,)-?[\d.]+/gm, (text) => Number(text).toExponential(18)),
  'UTF-16 and a byte-order mark': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
  'big-endian UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
  'R’s row names': [HEADER, ...LINES.map((line, at) => `"${at + 1}",${line}`)].join('\n'),
  gzip: gzipSync(CLEAN),
})) {
  test(`a log saved with ${way} reads as the clean one`, async (t) => t.deepEqual(await read(content), EXPECTED));
}

test('a number that could have either mark follows the rest of the file, or is asked about', async (t) => {
  const rewards = async (separator, cells, options) => {
    const lines = [['state', 'action', 'reward'], ...cells.map((cell) => ['x', 'a', `"${cell}"`])];
    return [...(await logOf(lines.map((line) => line.join(separator)).join('\n'), options)).episodes.reward];
  };
  t.deepEqual(await rewards(',', ['1.234', '7']), [1.234, 7]);
  t.deepEqual(await rewards(',', ['1,234', '0.5']), [1234, 0.5]);
  t.deepEqual(await rewards(';', ['1,234', '7']), [1.234, 7]);
  t.deepEqual(await rewards(';', ['0,5', '1.234']), [0.5, 1234]);
  t.deepEqual(await rewards(';', ['1.234', '0,5']), [1234, 0.5]);
  t.deepEqual(await rewards(';', ['1.234', '0.5']), [1.234, 0.5]);
  t.deepEqual(await rewards(';', ['1 208,375', '7']), [1208.375, 7]);
  t.deepEqual(await rewards(',', ["1'208.375", '12,34,567']), [1208.375, 1234567]);
  for (const [separator, cells] of [
    [',', ['1,234', '7']],
    [';', ['1.234', '7']],
    [';', ['1.234', ...Array(1000).fill('7'), '0,5']],
    [';', ['1,234', '0.5']],
  ]) {
    await refuses(t, rewards(separator, cells), /line 2: the mark in "1.234" .*--decimal/);
  }
  t.deepEqual(await rewards(',', ['1,234', '7'], { decimal: 'point' }), [1234, 7]);
  t.deepEqual(await rewards(';', ['1.234', '7'], { decimal: 'comma' }), [1234, 7]);
});

test('a stated decimal mark is the only one', async (t) => {
  const reward = (text, decimal) => storyOf(`state;action;reward\nx;a;${text}`, { decimal });
  await refuses(t, reward('12,34', 'point'), /"12,34" is not a finite number under --decimal point/);
  await refuses(t, reward('12.34', 'comma'), /"12.34" is not a finite number under --decimal comma/);
  t.deepEqual(await reward('12,34', 'comma'), await reward('12.34', 'point'));
});

test('far down a file, odd rows are treated as they are at its top', async (t) => {
  const top = `note,state,action,reward\n${'some text,x,a,1\n'.repeat(10_000)}`;
  const rows = async (rest) => (await logAt(saved(top + rest))).accounting.rows;
  t.is(await rows('\n,,,\nnote,state,action,reward\n,007,a,2\n'), 10_001);
  await refuses(t, rows('a note,,,\n'), /line 10002: the state .* is missing/);
  await refuses(t, rows('\nb,x,a\n'), /line 10003: 3 cells/);
  await refuses(t, rows('b,x,a,1,5\n'), /line 10002: 5 cells/);
});

test('blank lines count toward the limit', async (t) => {
  const blank = Buffer.concat([gzipSync(CLEAN), ...Array(51).fill(gzipSync('\n'.repeat(1_000_000)))]);
  await refuses(t, read(blank, 'log.csv.gz'), /more lines than the limit of 50,000,000/);
});

test('a further cell in each row is not taken for row names when commas could have split a number', (t) =>
  refuses(t, logOf('episode,state,action,reward\n1,x,a,1,5\n2,x,a,2,5'), /line 2: 5 cells/));

test('under names that are numbers, a row of the same numbers is data', async (t) => {
  t.deepEqual(await storyOf('0,1,2\n0,1,2', { state: '0', action: '1', reward: '2' }), ['0 1 2 END']);
});

test('a note of several lines may hold commas', async (t) => {
  t.deepEqual(await storyOf('state,action,reward,note\nx,a,1,"a,b,\nc,d"'), ['x a 1 END']);
});

test('a ragged row names its line, counting line breaks inside cells', async (t) => {
  const start = 'state,action,reward,note\nx,a,1,"two\nlines"\n';
  await refuses(t, logOf(`${start}x,a,1`), /line 4: 3 cells where the header has 4/);
  await refuses(t, logOf(`${start}x,a,1,5,`), /line 4: 5 cells where the header has 4/);
});

test('an unclosed quote is refused, even when a later one closes it', async (t) => {
  await refuses(t, logOf('state,action,reward\nx,a,1\n"x,a,1\nx,a,1'), /line 3: a quote is not closed/);
  await refuses(t, logOf('state,action,reward\n"x,a,1\n"y",a,1'), /line 2: a quote is not closed/);
  await refuses(t, logOf('state,action,reward\n"x,a,1\ny",a,1'), /line 2: a quote is not closed/);
  await refuses(t, logOf(`state,action,reward\n"x${',a,1\nx'.repeat(200_000)}`), /line 2: a quote is not closed/);
});

test('characters, quoted cells and line ends survive the boundaries between chunks', async (t) => {
  const lines = 'state,action,reward\r\n' + '"高\r\n低",é,1\r\n'.repeat(40_000);
  const { labels, accounting } = await logAt(saved(lines));
  t.like(labels, { states: ['高\n低'], actions: ['é'] });
  t.is(accounting.rows, 40_000);
  await refuses(t, logAt(saved(`${lines}x,a,oops`)), /line 80002: /);
});

test('empty and absent files say so', async (t) => {
  await refuses(t, read(''), /log\.csv: empty/);
  await refuses(t, read('\n \n'), /log\.csv: empty/);
  await refuses(t, read('', 'log.jsonl'), /log\.jsonl: empty/);
  await refuses(t, read(HEADER), /a header but no rows/);
  await refuses(t, logAt('absent.csv'), /absent\.csv: no such file/);
  await refuses(t, logAt('.'), /this is a folder/);
});

test('a line past the limit is refused', async (t) => {
  await refuses(t, read(`${HEADER}\n${'x'.repeat(1_200_000)}`), /line 2: the line is longer than the limit/);
});

test('damaged or unsupported files are bad input, not crashes', async (t) => {
  await refuses(t, read(gzipSync(CLEAN).subarray(0, 40), 'log.csv.gz'), /gzip data stops short/);
  await refuses(t, read(CLEAN, 'log.parquet'), /cannot be read as Parquet/);
  await refuses(t, read(CLEAN, 'log.xlsx'), /cannot be read as xlsx/);
  await refuses(t, read(CLEAN, 'log.dta'), /not supported/);
});

test('other encodings are read when named, and otherwise get a pointer to the option', async (t) => {
  const latin = Buffer.from(CLEAN, 'latin1');
  await refuses(t, read(latin), /this is not utf-8 text.*--encoding/);
  t.deepEqual(await read(latin, 'log.csv', { encoding: 'windows-1252' }), EXPECTED);
  const euro = Buffer.from('state,action,reward\n\x80,a,1', 'latin1');
  t.deepEqual(await read(euro, 'log.csv', { encoding: 'windows-1252' }), ['€ a 1 END']);
  t.deepEqual(await read(Buffer.from(CLEAN, 'utf16le'), 'log.csv', { encoding: 'utf-16le' }), EXPECTED);
  t.deepEqual(await read(`\ufeff${CLEAN}`, 'log.csv', { encoding: 'windows-1252' }), EXPECTED);
  await refuses(t, read(CLEAN, 'log.csv', { encoding: 'ansi' }), /--encoding "ansi" is not known/);
});

test('the hash is that of the stored bytes', async (t) => {
  const zipped = gzipSync(CLEAN);
  t.is((await logAt(saved(zipped))).sha256, createHash('sha256').update(zipped).digest('hex'));
});

test('JSON Lines reads as CSV does, by extension or by option', async (t) => {
  const lines = RECORDS.map((record) => JSON.stringify(record)).join('\n');
  t.deepEqual(await read(gzipSync(lines), 'log.JSONL.gz'), EXPECTED);
  t.deepEqual(await read(lines, 'log.txt', { format: 'jsonl' }), EXPECTED);
  await refuses(t, read(`${lines}\n{"episode":`, 'log.jsonl'), /line 4: this is not a complete JSON object/);
});

test('JSON Lines keeps long ids, nested keys and lists, and takes NaN as missing', async (t) => {
  const lines = csv(`
    {"episode": 9007199254740992, "obs": [1, 2.0], "info": {"dose": 3}, "reward": 0.12345678901234568}
    {"episode": 9007199254740993, "obs": [4], "info": {"dose": 3}, "reward": 1, "note": "a: 12345678901234567"}
    {"episode": 1, "obs": [4], "info": {"dose": 3}, "reward": NaN}`);
  t.deepEqual(await read(lines, 'log.jsonl', { state: 'obs', action: 'info.dose', dropMissing: true }), [
    '[1, 2] 3 0.12345678901234568 END',
    '4 3 1 END',
  ]);
});

test('a flag whose key appears late or in another spelling is not lost', async (t) => {
  const row = '{"state": 1, "action": 1, "reward": 1';
  await refuses(
    t,
    read(`${`${row}}\n`.repeat(10_000)}${row}, "terminal": 1}`, 'a.jsonl'),
    /line 10001: "terminal" first appears/,
  );
  await refuses(
    t,
    read(`${row}, "terminal": 1}\n${row}, "Terminal": 1}`, 'a.jsonl'),
    /line 2: "Terminal" is "terminal" elsewhere/,
  );
});

test('Parquet reads across row groups, with 64-bit ids and 32-bit floats', async (t) => {
  const columnData = [
    { name: 'episode', type: 'INT64', data: [2n ** 53n, 2n ** 53n + 1n, 2n ** 53n] },
    { name: 'unused', type: 'STRING', data: ['p', 'q', 'r'] },
    { name: 'state', type: 'FLOAT', data: [0.1, 2, 3] },
    { name: 'action', type: 'STRING', data: ['a', 'b', 'a'] },
    { name: 'reward', type: 'DOUBLE', data: [1.125, -2, 3] },
    { name: 'terminal', type: 'BOOLEAN', data: [false, true, true] },
  ];
  const file = (columns) => Buffer.from(parquetWriteBuffer({ columnData: columns, rowGroupSize: 2 }));
  t.deepEqual(await read(file(columnData), 'log.parquet'), ['0.1 a 1.125 3 | 3 a 3 END', '2 b -2 END']);
  const holed = columnData.with(4, { ...columnData[4], data: [1, 2, null] });
  await refuses(t, read(file(holed), 'log.parquet'), /row 3: the reward .* is missing/);
});

test('a large Parquet row group is read in order', async (t) => {
  const column = (name, value) => ({
    name,
    type: 'INT32',
    data: Array.from({ length: 1_100_000 }, (_, row) => value(row)),
  });
  const columnData = [column('state', () => 0), column('action', () => 0), column('reward', (row) => row)];
  const content = Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 1_100_000, pageSize: 30_000 }));
  const { reward } = (await logAt(saved(content, 'log.parquet'))).episodes;
  t.is(reward.length, 1_100_000);
  t.true(reward.every((value, row) => value === row));
});

test('a workbook is read from the one sheet that has the columns, or the one named', async (t) => {
  const workbook = (sheets) =>
    writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();
  t.deepEqual(await read(await workbook({ Notes: [['Read me']], Log: [['Title'], [], ...GRID] }), 'a.xlsx'), EXPECTED);
  const two = await workbook({ Old: GRID.slice(0, 2), New: GRID });
  await refuses(t, read(two, 'a.xlsx'), /"Old", "New" could each hold the data.*--sheet/);
  t.deepEqual(await read(two, 'a.xlsx', { sheet: 'new' }), EXPECTED);
  t.deepEqual(await read(two, 'a.xlsx', { sheet: '2' }), EXPECTED);
  await refuses(
    t,
    read(await workbook({ Log: [[], ['Title'], ...GRID, [3, 0, 'x', 'a', 'oops', 1]] }), 'a.xlsx'),
    /row 7: /,
  );
});

test('in a workbook, a typed 1.125 is never a thousand, and a text 1.500 follows the other texts', async (t) => {
  const rewards = async (cells, options) => {
    const content = await writeWorkbook([
      ['state', 'action', 'reward'],
      ...cells.map((cell) => ['x', 'a', cell]),
    ]).toBuffer();
    return [...(await logAt(saved(content, 'a.xlsx'), options)).episodes.reward];
  };
  t.deepEqual(await rewards([1.125, '1.500'], { decimal: 'comma' }), [1.125, 1500]);
  t.deepEqual(await rewards(['0,5', '1.500']), [0.5, 1500]);
});

test('a comma in a label is not a decimal mark in a tab-separated file', async (t) => {
  t.deepEqual(await storyOf('state\taction\treward\n1,0\t1,10\t0,5\n1\t1,1\t1'), ['1,0 1,10 0.5 END', '1 1,1 1 END']);
});
