import test from 'ava';
import { strToU8, zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';

import { logFromRows } from '../../src/input/log.js';
import { logAt, refuses, saved } from './support.js';

const STATE_ONLY = { action: '0', reward: '0', bins: ['state=none'] };

/** Each row's state. */
function statesOf({ episodes, labels }) {
  return Array.from(episodes.state, (state: number) => labels.states[state]);
}

async function states(content, name, options = {}) {
  return statesOf(await logAt(saved(content, name), { ...STATE_ONLY, ...options }));
}

function asCsv(texts) {
  return states(['state', ...texts.map((text) => `"${text.replaceAll('"', '""')}"`)].join('\n'), 'a.csv');
}

function parquet(data, leaf, inList = false) {
  const element = { repetition_type: 'OPTIONAL', ...leaf };
  const column = inList
    ? [
        { name: 'state', repetition_type: 'OPTIONAL', converted_type: 'LIST', num_children: 1 },
        { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
        { name: 'element', ...element },
      ]
    : [{ name: 'state', ...element }];
  const schema = [{ name: 'root', num_children: 1 }, ...column];
  return Buffer.from(parquetWriteBuffer({ columnData: [{ name: 'state', data }], schema }));
}

const decimal = (scale) => ({
  type: 'FIXED_LEN_BYTE_ARRAY',
  type_length: 16,
  converted_type: 'DECIMAL',
  precision: 38,
  scale,
});
const timed = (type, unit) => ({ type: 'INT64', logical_type: { type, unit, isAdjustedToUTC: false } });

for (const [kind, file, texts] of [
  [
    'long decimals',
    parquet([10n ** 22n + 1n, 10n ** 22n + 2n, -1125n, 5000n], decimal(3)),
    ['10000000000000000000.001', '10000000000000000000.002', '-1.125', '5.000'],
  ],
  [
    'decimals in lists',
    parquet(
      [
        [110n, 5n],
        [-1n, 0n],
      ],
      decimal(2),
      true,
    ),
    ['[1.10, 0.05]', '[-0.01, 0.00]'],
  ],
  ['doubles one bit apart', parquet([0.3, 0.1 + 0.2], { type: 'DOUBLE' }), ['0.3', '0.30000000000000004']],
  [
    '32-bit floats',
    parquet([0.1, 1 / 3, 1.0000001, 1e20], { type: 'FLOAT' }),
    ['0.1', '0.33333334', '1.0000001', '1e+20'],
  ],
  ['32-bit floats in lists', parquet([[0.1, 2], [0.7]], { type: 'FLOAT' }, true), ['[0.1, 2.0]', '[0.7]']],
  [
    'bytes',
    parquet(
      [[255], [254], [0, 65], [65]].map((bytes) => Uint8Array.from(bytes)),
      { type: 'BYTE_ARRAY' },
    ),
    ['0xff', '0xfe', '0x0041', 'A'],
  ],
  [
    'nanoseconds',
    parquet([1704067200n * 10n ** 9n, 1704067200n * 10n ** 9n + 1n, -1n], timed('TIMESTAMP', 'NANOS')),
    ['2024-01-01', '2024-01-01 00:00:00.000000001', '1969-12-31 23:59:59.999999999'],
  ],
  ['times of day', parquet([45_000_000_000n, 1n], timed('TIME', 'MICROS')), ['12:30:00', '00:00:00.000001']],
] as [string, Buffer, string[]][]) {
  test(`Parquet ${kind} stay apart, and match their CSV labels`, async (t) => {
    const labels = await states(file, 'a.parquet');
    t.deepEqual(labels, await asCsv(texts));
    t.is(new Set(labels).size, texts.length);
  });
}

test('JSON values stay apart, and match the labels that Python writes', async (t) => {
  const pairs = [
    ['["a","b"]', "['a', 'b']"],
    ['["a, b"]', "['a, b']"],
    ['[1,2]', '[1.0, 2.0]'],
    ['["1","2"]', "['1', '2']"],
    ['[[1,2],[3]]', '[[1, 2], [3]]'],
    ['[]', '[]'],
    ['"007"', '007'],
    ['7', '7'],
    ['1234567890123456.25', '1234567890123456.25'],
    ['1234567890123456.26', '1234567890123456.26'],
    ['[12345678901234567891,1]', '[12345678901234567891, 1]'],
    ['[12345678901234567892,1]', '[12345678901234567892, 1]'],
    ['"2024-01-31T05:00:00.000"', '2024-01-31 05:00:00'],
  ];
  const labels = await states(pairs.map(([json]) => `{"state":${json},"n":0}`).join('\n'), 'a.jsonl');
  t.deepEqual(labels, await asCsv(pairs.map(([, text]) => text)));
  t.is(new Set(labels).size, pairs.length);
});

test('texts that are one number never merge', (t) =>
  refuses(t, states('{"state":"1.10"}\n{"state":"1.1"}', 'a.jsonl'), /"1\.10?".*"1\.10?"/));

test('rows in memory may hold dates, big integers and typed arrays', async (t) => {
  const values = [
    new Date('2024-01-31T05:00:00.5Z'),
    2n ** 64n,
    Float32Array.of(0.1, 2),
    { b: 1, a: 2 },
    { a: 2, b: 1 },
  ];
  t.deepEqual(
    statesOf(
      await logFromRows(
        values.map((state) => ({ state })),
        STATE_ONLY,
      ),
    ),
    ['2024-01-31 05:00:00.5', '18446744073709551616', '[0.1, 2]', '{"a":2,"b":1}', '{"a":2,"b":1}'],
  );
});

test('deep nesting is refused in a column in use, and ignored in any other', async (t) => {
  const deep = `${'{"a":['.repeat(50_000)}1${']}'.repeat(50_000)}`;
  await refuses(t, states(`{"state":${deep},"n":0}`, 'a.jsonl'), /line 1: .*nested deeper than the limit of 32/);
  t.deepEqual(await states(`{"state":1,"n":${'{"":'.repeat(50_000)}1${'}'.repeat(50_000)}}`, 'a.jsonl'), ['1']);
});

test('keys that differ in every record do not get in the way', async (t) => {
  const keys = (row) => Array.from({ length: 10 }, (_, key) => `"k${row}_${key}":1`).join();
  const lines = Array.from({ length: 10_000 }, (_, row) => `{"info":{${keys(row)}},"state":${row % 2}}`);
  t.is((await states(lines.join('\n'), 'a.jsonl')).length, 10_000);
});

/** A workbook with these cells below the header `state`. Style 1 is a date, 2 a time and 3 elapsed hours. */
function workbook(cells, { properties = '', strings = '' } = {}) {
  const link = (id, type, target) => `<Relationship Id="${id}" Type="x/${type}" Target="${target}"/>`;
  const rows = ['<x:c t="inlineStr"><x:is><x:t>state</x:t></x:is></x:c>', ...cells].map(
    (cell) => `<x:row>${cell}</x:row>`,
  );
  const parts = {
    '_rels/.rels': `<R>${link(1, 'officeDocument', 'xl/workbook.xml')}</R>`,
    'xl/_rels/workbook.xml.rels': `<R>${link(1, 'worksheet', '/xl/a.xml')}${link(2, 'styles', 'b.xml')}${link(3, 'sharedStrings', 'c.xml')}</R>`,
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheet name="Log" r:id="1"/></workbook>`,
    'xl/a.xml': `<x:worksheet>${rows.join('\n')}</x:worksheet>`,
    'xl/b.xml': `<s><numFmt numFmtId="164" formatCode="[h]:mm"/><numFmt numFmtId="165" formatCode="0 &quot;days&quot;"/><cellXfs>${[0, 14, 20, 164, 165].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></s>`,
    'xl/c.xml': `<sst>${strings}</sst>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

test('a workbook’s dates depend neither on its epoch nor on the time zone', async (t) => {
  process.env.TZ = 'Pacific/Apia';
  const cells = (shift) => [
    `<c s="1"><v>${40907 - shift}</v></c>`,
    `<c s="1"><v>${45292.04166666666 - shift}</v></c>`,
    '<c s="2"><v>0.5</v></c>',
    '<c s="3"><v>1.5</v></c>',
    '<c s="4"><v>12</v></c>',
    '<c t="d"><v>2024-03-01T00:00:00</v></c>',
  ];
  const expected = ['2011-12-30', '2024-01-01 01:00:00', '12:00:00', '1.5', '12', '2024-03-01'];
  t.deepEqual(await states(workbook(cells(0)), 'a.xlsx'), expected);
  t.deepEqual(await states(workbook(cells(1462), { properties: 'date1904="1"' }), 'a.xlsx'), expected);
  t.deepEqual(await states(workbook(cells(0).slice(0, 1)), 'a.xlsx', { state: 's=date(state)', bins: [] }), ['30']);
});

test('a workbook’s styled texts, long ids and calculated formulas are read', async (t) => {
  const strings = '<si><r><t>R&amp;</t></r><r><t>D</t></r><rPh><t>guide</t></rPh></si><si><t>a_x005F_b</t></si>';
  const cells = [
    '<c t="s"><v>0</v></c>',
    '<c t="s"><v>1</v></c>',
    '<c><v>12345678901234567891</v></c>',
    '<c><f>1-1</f><v>0</v></c>',
    '<c t="str"><f>""</f><v></v></c>',
    '<c t="b"><v>1</v></c>',
  ];
  t.deepEqual(await states(workbook(cells, { strings }), 'a.xlsx'), [
    'R&D',
    'a_b',
    '12345678901234567891',
    '0',
    'true',
  ]);
});

test('a workbook’s row is held whole, so one far longer than Excel allows is refused', (t) =>
  refuses(t, states(workbook(['<c/>'.repeat(500_001)]), 'a.xlsx'), /a row holds too much/));

test('the hash of rows in memory follows the values in use, early or late, and no others', async (t) => {
  const hashOf = async (row, change) => {
    const rows = Array.from({ length: 1500 }, (_, at) => ({ state: 1, note: 1, ...(at === row && change) }));
    return (await logFromRows(rows, STATE_ONLY)).sha256;
  };
  const plain = await hashOf(0, {});
  t.is(await hashOf(0, { note: 2 }), plain);
  t.is(new Set([plain, await hashOf(0, { state: 2 }), await hashOf(1499, { state: 2 })]).size, 3);
});
