// Remedy buttons are read from the wording of messages. Each message here is the product's own, so a rewording that
// loses a button fails.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'acorn';
import test from 'ava';
import Papa from 'papaparse';
import writeExcelFile from 'write-excel-file/node';

import { inPageWords, phrasesOf } from '../../src/app/words/messages.js';
import { blamedFor, remediesFor } from '../../src/app/words/remedies.js';
import { evaluate } from '../../src/browser.js';
import { FEW_ROWS } from '../../src/methods/tables/diagnostics.js';
import { byHand } from '../report/by-hand.js';
import { filesUnder, ROOT } from '../support/commands.js';

const rowsOf = (count, row) => Array.from({ length: count }, (_, at) => row(at));
const single = (own) => rowsOf(80, (at) => ({ x: at % 7, a: at % 2, y: (at * 5) % 11, ...own(at) }));
const panel = (own) => single((at) => ({ id: at >> 1, t: at % 2, a: (at >> 2) % 2, ...own(at) }));
const SINGLE = { action: 'a', reward: 'y', covariates: ['x'], policy: 'always 1', gamma: [1] };
const PANEL = { ...SINGLE, episode: 'id', step: 't' };

const ENDED = { ...PANEL, episodeEnd: 'terminal' };
const PLAIN = single(() => ({}));

/** A log is rows, or a file's name and bytes. */
function faultOf(log, options) {
  const files = log.bytes ? [{ name: log.name, bytes: () => log.bytes }] : [];
  return evaluate({ ...options, log: log.name ?? log }, { brief: true, files }).then(
    () => undefined,
    ({ message }) => message,
  );
}

const offered = (message, options = {}, columns = []) =>
  remediesFor(message, options, columns).map((own) => own.options);
const csv = (rows, encoding = 'utf8') => ({ name: 'log.csv', bytes: Buffer.from(Papa.unparse(rows), encoding) });
const data = [Object.keys(PLAIN[0]), ...PLAIN.map(Object.values)];
const BOOK = {
  name: 'log.xlsx',
  bytes: await writeExcelFile(['One', 'Two'].map((sheet) => ({ sheet, data }))).toBuffer(),
};

