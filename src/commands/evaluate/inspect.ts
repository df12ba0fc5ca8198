import { greatest } from 'd3-array';

import type { Bounder } from '../../inference/bounder.js';
import type { Benchmark, PolicyDiagnostics } from '../../inference/evaluation.js';
import type { Comparison, Grid } from '../../inference/verdict.js';
import type { ImpliedConfounding, Verification } from '../../methods/diagnosis.js';
import type { Question } from '../../methods/method.js';
import { dataSample, fitted } from '../../methods/sample.js';
import type { BenchmarkColumn } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import type { Policy } from '../../model/policy.js';
import { randomStream } from '../../model/random.js';
import type { ChosenFit } from './choose-fit.js';
import { ownValues } from './choose-method.js';
import type { Evidence } from './evidence.js';
import type { EvaluateOptions, Settings } from './settings.js';

/** The width is explained at the Γ nearest this, a moderate amount of hidden bias. */
const FOCUS_GAMMA = 2;

/** The bounds for an episode that starts in one state, or for one logged episode. */
export type Detail = Readonly<Record<string, string | number>>;

/** What a method can say besides its bounds. */
export interface Inspector {
  diagnostics(grids: readonly Grid[]): Promise<PolicyDiagnostics[]>;
  benchmarks(bounder: Bounder, comparisons: readonly Comparison[]): Promise<Benchmark[]>;
  details(): Promise<Detail[]>;
  verification(): Promise<Verification>;
}

export async function inspector(
  { data, policies }: Evidence,
  { method, source, objective }: ChosenFit,
  settings: Settings,
  { summaryOnly }: EvaluateOptions,
): Promise<Inspector> {
  const fit = await fitted(method, dataSample(source, [settings.seed]));
  const { states } = data.labels;
  const questionOf = (policy: Policy, gamma: number, delta: number): Question => ({
    ...ownValues(settings, method),
    confoundedSteps: settings.confoundedSteps,
    policy,
    objective,
    gamma,
    delta,
  });
  const points = policies.flatMap((policy) =>
    settings.gamma.flatMap((gamma) => settings.delta.map((delta) => ({ policy, gamma, delta }))),
  );

  async function diagnose(grid: Grid): Promise<PolicyDiagnostics> {
    const [{ policy }] = grid;
    const width = widthOf(grid);
    // Only the drivers depend on Γ, and at 1 they cost next to nothing.
    const question = questionOf(policy, summaryOnly ? 1 : width.gamma, width.delta);
    const { drivers = [], ...diagnosis } = (await method.diagnose?.(fit, question)) ?? {};
    const named = summaryOnly ? [] : drivers.map(({ state, share }) => ({ state: states[state], share }));
    return { policy: policy.name, ...diagnosis, width, drivers: named };
  }

  /** What follows an action depends on the policy, so the strongest over the policies stands for all. */
  async function strengthOf(column: BenchmarkColumn): Promise<ImpliedConfounding> {
    const each = policies.map(async (policy) => method.benchmark!(fit, column, questionOf(policy, 1, Infinity)));
    return greatest(await Promise.all(each), ({ delta }) => delta.yardstick)!;
  }

  async function benchmark(
    column: BenchmarkColumn,
    bounder: Bounder,
    comparisons: readonly Comparison[],
  ): Promise<Benchmark> {
    const { gamma, delta } = await strengthOf(column);
    const atYardstick = comparisons.map(async (comparison) => {
      const { policy } = comparison;
      const [{ gap: _, ...limited }, unlimited] = await bounder.withIntervals(
        [delta.yardstick, Infinity].map((limit) => ({ policy, gamma: gamma.yardstick, delta: limit })),
      );
      const [verdictHolds, holdsAtAnyDelta] = [limited, unlimited].map(({ gain }) => comparison.survives(gain));
      return { policy: policy.name, ...limited, verdictHolds, holdsAtAnyDelta };
    });
    return { column: column.name, gamma, delta, atYardstick: await Promise.all(atYardstick) };
  }

  async function details(): Promise<Detail[]> {
    if (!method.details) throw new InputError(`The method ${method.name} has no bounds for --details. Leave it out.`);
    const nameOf = (index: number): Detail =>
      method.family === 'regression' && 'episodes' in data
        ? { episode: data.episodeLabel(index) }
        : { state: states[index] };
    const rows: Detail[] = [];
    for (const { policy, gamma, delta } of points) {
      const question = questionOf(policy, gamma, delta);
      const [{ lower, upper }, fresh] = [
        await method.details(fit, question),
        await method.fresh?.details?.(fit, question),
      ];
      lower.forEach((_, at) => {
        if (Number.isNaN(lower[at])) return;
        const beside = fresh && { freshLower: fresh.lower[at], freshUpper: fresh.upper[at] };
        rows.push({ policy: policy.name, gamma, delta, ...nameOf(at), lower: lower[at], upper: upper[at], ...beside });
      });
    }
    return rows;
  }

  async function verification(): Promise<Verification> {
    const questions = points.map(({ policy, gamma, delta }) => questionOf(policy, gamma, delta));
    const parts: Verification[] = [];
    for (const checked of [method, method.fresh]) {
      if (checked?.verify) parts.push(await checked.verify(fit, questions, randomStream([settings.seed, 'verify'])));
    }
    const backups = parts.reduce((sum, part) => sum + part.backups, 0);
    return {
      backups,
      largestDifference: Math.max(...parts.map((part) => part.largestDifference)),
      largestViolation: Math.max(...parts.map((part) => part.largestViolation)),
      passed: backups > 0 ? parts.every(({ passed }) => passed !== false) : undefined,
    };
  }

  return {
    diagnostics: (grids) => Promise.all(grids.map(diagnose)),
    benchmarks: (bounder, comparisons) =>
      Promise.all(
        ('episodes' in data ? data.benchmarkColumns : []).map((column) => benchmark(column, bounder, comparisons)),
      ),
    details,
    verification,
  };
}

function widthOf(grid: Grid): PolicyDiagnostics['width'] {
  const distance = (gamma: number): number => (gamma === 1 ? Infinity : Math.abs(Math.log(gamma / FOCUS_GAMMA)));
  const { gamma, delta, lower, upper, ciLower, ciUpper } = grid.reduce((best, point) =>
    distance(point.gamma) <= distance(best.gamma) ? point : best,
  );
  const missingData = grid[0].upper - grid[0].lower;
  return {
    gamma,
    delta,
    confounding: Math.max(0, upper - lower - missingData),
    missingData,
    sampling: ciUpper === undefined ? undefined : Math.max(0, ciUpper - ciLower! - (upper - lower)),
  };
}
