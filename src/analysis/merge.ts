import { groups, sort, sum } from 'd3-array';

import type { Evaluation } from '../inference/evaluation.js';
import type { Verification } from '../methods/diagnosis.js';

/**
 * One result from those of policies that were fitted apart. Its top level is the first's, and each other policy carries
 * its own fit and its own baseline's value.
 */
export function mergeEvaluations(parts: readonly Evaluation[], policies: readonly { name: string }[]): Evaluation {
  const [first, ...others] = parts;
  if (others.length === 0) return first;
  const places = new Map(policies.map(({ name }, place) => [name, place]));
  const inOrder = <T extends { policy: string }>(rows: readonly T[]): T[] =>
    sort(rows, ({ policy }) => places.get(policy) ?? Infinity);
  const laterBounds = others.flatMap(({ bounds, logged }) =>
    bounds.map((row) => ({ ...row, baseline: row.baseline ?? logged })),
  );
  const laterVerdicts = others.flatMap(({ verdicts, fit, fitReason }) =>
    verdicts.map((verdict) => ({ ...verdict, fit, fitReason })),
  );
  const diagnostics = parts.map((part) => part.diagnostics);
  const findings = diagnostics.flatMap((own) => own.findings);
  const checks = parts.flatMap(({ verification }) => verification ?? []);
  return {
    ...first,
    bounds: inOrder([...first.bounds, ...laterBounds]),
    verdicts: inOrder([...first.verdicts, ...laterVerdicts]),
    benchmarks: parts.flatMap(({ benchmarks }) => benchmarks),
    diagnostics: {
      ...first.diagnostics,
      markov: diagnostics.find(({ markov }) => markov)?.markov,
      policies: inOrder(
        firstOfEach(
          diagnostics.flatMap((own) => own.policies),
          ({ policy }) => policy,
        ),
      ),
      findings: firstOfEach(findings, ({ policy, text }) => JSON.stringify([policy, text])),
    },
    verification: checks.length > 0 ? mergeVerifications(checks) : undefined,
  };
}

export function mergeVerifications(parts: readonly Verification[]): Verification {
  const backups = sum(parts, (part) => part.backups);
  return {
    backups,
    largestDifference: Math.max(...parts.map((part) => part.largestDifference)),
    largestViolation: Math.max(...parts.map((part) => part.largestViolation)),
    passed: backups > 0 ? parts.every(({ passed }) => passed !== false) : undefined,
  };
}

function firstOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return groups(items, keyOf).map(([, [item]]) => item);
}