for (const [title, log, options, blamed, expected] of [
  [
    'last rows with no reason',
    panel(() => ({})),
    PANEL,
    'terminal',
    [{ episodeEnd: 'terminal' }, { episodeEnd: 'censored' }],
  ],
  [
    'an outcome on every row',
    panel((at) => ({ y: at >> 1 })),
    { ...PANEL, episodeEnd: 'terminal' },
    'rewardTiming',
    [{ rewardTiming: 'end' }, { rewardTiming: 'step' }],
  ],
  [
    'body weight',
    single((at) => ({ weight: 60 + (at % 30) })),
    SINGLE,
    'covariates',
    [{ covariates: ['x', 'weight'] }, { weight: '' }, { weight: 'weight' }],
  ],
  [
    'an id among the covariates',
    single((at) => ({ id: `P${at}` })),
    { ...SINGLE, covariates: ['x,id'] },
    'covariates',
    [{ covariates: ['x'] }],
  ],
  [
    'a word among outcomes',
    single((at) => (at === 5 ? { y: 'lost' } : {})),
    { ...SINGLE, dropMissing: true, missingValues: ['?'] },
    'reward',
    [{ missingValues: ['?', 'lost'] }],
  ],
  [
    'a status of 1 and 2',
    single((at) => ({ y: 1 + Number(at % 3 === 0), time: 1 + at })),
    { ...SINGLE, stop: 'time', terminal: 'd.y == 2' },
    'reward',
    [{ reward: 'd.y == 2', terminal: 'd.y == 2' }],
  ],
  [
    'a horizon past the follow-up',
    single((at) => ({ y: Number(at % 3 === 0), time: 1 + (at % 5) })),
    { ...SINGLE, stop: 'time', terminal: 'y', horizon: 9 },
    'horizon',
    [{ horizon: [4] }],
  ],

  [
    'a stray word among measurements',
    single((at) => ({ x: at === 5 ? 'ask' : at + 0.5 })),
    { ...SINGLE, missingValues: [] },
    'covariates',
    [{ missingValues: ['ask'] }],
  ],
  [
    'a detection limit',
    single((at) => ({ x: at === 5 ? '<0.5' : at + 0.5 })),
    SINGLE,
    'covariates',
    [{ covariates: ['x=number_in(d.x)', 'x_form=form_of(d.x)'] }],
  ],
  [
    'an id among all the columns',
    single((at) => ({ id: `P${at}` })),
    { ...SINGLE, covariates: ['*'] },
    'covariates',
    [{ covariates: ['*', '-id'] }],
  ],
  [
    'the outcome among the covariates',
    PLAIN,
    { ...SINGLE, covariates: ['x', 'y'] },
    'covariates',
    [{ covariates: ['x'] }],
  ],
  [
    'a sampling weight',
    single((at) => ({ wt: 1 + (at % 3) })),
    SINGLE,
    'weight',
    [{ covariates: ['x', 'wt'] }, { weight: 'wt' }, { weight: '' }],
  ],
  [
    'an overlooked propensity',
    single(() => ({ propensity: 0.5 })),
    SINGLE,
    'propensity',
    [{ propensity: 'propensity' }, { propensity: '' }],
  ],
  ['an overlooked ending', panel((at) => ({ done: at % 2 })), PANEL, 'terminal', [{ terminal: 'done' }]],
  [
    'imputed copies',
    single((at) => ({ '.imp': 1 + Number(at >= 40), '.id': at % 40 })),
    SINGLE,
    'cluster',
    [{ cluster: '.id' }, { where: ['d[".imp"] == 1'] }],
  ],
  ['a state that reads no column', PLAIN, { ...SINGLE, state: ['1 + 1'] }, 'state', [{ state: [''] }]],
  [
    'a dose',
    single((at) => ({ a: at + 0.5 })),
    { ...SINGLE, policy: 'as logged' },
    'action',
    [{ bins: ['a=q5'] }, { bins: ['a=none'] }],
  ],
  [
    'dates in no clear order',
    panel((at) => ({ t: at % 2 ? '02/01/2024' : '01/02/2024' })),
    ENDED,
    'dateOrder',
    [{ dateOrder: 'dmy' }, { dateOrder: 'mdy' }],
  ],
  [
    'a mark that may be decimal',
    csv(single((at) => ({ y: `${1 + (at % 9)},250` }))),
    SINGLE,
    'decimal',
    [{ decimal: 'point' }, { decimal: 'comma' }],
  ],
  [
    'another encoding',
    csv(
      single((at) => ({ x: at % 3 ? 'été' : 'hiver' })),
      'latin1',
    ),
    SINGLE,
    'encoding',
    [{ encoding: 'windows-1252' }],
  ],
  ['two likely sheets', BOOK, SINGLE, 'sheet', [{ sheet: 'One' }, { sheet: 'Two' }]],
  ['a sheet that is not there', BOOK, { ...SINGLE, sheet: 'Three' }, 'sheet', [{ sheet: 'One' }, { sheet: 'Two' }]],
  [
    'a whole history in each row',
    rowsOf(80, (at) => ({ x: at % 7, a_1: at % 2, a_2: (at >> 1) % 2, y: at % 11 })),
    SINGLE,
    'action',
    [{ wide: true }],
  ],
  [
    'a horizon past the tables',
    panel(() => ({})),
    {
      ...PANEL,
      episodeEnd: 'censored',
      covariates: undefined,
      state: ['x'],
      fit: 'tables',
      time: 'per-step',
      horizon: 5,
    },
    'horizon',
    [{ horizon: [2] }, { time: 'pooled' }],
  ],
] as const) {
  test(`the remedies for ${title} are offered, and each mends it`, async (t) => {
    const columns = Object.keys(log[0] ?? PLAIN[0]);
    const message = await faultOf(log, options);
    t.notRegex(inPageWords(message, columns), /--/);
    t.is(blamedFor(message, options, columns), blamed, message);
    t.deepEqual(offered(message, options, columns).slice(0, expected.length), expected, message);
    for (const remedy of expected) t.is(await faultOf(log, { ...options, ...remedy }), undefined);
  });
}

for (const [title, log, options, wording] of [
  ['a placeholder for a name', single((at) => ({ a: at + 0.5 })), { ...SINGLE, action: 'd.a / 3' }, /'NAME=q5'/],
  [
    'an article that is also a column',
    panel((at) => ({ site: at % 4 })),
    { ...ENDED, cluster: 'site' },
    /--cluster a column/,
  ],
] as const) {
  test(`${title} makes no button`, async (t) => {
    const message = await faultOf(log, options);
    t.regex(message, wording);
    t.deepEqual(offered(message, options, Object.keys(log[0])), []);
  });
}

