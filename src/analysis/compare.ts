import { cross } from 'd3-array';

import type { BoundRow, PartResult, Tipping } from '../inference/evaluation.js';
import { eValueOf } from '../inference/ratio.js';
import { type Bounder, compared, Comparison, estimateOf, type Grid, type Point } from '../inference/verdict.js';
import { ROUNDING } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Inquiry } from './inquiry.js';
import { outcomeOf } from './premises.js';

interface Compared {
  readonly comparisons: readonly Comparison[];
  /** Each policy's and then, unless it is current practice, the baseline's. */
  readonly grids: readonly Grid[];
  /** The figures, given each policy's tipping point and, to stand beside its own, its grid for a fresh factor. */
  readonly part: (tippings: readonly Tipping[], fresh?: readonly Grid[]) => PartResult;
}

/** Sets each policy against the baseline at every Γ and Δ that was asked for. */
export async function compare(
  inquiry: Inquiry,
  bounder: Bounder,
  mended = (grid: Grid): Grid => grid,
): Promise<Compared> {
  const { policies, practice, baseline, settings } = inquiry;
  const pointsOf = (policy: NamedPolicy): Point[] =>
    cross(new Set([1, ...settings.gamma]), settings.delta, (gamma, delta) => ({ policy, gamma, delta }));
  // One request, so that a method that resamples draws each resample once.
  const bounded = baseline ? [...policies, baseline] : policies;
  const [logged, ...answers] = await bounder.withIntervals([
    { policy: practice, gamma: 1, delta: settings.delta.at(-1)! },
    ...bounded.flatMap(pointsOf),
  ]);
  const grids = bounded.map((policy) => mended(answers.filter((answer) => answer.policy === policy)));
  const baselineGrid = grids.at(policies.length);
  const { better, isChance } = outcomeOf(inquiry);
  const tie = ROUNDING * (inquiry.scale + Math.abs(logged.lower));
  const comparisons = policies.map((_, at) => new Comparison(bounder, grids[at], better, tie));

  const part: Compared['part'] = (tippings, fresh) => ({
    logged: estimateOf(logged),
    bounds: comparisons
      .flatMap(({ grid }, at) => rowsOf(grid, fresh?.at(at), baselineGrid))
      .filter(({ gamma }) => settings.gamma.includes(gamma)),
    verdicts: comparisons.map(({ policy, verdict, cause, grid: [nominal] }, at) => ({
      policy: policy.name,
      verdict,
      cause,
      ...tippings[at],
      nominal: { ...compared(nominal), baseline: estimateOf(baselineGrid?.[0] ?? logged) },
      eValue: isChance && nominal.ratio ? eValueOf(nominal.ratio) : undefined,
    })),
  });
  return { comparisons, grids, part };
}

function rowsOf(grid: Grid, fresh?: Grid, baseline?: Grid): BoundRow[] {
  return grid.map(({ policy, gamma, delta, ...answer }, at) => ({
    policy: policy.name,
    gamma,
    delta,
    ...compared(answer),
    baseline: baseline && estimateOf(baseline[at]),
    fresh: fresh && compared(fresh[at]),
    gap: answer.gap > ROUNDING * Math.abs(answer.lower) ? answer.gap : undefined,
  }));
}
