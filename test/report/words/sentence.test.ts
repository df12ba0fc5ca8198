import test from 'ava';

import { benchmarkText } from '../../../src/report/words/sentence.js';
import { benchmark, byHand } from '../by-hand.js';

const sentenceOf = (parts) => byHand(parts).verdicts[0].sentence;
const markov = (status) => ({
  diagnostics: { markov: { status, passed: false, pValue: 0.0001, strongest: 'reward' } },
});

test('a verdict leads with the Γ that allows for sampling error, rounded down, and has the fresh one beside it', (t) => {
  t.is(
    sentenceOf({}),
    'treat beats current practice unless a lasting hidden factor shifts the odds of an action by more than 1.32× ' +
      '(1.41× before sampling error). One that is new at each step would need 1.45×.',
  );
});

test('"however much" is said only if it survives sampling error too', (t) => {
  t.regex(sentenceOf({ verdict: { tippingGamma: Infinity } }), /more than 1\.32× \(no limit before sampling error\)/);
  t.regex(sentenceOf({ verdict: { tippingGamma: Infinity, tippingGammaCi: Infinity } }), /however much a lasting/);
  t.regex(sentenceOf({ verdict: { fresh: { tippingGamma: Infinity } } }), /new at each step could not overturn/);
});

test('an undecided verdict gives its cause and quotes no tipping point', (t) => {
  for (const cause of ['missing data', 'sampling error', 'no difference']) {
    const sentence = sentenceOf({ verdict: { verdict: 'undecided', cause }, delta: 2 });
    t.true(sentence.includes('cannot be told apart') && sentence.includes(cause));
    t.notRegex(sentence, /\d/);
  }
});

const CAVEATS = {
  'another baseline': [{ baseline: 'wait', verdict: { verdict: 'worse' } }, /^treat is worse than wait unless/],
  'no intervals': [{ noIntervals: 'switched off' }, /Sampling error is not allowed for/],
  'a fresh factor': [{ hidden: 'fresh' }, /assumes that the hidden factor is new at each step/],
  'a limit on Δ': [{ delta: 2 }, /assumes that the hidden factor shifts the chance of any later .* at most 2×/],
  'a method’s own assumption': [{ assumptions: ['is green'], confoundedSteps: 2 }, /is green and .* first 2 decisions/],
  'tables that were asked for': [{ fitReason: 'asked' }, /assumes that the state holds all that matters of the record/],
  'a Markov test with no power': [markov('untested'), /too little to test/],
  'a failed Markov test': [markov('failed'), /Do not rely on this.*fails the Markov test of that\.$/],
  'a table': [{ diagnostics: { markov: undefined, units: undefined } }, /a table cannot test/],
  'a failed verification': [{ verification: { passed: false } }, /Do not use them/],
};
for (const [name, [parts, caveat]] of Object.entries(CAVEATS)) {
  test(`a verdict states ${name}`, (t) => {
    t.regex(sentenceOf(parts), caveat);
    t.notRegex(sentenceOf({}), caveat);
  });
}

test('a failed Markov test is no caveat once regression has taken over', (t) => {
  const { verdicts, diagnostics } = byHand({ ...markov('failed'), fit: 'regression', fitReason: 'not markov' });
  t.is(verdicts[0].sentence, sentenceOf({}));
  t.false(diagnostics.findings.some(({ warning }) => warning));
});

test('a benchmark names the Δ that a verdict relies on to survive it', (t) => {
  const textOf = (...holds) => {
    const evaluation = byHand({ benchmarks: [benchmark('age', 1.64, 1.2, ...holds)] });
    return benchmarkText(evaluation, evaluation.benchmarks[0]);
  };
  t.regex(textOf(true, false), /Γ = 1\.64×.*would survive.*allowing for sampling error, but that relies on Δ = 1\.20×/);
  t.regex(textOf(true, true), /would survive.*whatever its Δ/);
  t.regex(textOf(false, false), /treat is better would not survive/);
});
