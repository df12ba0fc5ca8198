import test from 'ava';
import Papa from 'papaparse';

import { evaluationCsv } from '../../src/report/export.js';
import { improvementSummary } from '../../src/report/terminal/improvement.js';
import { summary } from '../../src/report/terminal/summary.js';
import { byHand } from './by-hand.js';

const rowAt = (gamma, text) =>
  text
    .split('\n')
    .map((line) => line.trim().split(/ {2,}/))
    .find(([first]) => first === gamma);

test('the terminal names the outcome, and gives the gain and the fresh bound, within 100 columns', (t) => {
  const text = summary(byHand(), { columns: 200, diagnostics: true });
  t.regex(text, /the chance of recovery over 5 steps; higher is better/);
  t.regex(text, /a gain of 0\.1000 \(95% interval 0\.0800 to 0\.1200\)/);
  t.deepEqual(rowAt('2×', text), [
    '2×',
    '0.3000',
    '0.7000',
    '0.2800 to 0.7200',
    '-0.1200 to 0.3200',
    '0.3500 to 0.6500',
  ]);
  t.true(text.split('\n').every((line) => line.length <= 100));
});

test('where lower is better, the worst case is the upper bound', (t) => {
  const text = summary(byHand({ outcome: { reward: 'cost', better: 'lower', isChance: false } }));
  t.regex(text, /expected total “cost” over 5 steps; lower is better/);
  t.deepEqual(rowAt('2×', text).slice(1, 3), ['0.7000', '0.3000']);
});

test('large values have thousands separators', (t) => {
  t.regex(summary(byHand({ logged: { lower: -1234567.8, upper: -1234567.8 } })), /Current practice: -1,234,568\./);
});

test('the CSV starts with the columns of version 1, and adds the gain, the fresh bound and the caveats', (t) => {
  const evaluation = byHand({ fitReason: 'asked' });
  const csv = evaluationCsv(evaluation);
  t.true(
    csv.startsWith(
      'policy,gamma,delta,lower,upper,ciLower,ciUpper,loggedLower,loggedUpper,verdict,tippingGamma,tippingGammaCi,markovPassed,',
    ),
  );
  t.like(Papa.parse(csv, { header: true, dynamicTyping: true }).data[1], {
    gamma: 2,
    delta: 'inf',
    lower: 0.3,
    gainCiLower: evaluation.bounds[1].gain.ciLower,
    freshUpper: 0.65,
    freshTippingGammaCi: 1.45,
    outcome: 'recovery',
    better: 'higher',
    baseline: 'current practice',
    sentence: evaluation.verdicts[0].sentence,
  });
});

test('each row of the CSV ends with the warnings on the log, its policy and the baseline, with their remedies', (t) => {
  const evaluation = byHand({ baseline: 'wait' });
  const finding = (policy, text, warning = true) => ({ policy, text, warning, remedy: 'Mend it.' });
  const findings = [
    finding(undefined, 'Log.'),
    finding('treat', 'Own.'),
    finding('treat', 'A note.', false),
    finding('other', 'Another’s.'),
    finding('wait', 'Rival.'),
  ];
  const { data, meta } = Papa.parse(evaluationCsv({ ...evaluation, diagnostics: { findings } }), { header: true });
  t.deepEqual(meta.fields.slice(-2), ['sentence', 'warnings']);
  t.is(data[1].warnings, 'Warning: Log. Mend it. Warning: Own. Mend it. Warning: wait: Rival. Mend it.');
  t.is(Papa.parse(evaluationCsv(evaluation), { header: true }).data[0].warnings, '');
});

test('improve says whether it wrote the candidate or current practice', (t) => {
  const improvement = { candidateStates: 3, episodes: { learnedOn: 1000, heldOut: 1000 }, evaluation: byHand() };
  const [certified, refused] = [true, false].map((certified) => improvementSummary({ ...improvement, certified }));
  t.regex(certified, /^The held-out episodes show a gain at Γ = 2, so the policy written is the candidate/);
  t.regex(refused, /^The held-out episodes do not show a gain at Γ = 2, so the policy written is current practice/);
  t.regex(
    improvementSummary({ ...improvement, candidateStates: 0 }),
    /^No safe change was found .* acts as logged\.\n$/,
  );
});
