import test from 'ava';
import fc from 'fast-check';

import { firstTest } from '../../src/app/view/columns.js';
import { inPageWords } from '../../src/app/words/messages.js';
import { blamedFor, remediesFor } from '../../src/app/words/remedies.js';
import { COMPARISONS, menusOf, menusText } from '../../src/app/words/rule-menus.js';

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

test('a new condition on negative numbers starts at a plain number', (t) => {
  const columns = [{ name: 'x', kind: 'number', distinct: 99, histogram: { from: -3000, to: 0, counts: [1, 5, 1] } }];
  const tests = [firstTest({ description: { columns, suggestion: { roles: [] } } }, 'x')];
  t.is(menusText({ name: '', cases: [{ action: '1', tests }] }), '1 if x >= -1500 else as logged');
});
