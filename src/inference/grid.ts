import type { NamedPolicy } from '../model/policy.js';
import type { Answers, Bounder } from './bounder.js';
import type { BoundRow, Estimate } from './evaluation.js';

import { ROUNDING } from '../model/objective.js';

export interface GridCell {
  readonly gamma: number;
  readonly delta: number;
  readonly answers: Answers;
}

/** Current practice and each policy's grid, which always includes Γ = 1, in one pass over the resamples. */
export async function answerGrid(
  bounder: Bounder,
  policies: readonly NamedPolicy[],
  axes: { readonly gamma: readonly number[]; readonly delta: readonly number[] },
): Promise<{ logged: Answers; grids: GridCell[][] }> {
  const cells = [...new Set([1, ...axes.gamma])].flatMap((gamma) => axes.delta.map((delta) => ({ gamma, delta })));
  const asked = [
    { gamma: 1, delta: Infinity },
    ...policies.flatMap((policy) => cells.map((cell) => ({ policy, ...cell }))),
  ];
  const answers = await bounder.withReplicates(
    asked.flatMap((cell) => [{ ...cell, side: 'lower' } as const, { ...cell, side: 'upper' } as const]),
  );
  const at = (index: number): Answers => ({ lower: answers[2 * index], upper: answers[2 * index + 1] });
  const grids = policies.map((_, policy) =>
    cells.map((cell, index) => ({ ...cell, answers: at(1 + policy * cells.length + index) })),
  );
  return { logged: at(0), grids };
}

export function estimateOf({ limit }: Bounder, { lower, upper }: Answers): Estimate {
  return {
    lower: lower.value,
    upper: upper.value,
    ciLower: limit?.('lower', lower.value, lower.replicates),
    ciUpper: limit?.('upper', upper.value, upper.replicates),
  };
}

export function boundRow(bounder: Bounder, policy: string, { gamma, delta, answers }: GridCell): BoundRow {
  const gap = Math.max(answers.lower.gap, answers.upper.gap);
  return {
    policy,
    gamma,
    delta,
    ...estimateOf(bounder, answers),
    gap: gap > ROUNDING * Math.abs(answers.lower.value) ? gap : undefined,
  };
}
