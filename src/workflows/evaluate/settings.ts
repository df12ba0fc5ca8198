import type { Evaluation } from '../../analysis/evaluation.js';
import type { Confounding, Objective } from '../../estimators/problem.js';
import type { Covariate } from '../../model/episodes.js';
import type { Labels } from '../../model/labels.js';
import type { Model } from '../../model/table.js';
import type { IndexedLog } from '../../model/tabulate.js';

/** A user's data, read and tabulated. */
export interface Evidence {
  readonly model: Model;
  /** Absent for a table. */
  readonly log?: IndexedLog;
  readonly covariates: readonly Covariate[];
  readonly labels: Labels;
}

/** An analysis with every default filled in. */
export interface Settings extends Pick<Evaluation, 'method' | 'steadyState' | 'binary' | 'confoundedSteps' | 'seed'> {
  readonly objective: Objective;
  readonly gamma: readonly number[];
  readonly delta: readonly number[];
  readonly replicates: number;
  readonly level: number;
  readonly verify?: boolean;
  readonly surface?: boolean;
  readonly workers?: number;
}

/** The backup's settings at one cell; none for NKYB, which has no backup. */
export function confoundingAt(settings: Settings, gamma: number, delta: number): Confounding | undefined {
  const { method, binary: p, confoundedSteps } = settings;
  return method === 'nkyb' ? undefined : { method, gamma, delta, p, confoundedSteps };
}