const markov = (status, strongest) => ({ diagnostics: { markov: { status, strongest, pValue: 0.001 } } });
const beyond = (horizon) => ({ own: { stillRunning: 0.5, beyondHorizon: { horizon, lower: 1, upper: 1 } } });
const pooling = (cause) => ({ fit: 'pooled', own: { pooling: { cutShort: { cause, step: 0 } } } });
const REGRESSION = { fit: 'regression' };

for (const [title, parts, expected] of [
  ['a Markov test with no power', markov('untested'), [REGRESSION]],
  ['a failed Markov test', markov('failed', 'reward'), [REGRESSION, { fit: 'auto' }]],
  ['steps that differ', markov('failed', 'step'), [{ time: 'per-step' }, REGRESSION, { fit: 'auto' }]],
  ['little or no data', { own: { noData: 0.1, littleData: 0.3 } }, [REGRESSION, { minCount: FEW_ROWS }]],
  ['value past the horizon', beyond(20), [{ horizon: [20] }]],
  ['value without end', beyond(Infinity), [{ horizon: [Infinity] }]],
  ['a thin tail', { followUp: { column: 't', horizon: 5, atRisk: 3, thinAfter: 3.5 } }, [{ horizon: [3.5] }]],
  ['a lack of overlap', { own: { offers: [{ among: 'ward != "a"', share: 0.5 }] } }, [{ among: 'ward != "a"' }]],
  ['many pooled steps', { fit: 'pooled', horizon: 60 }, [{ hidden: 'fresh' }]],
  ...['past predicts', 'unlike steps', 'last step', 'timetable'].map(
    (cause) => [`pooling cut short (${cause})`, pooling(cause), [REGRESSION]] as const,
  ),
] as const) {
  test(`the finding of ${title} has its buttons`, (t) => {
    t.deepEqual(
      byHand(parts).diagnostics.findings.flatMap(({ remedy }) => offered(remedy)),
      expected,
    );
  });
}

/** Stands for whatever a message interpolates. */
const FILLED = '999';

/** Texts that only mention a value, and pieces of sentences that are tested whole above. */
const NOT_ADVICE = [
  'A dose is served',
  'in place of --reward-timing',
  'end pays one outcome',
  '--hidden lasting',
  'A rule of --depth',
  '"" for one state',
  'regression or auto',
  'per-step. If the test',
];

const ADVISED = {
  fit: ['regression', 'tables'],
  format: ['parquet', 'xlsx'],
  gamma: ['1'],
  gaps: ['censor', 'ignore'],
  holdout: ['0'],
  missingValues: [''],
  reward: ['1', `+${FILLED}`, `${FILLED} == 1`],
  state: [''],
  step: [''],
  terminal: ['', `${FILLED} > 0`],
  time: ['per-step', 'pooled'],
};

function textOf({ type, value, quasis, operator, left, right }) {
  if (type === 'Literal') return typeof value === 'string' ? value : undefined;
  if (type === 'TemplateLiteral') return quasis.map((part) => part.value.cooked).join(FILLED);
  return type === 'BinaryExpression' && operator === '+'
    ? (textOf(left) ?? FILLED) + (textOf(right) ?? FILLED)
    : undefined;
}

function textsIn(node) {
  if (typeof node !== 'object' || node === null) return [];
  return [textOf(node) ?? [], ...Object.values(node).map(textsIn)].flat();
}

// This reaches the messages that no run above provokes.
test('wherever the source gives a flag a value, that is read as advice', (t) => {
  const mentions = ['input', 'analysis', 'report/words']
    .flatMap((folder) => filesUnder(join(ROOT, 'dist/src', folder)))
    .filter((path) => path.endsWith('.js'))
    .flatMap((path) => textsIn(parse(readFileSync(path, 'utf8'), { ecmaVersion: 'latest', sourceType: 'module' })))
    .flatMap((text) => phrasesOf(text).map((phrase) => ({ ...phrase, text })))
    .filter(({ values }) => values?.some((value) => value !== FILLED));
  const unheeded = mentions.filter(
    ({ isAdvised, text }) => !isAdvised && !NOT_ADVICE.some((part) => text.includes(part)),
  );
  t.deepEqual(unheeded, []);

  const advice = mentions.filter(({ isAdvised }) => isAdvised);
  for (const [option, values] of Object.entries(ADVISED)) {
    const found = advice.filter((own) => own.option === option).flatMap((own) => own.values);
    t.deepEqual(
      values.filter((value) => !found.includes(value)),
      [],
      `no message advises these for ${option}`,
    );
  }
});
