// What a method can say besides its bounds. These are parts of the stored result.
import type { Range, Unbounded } from '../model/objective.js';

export interface Diagnosis {
  /** The chance that an episode under the policy meets a decision with no data. */
  readonly noData: number;
  /** The part of `noData` that comes from censoring or lost outcomes leaving nobody to follow. */
  readonly lostToFollowUp?: number;
  /** The chance of meeting a pair with few rows or none. Absent for a table whose weights are not counts. */
  readonly littleData?: number;
  /** The chance that an episode is still running at the horizon. */
  readonly stillRunning: number;
  /** What a longer horizon adds at Γ = 1: an endless one, or twice as long if there is no discount. */
  readonly beyondHorizon?: Range & { readonly horizon: Unbounded };
  /** The states with the largest shares of the bounds' width. */
  readonly drivers?: readonly { readonly state: number; readonly share: number }[];
  /** The value at Γ = 1 by the outcome model alone, by normalised weights alone, and by both. */
  readonly estimators?: { readonly regression: number; readonly weighted: number; readonly doublyRobust: number };
  /** At each step from 0: the episodes logged there, and as how many they count once weighted to the policy. */
  readonly overlap?: readonly { readonly step: number; readonly episodes: number; readonly effective: number }[];
  /** Standardised mean differences between the rows that follow the policy and all rows, before and after weighting. */
  readonly balance?: readonly { readonly covariate: string; readonly before: number; readonly after: number }[];
  /** The share of a constant's loss that each model removes on held-out episodes. */
  readonly modelFit?: readonly { readonly model: 'action' | 'outcome' | 'censoring'; readonly explained: number }[];
  /** Covariates that alone all but decide the action or the outcome, as one recorded afterwards does. */
  readonly giveaways?: readonly { readonly covariate: string; readonly of: 'action' | 'outcome' }[];
  readonly pooling?: Pooling;
}

/** What one model for all steps needed, and how far it reached. */
export interface Pooling {
  /** The columns whose past it took in, where "action" and "reward" are the log's own. */
  readonly history: readonly string[];
  /** Whether it took in the step. */
  readonly hasTime: boolean;
  /** The rows that follow the policy, and as how many those of its scarcest action count once weighted to it. */
  readonly rows: number;
  readonly effectiveRows: number;
  /** From this step on there are no data: a check failed, the policy leaves the logged rows behind, or time matters and the log ends. */
  readonly cutShort?: { readonly cause: PoolingFailure | 'extrapolation' | 'drift'; readonly step: number };
}

/** Why steps cannot be pooled. A policy has a timetable if its choice depends on the step. An unstable model predicts what cannot be. */
export type PoolingFailure = 'past predicts' | 'unlike steps' | 'last step' | 'timetable' | 'unstable';

/** Odds ratios over the log's rows. Thin groups easily make `max` infinite. */
export interface Strength {
  /** What verdicts are held against: the largest that chance cannot explain, and at least `q90`. */
  readonly yardstick: Unbounded;
  readonly median: Unbounded;
  readonly q90: Unbounded;
  readonly q99: Unbounded;
  readonly max: Unbounded;
}

export interface ImpliedConfounding {
  readonly gamma: Strength;
  readonly delta: Strength;
}

export interface Verification {
  /** How many backups of one pair GLPK solved again. */
  readonly backups: number;
  readonly largestDifference: number;
  /** The most by which a witness leaves its boxes, misses the log, or misses its backup's value. */
  readonly largestViolation: number;
  /** Absent if nothing could be checked. */
  readonly passed?: boolean;
}
