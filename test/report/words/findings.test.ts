import test from 'ava';

import { byHand } from '../by-hand.js';

const findingOn = (topic, parts) => byHand(parts).diagnostics.findings.find((finding) => finding.topic === topic);

test('a failed Markov test blames the state, not a lasting factor, and points to regression', (t) => {
  const markov = { status: 'failed', passed: false, pValue: 0.002, strongest: 'next state' };
  const { warning, text, remedy } = findingOn('markov', { diagnostics: { markov } });
  t.true(warning);
  t.regex(text, /the state is not enough/);
  t.regex(remedy, /--fit regression/);
  t.notRegex(text + remedy, /\blast/);
});

test('a Markov test with no power has not passed', (t) => {
  t.notRegex(findingOn('markov', { diagnostics: { markov: { status: 'untested', pValue: 0.5 } } }).text, /pass/);
});

test('a longer horizon is urged only where follow-up is not fixed', (t) => {
  const own = { stillRunning: 0.5, beyondHorizon: { horizon: 2000, lower: 0.2, upper: 0.2 } };
  t.like(findingOn('horizon', { own }), { warning: true, remedy: 'If later rewards matter, try --horizon 2000.' });
  t.like(findingOn('horizon', { own, diagnostics: { fixedFollowUp: true } }), {
    warning: false,
    remedy: 'None needed.',
  });
});

const overlap = (...steps) => ({
  overlap: steps.map(([episodes, effective], step) => ({ step, episodes, effective })),
});
const balance = (after, effective) => ({
  ...overlap([5000, effective]),
  balance: [{ covariate: 'age', before: 0.5, after }],
});
const modelFit = (explained) => ({ modelFit: [{ model: 'outcome', explained }] });
const estimators = (regression, weighted) => ({ estimators: { regression, weighted, doublyRobust: 0.5 } });

const CHECKS = {
  data: [{ noData: 0.01 }, { noData: 0.2 }, /20% reach a history/],
  overlap: [
    overlap([2000, 900], [200, 100], [80, 12]),
    overlap([2000, 900], [1800, 12]),
    /1,800 episodes at decision 2 count as 12/,
  ],
  balance: [balance(-0.2, 50), balance(-0.2, 2000), /0\.50 .* before weighting \(age\), and 0\.20 after/],
  models: [modelFit(-0.01), modelFit(-0.2), /outcome model adds 20%/],
  estimators: [estimators(0.51, 0.7), estimators(0.4, 0.7), /0\.4000, inverse weighting 0\.7000 .* 0\.5000/],
};
for (const [topic, [sound, unsound, wording]] of Object.entries(CHECKS)) {
  test(`a regression's ${topic} check warns only when it should, with a remedy that needs no tables`, (t) => {
    t.false(findingOn(topic, { fit: 'regression', own: sound }).warning);
    const { warning, policy, text, remedy } = findingOn(topic, { fit: 'regression', own: unsound });
    t.deepEqual([warning, policy], [true, 'treat']);
    t.regex(text, wording);
    t.notRegex(remedy, /None needed|state|--min-count|--bins/);
  });
}

test('a column that gives away the outcome is named', (t) => {
  const { warning, text } = findingOn('models', { own: { giveaways: [{ covariate: 'discharge', of: 'outcome' }] } });
  t.true(warning);
  t.regex(text, /^discharge all but gives away the outcome/);
});
