import test from 'ava';
import fc from 'fast-check';

import { inPageWords } from '../../src/app/words/messages.js';
import { blamedFor, remediesFor } from '../../src/app/words/remedies.js';
import { COMPARISONS, menusOf, menusText } from '../../src/app/words/rule-menus.js';
import { evaluate } from '../../src/browser.js';

const rowsOf = (count, row) => Array.from({ length: count }, (_, at) => row(at));
const single = (own) => rowsOf(80, (at) => ({ x: at % 7, a: at % 2, y: (at * 5) % 11, ...own(at) }));
const panel = (own) => single((at) => ({ id: at >> 1, t: at % 2, a: (at >> 2) % 2, ...own(at) }));
const SINGLE = { action: 'a', reward: 'y', covariates: ['x'], policy: 'always 1', gamma: [1] };
const PANEL = { ...SINGLE, episode: 'id', step: 't' };

const faultOf = (log, options) =>
  evaluate({ ...options, log }, { brief: true }).then(
    () => undefined,
    ({ message }) => message,
  );

// Each message is the analysis's own, so a change to its wording that loses a remedy fails here.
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
] as const) {
  test(`the remedies for ${title} are offered, and each mends it`, async (t) => {
    const columns = Object.keys(log[0]);
    const message = await faultOf(log, options);
    t.notRegex(inPageWords(message, columns), /--/);
    t.is(blamedFor(message, options, columns), blamed, message);
    const remedies = remediesFor(message, options, columns).map((remedy) => remedy.options);
    t.deepEqual(remedies.slice(0, expected.length), expected, message);
    for (const remedy of expected) t.is(await faultOf(log, { ...options, ...remedy }), undefined);
  });
}

test('advice reads as settings', (t) => {
  t.is(
    inPageWords('Give --date-order dmy, mdy or ymd.'),
    'Set “Date order” to “Day, month, year”, “Month, day, year” or “Year, month, day”.',
  );
  t.is(
    inPageWords('If so, give --reward 1 --reward-timing step.'),
    'If so, set “Outcome” to “1” and “When the outcome counts” to “At every step”.',
  );
  t.is(
    inPageWords('Correct --state or, if it is so, give --wide.'),
    'Correct “State” or, if it is so, turn on “A whole history in each row”.',
  );
});

test('a table with no horizon is asked for one, where that can be given', (t) => {
  t.is(blamedFor('--table needs --horizon, since a table has no episodes to take it from.', {}, []), 'horizon');
});

test("a user's text is neither reworded nor taken for advice", (t) => {
  const message = 'The column "Give --fit tables" is empty.';
  t.is(inPageWords(message), message);
  t.deepEqual(remediesFor(message, {}, []), []);
});

test('an example with made-up columns or cuts is no remedy', (t) => {
  const offered = (message) => remediesFor(message, {}, ['y', 'age']).map(({ options }) => options);
  t.deepEqual(offered("Say what that is worth, as in --reward 'd.died ? 0 : d.y'."), []);
  t.deepEqual(offered("Group it with --bins 'age=q5' for quantiles or --bins 'age=10,20' for cut points."), [
    { bins: ['age=q5'] },
  ]);
});

test('any rule from the menus reads back as the same menus', (t) => {
  const awkward = fc.constantFrom(
    'if',
    'else',
    'as logged',
    'always',
    'column',
    'true',
    'and',
    'a: b',
    '007',
    '-1',
    '1.50',
    "it's",
    'a "b"',
    'x.y',
    'é',
  );
  const text = fc.oneof(awkward, fc.string({ minLength: 1 }));
  const action = fc.option(text, { nil: undefined });
  const condition = fc
    .record({ column: text, comparison: fc.constantFrom(...Object.keys(COMPARISONS)), value: text })
    .map((own) => ({ ...own, value: own.comparison.endsWith('null') ? '' : own.value }))
    // In an ordering, a number loses its final zeros.
    .filter(({ comparison, value }) => !/^[<>]/.test(comparison) || !/\.\d/.test(value));
  const cases = fc.array(fc.record({ action, tests: fc.array(condition, { minLength: 1, maxLength: 2 }) }), {
    maxLength: 2,
  });
  const rules = fc.record({ name: fc.constantFrom('', 'Treat early', 'if old'), cases, otherwise: action });
  const plain = (value) => JSON.parse(JSON.stringify(value ?? null));
  fc.assert(
    fc.property(rules, (rule) => void t.deepEqual(plain(menusOf(menusText(rule))), plain(rule))),
    { seed: 1, numRuns: 300 },
  );
});

test('the menus decline a rule that they cannot show', (t) => {
  for (const rule of [
    '1 if a > 1 or b > 1 else 0',
    '1 if a > b else 0',
    '1 if !(a > 1) else 0',
    'column model',
    'new.csv',
    '1 if',
  ])
    t.is(menusOf(rule), undefined, rule);
});
