import type { BoundRow, Estimate, Evaluation } from '../inference/evaluation.js';
import { toCsv } from './csv.js';
import { warningsOn, withRemedy } from './words/findings.js';
import { baselineName, capitalised, seenFrom } from './words/terms.js';

/** JSON with Infinity as "inf", where `JSON.stringify` would write null. */
export function toJson(value: unknown): string {
  return `${JSON.stringify(value, (_, part: unknown) => (part === Infinity ? 'inf' : part), 2)}\n`;
}

export const evaluationJson: (evaluation: Evaluation) => string = toJson;

/** A tidy table with a row for each policy, Γ and Δ. Every result has the same columns. */
export function evaluationCsv(evaluation: Evaluation): string {
  const rows = evaluation.bounds.map((row) => tidyRow(seenFrom(evaluation, row.policy), row));
  return toCsv(Object.keys(rows[0]), rows);
}

function tidyRow(evaluation: Evaluation, row: BoundRow): Record<string, unknown> {
  const { logged, outcome, hidden, fit, verdicts, diagnostics } = evaluation;
  const { policy, gamma, delta, lower, upper, ciLower, ciUpper } = row;
  const { verdict, cause, tippingGamma, tippingGammaCi, fresh, sentence } = verdicts.find(
    (own) => own.policy === policy,
  )!;
  return {
    policy,
    gamma,
    delta,
    lower,
    upper,
    ciLower,
    ciUpper,
    loggedLower: logged.lower,
    loggedUpper: logged.upper,
    verdict,
    tippingGamma,
    tippingGammaCi,
    markovPassed: diagnostics.markov?.passed,
    markov: diagnostics.markov?.status,
    cause,
    hidden,
    fit,
    outcome: outcome.name ?? outcome.reward,
    better: outcome.better,
    baseline: baselineName(evaluation),
    ...prefixed('baseline', row.baseline ?? logged),
    ...prefixed('gain', row.gain),
    ...prefixed('fresh', row.fresh),
    ...prefixed('freshGain', row.fresh?.gain),
    freshTippingGamma: fresh?.tippingGamma,
    freshTippingGammaCi: fresh?.tippingGammaCi,
    sentence,
    warnings: warningsOn(evaluation, policy)
      .map((finding) => `Warning: ${withRemedy(finding)}`)
      .join(' '),
  };
}

function prefixed(prefix: string, estimate?: Estimate): Record<string, unknown> {
  const parts = ['lower', 'upper', 'ciLower', 'ciUpper'] as const;
  return Object.fromEntries(parts.map((part) => [prefix + capitalised(part), estimate?.[part]]));
}
