import test from 'ava';

import rulesByGamma from '../../pipelines/harmful-rule.js';

test('the rule learned at Γ = 1 is certified and does harm, and that at the true Γ gains what it promises', async (t) => {
  const [naive, robust] = await rulesByGamma({ episodes: 6000, trueGamma: 2, gammas: [1, 2] });
  t.true(naive.certifiedGain > 0 && naive.trueGain < 0);
  t.true(robust.certifiedGain > 0 && robust.trueGain >= robust.certifiedGain);
  t.regex(robust.rule, /^1 if age < \d+ else as logged$/);
});
