// Results made by hand, so that a test can set just the part whose wording it checks.
import { worded } from '../../src/report/words/worded.js';

const estimate = (lower, upper = lower) => ({ lower, upper, ciLower: lower - 0.02, ciUpper: upper + 0.02 });
const compared = (lower, upper = lower) => ({ ...estimate(lower, upper), gain: estimate(lower - 0.4, upper - 0.4) });
const strength = (yardstick) => ({ yardstick, median: 1.05, q90: 1.1, q99: yardstick, max: Infinity });

export function benchmark(column, gamma, delta, verdictHolds, holdsAtAnyDelta) {
  const atYardstick = [{ policy: 'treat', ...compared(0.45, 0.6), verdictHolds, holdsAtAnyDelta }];
  return { column, gamma: strength(gamma), delta: strength(delta), atYardstick };
}

/** "treat" is worth 0.5 against 0.4. `verdict`, `diagnostics` and `own`, its diagnostics, are merged into their parts. */
export function byHand({ verdict = {}, diagnostics = {}, own = {}, delta = Infinity, ...rest } = {}) {
  const policy = 'treat';
  const width = { gamma: 2, delta, confounding: 0.4, missingData: 0, sampling: 0.04 };
  return worded({
    version: 2,
    hidden: 'lasting',
    fit: 'tables',
    fitReason: 'enough',
    method: 'by-hand',
    assumptions: [],
    steadyState: false,
    horizon: 5,
    discount: 1,
    time: 'pooled',
    outcome: { name: 'recovery', reward: 'y', better: 'higher', isChance: true },
    bootstrap: { replicates: 200, level: 0.95 },
    seed: 1,
    logged: estimate(0.4),
    bounds: [
      { policy, gamma: 1, delta, ...compared(0.5), fresh: compared(0.5) },
      { policy, gamma: 2, delta, ...compared(0.3, 0.7), fresh: compared(0.35, 0.65) },
    ],
    verdicts: [
      {
        policy,
        verdict: 'better',
        tippingGamma: 1.417,
        tippingGammaCi: 1.329,
        fresh: { tippingGamma: 1.6, tippingGammaCi: 1.45 },
        nominal: { ...compared(0.5), baseline: estimate(0.4) },
        frontier: [],
        ...verdict,
      },
    ],
    benchmarks: [],
    diagnostics: {
      markov: { status: 'passed', passed: true, pValue: 0.4 },
      units: 2000,
      fixedFollowUp: false,
      policies: [{ policy, width, drivers: [], ...own }],
      ...diagnostics,
    },
    data: { description: 'Made by hand.', counts: {}, files: [] },
    ...rest,
  });
}
