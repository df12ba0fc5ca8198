import type { Evaluation } from '../inference/evaluation.js';
import { toCsv } from './csv.js';

const COLUMNS = [
  'policy',
  'gamma',
  'delta',
  'lower',
  'upper',
  'ciLower',
  'ciUpper',
  'loggedLower',
  'loggedUpper',
  'verdict',
  'tippingGamma',
  'tippingGammaCi',
  'markovPassed',
];

/** JSON with Infinity as "inf", where `JSON.stringify` would write null. */
export function toJson(value: unknown): string {
  return `${JSON.stringify(value, (_, part: unknown) => (part === Infinity ? 'inf' : part), 2)}\n`;
}

export function evaluationJson(evaluation: Evaluation): string {
  return toJson(evaluation);
}

/** A tidy table with a row for each policy, Γ and Δ. */
export function evaluationCsv({ bounds, logged, verdicts, diagnostics }: Evaluation): string {
  const shared = { loggedLower: logged.lower, loggedUpper: logged.upper, markovPassed: diagnostics.markov?.passed };
  return toCsv(
    COLUMNS,
    bounds.map((row) => ({ ...shared, ...verdicts.find(({ policy }) => policy === row.policy), ...row })),
  );
}
