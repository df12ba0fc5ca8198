import type { Side } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Compared } from './evaluation.js';

/** A policy under a hidden factor of some strength. */
export interface Point {
  readonly policy: NamedPolicy;
  readonly gamma: number;
  readonly delta: number;
  /** By default both. The other side's figures are then absent. */
  readonly side?: Side;
  /** By default the analysis's own. */
  readonly horizon?: number;
}

export interface Answer extends Compared {
  readonly gap: number;
}

/** One method on one data set, against one baseline. Verdicts ask it for what they need, and run nothing themselves. */
export interface Bounder {
  bounds(points: readonly Point[]): Promise<Answer[]>;
  /** The same with intervals, if sampling error is allowed for. */
  withIntervals(points: readonly Point[]): Promise<Answer[]>;
}
