import type {
  BoundRow,
  Estimate,
  Evaluation,
  GroupResult,
  HorizonResult,
  PartResult,
  PartVerdict,
  Verdict,
} from '../inference/evaluation.js';
import type { ImproveResult } from '../inference/learned-rule.js';
import { toCsv } from './csv.js';
import { warningsOn, withRemedy } from './words/finding.js';
import { verdictIn } from './words/parts.js';
import { baselineName, capitalised, seenFrom } from './words/terms.js';

/** JSON with Infinity as "inf", where `JSON.stringify` would write null. */
export function toJson(value: unknown): string {
  return `${JSON.stringify(value, (_, part: unknown) => (part === Infinity ? 'inf' : part), 2)}\n`;
}

export const evaluationJson: (evaluation: Evaluation) => string = toJson;

/** The held-out episodes' result, as `evaluate --json` gives it, with the other fields beside its own. */
export function improvementJson({ evaluation, ...improvement }: ImproveResult): string {
  return toJson({ ...evaluation, ...improvement });
}

/**
 * A tidy table with a row for each policy, Γ and Δ, and then the same for each group and each earlier horizon. Every
 * result has the same columns.
 */
export function evaluationCsv(evaluation: Evaluation): string {
  const { groups = [], curve = [] } = evaluation;
  const rows = [evaluation, ...groups, ...curve.slice(0, -1)].flatMap((part) =>
    part.bounds.map((row) => tidyRow(seenFrom(evaluation, row.policy), part, row)),
  );
  return toCsv(Object.keys(rows[0]), rows);
}

function tidyRow(
  evaluation: Evaluation,
  part: PartResult & Partial<GroupResult & HorizonResult>,
  row: BoundRow,
): Record<string, unknown> {
  const { outcome, hidden, fit, among, groupLevel, heterogeneity, bootstrap, diagnostics } = evaluation;
  const { by, level, episodes, horizon = evaluation.horizon } = part;
  const { policy, gamma, delta, lower, upper, ciLower, ciUpper } = row;
  const own: PartVerdict & Partial<Verdict> = verdictIn(part, policy);
  const { verdict, cause, tippingGamma, tippingGammaCi, nominal, eValue, fresh, sentence } = own;
  const logged = nominal && evaluation.baseline === undefined ? nominal.baseline : part.logged;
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
    ...prefixed('ratio', row.ratio),
    eValue: eValue?.value,
    eValueCi: eValue?.ci,
    horizon,
    among: among?.condition,
    by,
    level,
    episodes: episodes ?? among?.episodes,
    confidence: by === undefined ? bootstrap?.level : groupLevel,
    heterogeneityP: heterogeneity?.find((test) => test.by === by && test.policy === policy)?.pValue,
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
