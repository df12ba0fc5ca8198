// A policy's value a over the baseline's b. Its interval is made for a / (a + b), which stays between 0 and 1 when either
// is 0. For rare events that is the proportion behind the exact conditional interval for a ratio of rates.
import type { Query } from '../methods/method.js';
import { opposite, ROUNDING, signOf } from '../model/objective.js';
import type { Policy } from '../model/policy.js';
import { certain, chainRule, type ScoredEstimate } from './estimate.js';
import type { SampleEstimator } from './estimator.js';
import type { Estimate, Verdict } from './evaluation.js';

/** A side of a / (a + b), where `b` is the opposite side and neither can be negative. */
export function portion(a: ScoredEstimate, b: ScoredEstimate): ScoredEstimate {
  const total = a.value + b.value;
  const edge = a.side === 'lower' ? 0 : 1;
  if (!(total > 0)) return certain(edge, a.side, a.scores && new Float64Array(a.scores.length));
  return { ...chainRule(a, b.value / total ** 2, b, -a.value / total ** 2), value: a.value / total, edge };
}

/** The same from the gain, in which what the two policies share has cancelled, unless their own bounds say more. */
export async function portionOf(
  estimator: SampleEstimator,
  query: Query,
  { own, gain }: Record<'own' | 'gain', ScoredEstimate>,
  policy: Policy,
): Promise<ScoredEstimate> {
  const { side } = query;
  const rival = await estimator.baseline({ ...query, policy, side: opposite(side) });
  const apart = portion(own, rival);
  // The same gain is a larger share of a smaller baseline.
  const b = gain.value >= 0 ? rival : await estimator.baseline({ ...query, policy });
  const total = 2 * b.value + gain.value;
  const value = (b.value + gain.value) / total;
  if (!(value >= 0 && value <= 1) || signOf(side) * (apart.value - value) > ROUNDING) return apart;
  return { ...chainRule(gain, b.value / total ** 2, b, -gain.value / total ** 2), value, edge: apart.edge };
}

/** From a / (a + b) to a / b. */
export function ratioFrom({ lower, upper, ciLower, ciUpper }: Estimate): Estimate {
  const odds = (share: number): number => Math.max(0, share) / Math.max(0, 1 - share);
  return {
    lower: odds(lower),
    upper: odds(upper),
    ciLower: ciLower && odds(ciLower),
    ciUpper: ciUpper && odds(ciUpper),
  };
}

/** VanderWeele and Ding's E-value, for the end of a risk ratio's bounds and of its interval that is nearest 1. */
export function eValueOf({ lower, upper, ciLower, ciUpper }: Estimate): Verdict['eValue'] {
  const nearest = (from: number, to: number): number => {
    const ratio = Math.max(1, from, 1 / to);
    return ratio + Math.sqrt(ratio * (ratio - 1));
  };
  return { value: nearest(lower, upper), ci: ciLower === undefined ? undefined : nearest(ciLower, ciUpper!) };
}
