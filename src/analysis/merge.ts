import { groups, sort, sum } from 'd3-array';

import type { Evaluation, PartResult } from '../inference/evaluation.js';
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
  const joined = <T extends PartResult>([own, ...later]: readonly T[]): T => ({
    ...own,
    bounds: inOrder([
      ...own.bounds,
      ...later.flatMap(({ bounds, logged }) => bounds.map((row) => ({ ...row, baseline: row.baseline ?? logged }))),
    ]),
    verdicts: inOrder([own, ...later].flatMap(({ verdicts }) => verdicts)),
  });
  const laterVerdicts = others.flatMap(({ verdicts, fit, fitReason }) =>
    verdicts.map((verdict) => ({ ...verdict, fit, fitReason })),
  );
  const diagnostics = parts.map((part) => part.diagnostics);
  const findings = diagnostics.flatMap((own) => own.findings);
  const checks = parts.flatMap(({ verification }) => verification ?? []);
  return {
    ...joined(parts),
    verdicts: inOrder([...first.verdicts, ...laterVerdicts]),
    groups: first.groups?.map((_, at) => joined(parts.map((part) => part.groups![at]))),
    heterogeneity: first.heterogeneity && inOrder(parts.flatMap((part) => part.heterogeneity!)),
    curve: first.curve?.map((_, at) => joined(parts.map((part) => part.curve![at]))),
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
