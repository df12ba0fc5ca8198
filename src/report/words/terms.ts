// What things are called, so that every output calls them the same.
import { least } from 'd3-array';

import type { Assessment, Estimate, Outcome, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import type { Range, Side } from '../../model/objective.js';
import { formatLevel, type Writer } from './format.js';

export function baselineName({ baseline }: Pick<Assessment, 'baseline'>): string {
  return baseline ?? 'current practice';
}

/** The result as it bears on one policy, which may have been fitted apart from the others. */
export function seenFrom<Result extends Assessment>(result: Result, policy: string): Result {
  const {
    fit = result.fit,
    fitReason = result.fitReason,
    nominal,
  } = result.verdicts.find((own) => own.policy === policy) ?? {};
  return {
    ...result,
    fit,
    fitReason,
    logged: nominal && result.baseline === undefined ? nominal.baseline : result.logged,
    benchmarks: result.benchmarks.filter(({ atYardstick }) => atYardstick.some((row) => row.policy === policy)),
  };
}

/** What a value measures and which way is better, to follow "Values are". */
export function valueMeaning({ outcome, steadyState, horizon, discount, followUp }: Assessment): string {
  const name = outcome.name ?? (outcome.reward === 'reward' ? 'reward' : `“${outcome.reward}”`);
  const span = horizon === Infinity ? 'an endless horizon' : counted(horizon, 'step');
  const measure = (): string => {
    if (steadyState) return `${name} per step in the long run`;
    if (followUp) {
      const until = `${followUp.column} = ${horizon}${discount < 1 ? `, discounted by ${discount} a unit` : ''}`;
      if (!followUp.isRate) return `the ${outcome.isChance ? 'chance of' : 'mean'} ${name} by ${until}`;
      const isTime = outcome.reward.trim() === '1';
      return `the restricted mean ${isTime ? (outcome.name ?? 'time without an ending') : `total ${name}`}, up to ${until}`;
    }
    if (horizon === 1) return `the ${outcome.isChance ? 'chance of' : 'mean'} ${name}`;
    const discounted = discount < 1 ? `, discounted by ${discount} a step` : '';
    return `the ${outcome.isChance ? 'chance of' : 'expected total'} ${name} over ${span}${discounted}`;
  };
  return `${measure()}; ${outcome.better} is better`;
}

/** The policy's value less the baseline's is no gain where lower is better. */
export function gainName({ better }: Outcome): string {
  return better === 'higher' ? 'gain' : 'change';
}

export function gainHeading(outcome: Outcome): string {
  return capitalised(gainName(outcome));
}

export function caseSides({ better }: Outcome): { worst: Side; best: Side } {
  return better === 'higher' ? { worst: 'lower', best: 'upper' } : { worst: 'upper', best: 'lower' };
}

export const GAMMA_MEANING = 'the most that a hidden factor shifts the odds of an action';

/** What Δ limits, to follow "shifts". */
export function deltaMeaning(assessment: Assessment): string {
  if (assessment.hidden === 'fresh') return 'the odds of an outcome';
  return `the chance of ${isSingleDecision(assessment) ? 'any outcome' : 'any later course of events'}`;
}

/** The Δ that verdicts are given at. */
export function largestDelta({ bounds }: Pick<Assessment, 'bounds'>): number {
  return bounds.reduce((largest, row) => Math.max(largest, row.delta), 1);
}

/** A stronger factor would dwarf the differences that a plot is to show. */
const MODEST_GAMMA = 1.25;

/** The Γ that plots with no axis for it are drawn at, if any above 1 was asked for. */
export function modestGamma({ bounds }: Assessment): number | undefined {
  const confounded = bounds.filter(({ gamma }) => gamma > 1);
  return least(confounded, (row) => Math.abs(Math.log(row.gamma / MODEST_GAMMA)))?.gamma;
}

/** The tipping point to lead with. */
export function sureGamma({ tippingGamma, tippingGammaCi }: Tipping): number {
  return tippingGammaCi ?? tippingGamma;
}

/** A verdict that tips under this Γ is fragile. */
const FRAGILE_GAMMA = 1.1;

export function isFragile(verdict: Tipping & Pick<Verdict, 'verdict'>): boolean {
  return verdict.verdict !== 'undecided' && sureGamma(verdict) < FRAGILE_GAMMA;
}

/** With one decision, a hidden factor cannot last or be new. */
export function isSingleDecision({ horizon, followUp }: Assessment): boolean {
  return horizon === 1 || followUp !== undefined;
}

/** Whether the bounds for a factor that is new at each step stand beside the lasting ones. */
export function showsFresh(assessment: Assessment): boolean {
  return assessment.bounds[0].fresh !== undefined && !isSingleDecision(assessment);
}

export function intervalName({ bootstrap }: Assessment): string | undefined {
  return bootstrap && `${formatLevel(bootstrap.level)} interval`;
}

/** A result of version 1 has intervals for its values, but none for its gains. */
export function gainIntervalName(assessment: Assessment): string | undefined {
  return assessment.bounds[0].gain.ciLower === undefined ? undefined : intervalName(assessment);
}

export function samplingText(isAllowedFor: boolean): string {
  return `${isAllowedFor ? 'allowing for' : 'before'} sampling error`;
}

/** Whether the bounds are apart at the precision that they are written with. */
export function hasWidth({ lower, upper }: Range, write: Writer): boolean {
  return write(lower) !== write(upper);
}

/** The interval if there is one, and otherwise the bounds. */
export function widest({ lower, upper, ciLower = lower, ciUpper = upper }: Estimate): Range {
  return { lower: ciLower, upper: ciUpper };
}

export function widestText(estimate: Estimate, write: Writer): string {
  return write(widest(estimate).lower, widest(estimate).upper);
}

/** "0.36 (95% interval 0.34 to 0.38)". */
export function estimateText(assessment: Assessment, estimate: Estimate, write: Writer): string {
  const { lower, upper, ciLower, ciUpper } = estimate;
  const interval = ciLower === undefined ? '' : ` (${intervalName(assessment)} ${write(ciLower, ciUpper)})`;
  return write(lower, upper) + interval;
}

export function capitalised(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}
