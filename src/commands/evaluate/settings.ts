import type { DataSummary, Evaluation } from '../../inference/evaluation.js';
import type { Objective } from '../../model/objective.js';
import type { Confounding } from '../../methods/tables/problem.js';
import type { BenchmarkColumn } from '../../model/episodes.js';
import type { Labels } from '../../model/labels.js';
import type { Model } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';
import { DEFAULT_SEED } from '../../stages/sample.js';
import type { CheckedAnalysis } from './analysis.js';

const DEFAULT_GAMMAS = [1, 1.1, 1.25, 1.5, 2, 3, 5, 10];

/** A user's data, read and tabulated. */
export interface Evidence {
  readonly model: Model;
  /** Absent for a table. */
  readonly log?: IndexedLog;
  readonly benchmarkColumns: readonly BenchmarkColumn[];
  readonly labels: Labels;
}

/** How to run an analysis. Nothing here changes a bound. */
export interface RunOptions {
  /** Threads for a large job; by default one for each core. */
  readonly workers?: number;
  /** Also compute each verdict's `surface`, which the report's contour plot needs. */
  readonly surface?: boolean;
  /** Called once the data are read, before the bounds are computed. */
  readonly onRead?: (data: DataSummary) => void;
}

/** An analysis with every default filled in. */
export interface Settings
  extends RunOptions, Pick<Evaluation, 'method' | 'steadyState' | 'binary' | 'confoundedSteps' | 'seed'> {
  readonly objective: Objective;
  readonly gamma: readonly number[];
  readonly delta: readonly number[];
  readonly replicates: number;
  readonly level: number;
  readonly verify?: boolean;
}

export function settingsOf(
  analysis: Omit<CheckedAnalysis, 'policy'>,
  objective: Objective,
  options: RunOptions,
): Settings {
  const {
    gamma = DEFAULT_GAMMAS,
    delta = [Infinity],
    binary,
    confoundedSteps,
    nkyb,
    steadyState = false,
    verify,
  } = analysis;
  const { bootstrap: replicates = 200, level = 0.95, seed = DEFAULT_SEED } = analysis;
  const ascending = (values: readonly number[]): number[] => [...new Set(values)].sort((a, b) => a - b);
  return {
    ...options,
    method: nkyb ? 'nkyb' : binary === undefined ? 'any-confounder' : 'robust-mdp',
    gamma: ascending(gamma),
    delta: ascending(delta),
    steadyState,
    binary,
    confoundedSteps,
    objective,
    replicates,
    level,
    seed,
    verify,
  };
}

/** The backup's settings at one cell; none for NKYB, which has no backup. */
export function confoundingAt(settings: Settings, gamma: number, delta: number): Confounding | undefined {
  const { method, binary: p, confoundedSteps } = settings;
  return method === 'nkyb' ? undefined : { method, gamma, delta, p, confoundedSteps };
}
