import test from 'ava';
import fc from 'fast-check';

import { logFromRows } from '../../src/input/log.js';
import { toCsv } from '../../src/report/csv.js';
import { policyCsv } from '../../src/analysis/policy-file.js';
import { AS_LOGGED, decisionRule, ruleAt } from '../../src/model/policy.js';
import { policyOn, saved } from '../input/support.js';

const { labels: LABELS } = await logFromRows(
  ['a', 'b', 'c'].map((state) => ({ state, action: state === 'a' ? 'treat' : 'wait', reward: 0 })),
);
const AWKWARD = [
  '__proto__',
  '=1+1',
  "'=1+1",
  '+3',
  '-x',
  '-2.5',
  '@me',
  '*',
  "'*",
  "'",
  'a,b',
  'a;b',
  '"q"',
  'x\ny',
  '007',
  '7',
];

function ruleOf(...actions) {
  return decisionRule(actions.length, (state) => [[actions[state], 1]]);
}

test('a policy that does not depend on time has no step column, and lists only its departures', (t) => {
  const rules = [ruleOf(AS_LOGGED, 0, AS_LOGGED), ruleOf(AS_LOGGED, 0, AS_LOGGED)];
  t.is(policyCsv({ rules }, LABELS), 'state,action\nb,treat\n*,*\n');
});

test('a step is listed only where it differs from the last rule', (t) => {
  const rules = [ruleOf(1, 0, AS_LOGGED), ruleOf(AS_LOGGED, 0, AS_LOGGED)];
  t.is(policyCsv({ rules }, LABELS), 'step,state,action\n0,a,wait\n*,b,treat\n*,*,*\n');
});

for (const [shape, options] of Object.entries({
  'one column': { state: 'text' },
  'several columns, bins and lags': { state: 'text,size', bins: ['size=q3'], previousAction: true },
  'columns named as those of a policy': { state: 'state=text,step=size % 2,action=size % 3,probability=size % 1' },
  'unnamed expressions': { state: ['-d.size', 'd.size > 3'], action: 'choice,size % 2' },
})) {
  test(`any policy over ${shape} is read back exactly`, async (t) => {
    const rows = AWKWARD.map((text, size) => ({
      episode: size >> 2,
      text,
      size,
      choice: AWKWARD.at(-size),
      reward: size,
    }));
    const { labels } = await logFromRows(rows, { action: 'choice', episodeEnd: 'terminal', ...options });
    const action = fc.integer({ min: AS_LOGGED, max: labels.actions.length - 1 });
    const mixture = fc
      .tuple(fc.uniqueArray(action, { minLength: 2, maxLength: 2 }), fc.double({ min: 1e-9, max: 0.999, noNaN: true }))
      .map(([[a, b], share]) => [
        [a, share],
        [b, 1 - share],
      ]);
    const choice = fc.oneof(
      fc.constant([[AS_LOGGED, 1]]),
      action.map((only) => [[only, 1]]),
      mixture,
    );
    const count = labels.states.length;
    const rule = fc
      .array(choice, { minLength: count, maxLength: count })
      .map((all) => decisionRule(count, (state) => all[state]));
    const schedule = fc.array(fc.nat(2), { minLength: 1, maxLength: 7 });
    await fc.assert(
      fc.asyncProperty(fc.tuple(rule, rule, rule), schedule, async (pool, picks) => {
        const policy = { rules: picks.map((pick) => pool[pick]) };
        const read = await policyOn(saved(policyCsv(policy, labels)), { labels });
        for (let step = 0; step < 9; step++) t.deepEqual(ruleAt(read, step), ruleAt(policy, step));
      }),
      { seed: 1, numRuns: 25 },
    );
  });
}

test('text that a spreadsheet would run stays text, and numbers stay numbers', (t) => {
  const values = ['=A1', '+1', '-x', '@x', '=1\n2', '-2.5', -3, Infinity, null];
  t.is(
    toCsv(
      ['v', 'constructor'],
      values.map((v) => ({ v })),
    ),
    `v,constructor\n"'=A1",\n"'+1",\n"'-x",\n"'@x",\n"'=1\n2",\n-2.5,\n-3,\ninf,\n,\n`,
  );
});
