import type { Side } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';

/** One side of one bound. Without a policy it asks about current practice. */
export interface Query {
  readonly policy?: NamedPolicy;
  readonly gamma: number;
  readonly delta: number;
  readonly side: Side;
}

export interface Answer {
  readonly value: number;
  readonly gap: number;
  /** The same on each bootstrap resample. Every query gets the same resamples, so differences are paired. */
  readonly replicates: Float64Array;
}

/** Computes bounds on one data set by one method. The analyses ask it for what they need, and run nothing themselves. */
export interface Bounder {
  values(queries: readonly Query[]): Promise<number[]>;
  withReplicates(queries: readonly Query[]): Promise<Answer[]>;
  /** One end of the interval for a value with these replicates. Absent when there is no bootstrap. */
  readonly limit?: (side: Side, value: number, replicates: Float64Array) => number;
}

export type Answers = Readonly<Record<Side, Answer>>;
