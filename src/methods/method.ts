import type { z } from 'zod';

import type { BenchmarkColumn, Episodes } from '../model/episodes.js';
import type { Group } from '../model/group.js';
import type { Objective, Range, Side } from '../model/objective.js';
import type { Policy } from '../model/policy.js';
import type { Random, SeedPath } from '../model/random.js';
import type { Model, Time } from '../model/table.js';
import type { IndexedLog } from '../model/tabulate.js';
import type { Diagnosis, ImpliedConfounding, Verification } from './diagnosis.js';

type Later<T> = T | Promise<T>;

/** A data set, or one resample of it. Nothing here reveals the hidden factor. */
export interface Sample {
  /** Absent for a table of counts and for infinite data. */
  readonly episodes?: Episodes;
  /** How often each episode occurs in a resample. Absent for the data themselves. */
  readonly counts?: Int32Array;
  readonly time: Time;
  /** For a method's own random choices, such as folds. */
  readonly seed: SeedPath;
  /** The episodes with equal rows grouped. It is made on first use. */
  readonly log?: IndexedLog;
  /** Propensities and outcome laws by state and action. They are counted on first use. */
  readonly model: Model;
}

/** A policy's value under a hidden factor of some strength. */
export interface Question {
  readonly policy: Policy;
  readonly objective: Objective;
  /** Γ: the hidden factor moves the odds of an action by at most this factor. */
  readonly gamma: number;
  /** Δ: the same for what follows the action. */
  readonly delta: number;
  /** Only this many decisions are confounded, from the first. By default all. */
  readonly confoundedSteps?: number;
}

/** One side of a question. */
export interface Query extends Question {
  readonly side: Side;
}

export interface Bound {
  readonly value: number;
  /** The exact bound is at most this much tighter. Absent or 0 unless a search or an iteration stopped short. */
  readonly gap?: number;
}

/** A bound with what its interval needs. Every figure is in the rewards' own sign, whichever the side. */
export interface ScoredBound extends Bound {
  /**
   * Each episode's first-order effect: counting episode e 1 + ε times moves the bound by ε·scores[e]. That includes
   * its sampling weight, and is for one copy of a merged episode. Their total is 0, plus the allowance for fitting
   * pivots to the same rows. Without them the episodes are resampled.
   */
  readonly scores?: Float64Array;
  /** A standard error that no score shows. It is independent of them, and of any other bound's. */
  readonly unexplained?: number;
  /** How far outward one more row would move the bound, with the worst outcome, where it would hurt most. Not negative. */
  readonly imagined?: number;
  /**
   * For a single decision, by the table's pairs: how far outward a row with the worst reward would move the bound, and
   * how far inward one with the best would at least. A row moves both of two policies, so much of it cancels in a gain.
   */
  readonly imaginedByPair?: { readonly outward: Float64Array; readonly inward: Float64Array };
  /** The least and greatest value that the rewards allow, which no limit passes. */
  readonly possible?: Range;
}

/**
 * One way to bound a policy's value. Flags, the sweep schema, cache keys and the report's assumptions all derive from
 * this object. `Own` holds the values of the parameters that only it has.
 */
export interface Method<Fitted = unknown, Own = object> {
  readonly name: string;
  /** `import.meta.url` of the module that exports it. Without one it runs in the calling thread, and is never cached. */
  readonly module?: string;
  /** The parameters that change its result, from `PARAMETERS` or of its own. Without `gamma` it assumes Γ = 1. */
  readonly parameters: Readonly<Record<string, z.ZodType>>;
  readonly needs?: {
    /** It cannot use a table of counts, or infinite data. */
    readonly episodes?: boolean;
    /** It takes those episodes with identical ones merged into `copies`, which is faster. */
    readonly merged?: boolean;
  };
  /** Whether the hidden factor may last, or is new at each step. */
  readonly hidden: 'lasting' | 'fresh';
  /** The `fit` that selects it and that a result names: tables see only the state, and both regressions all that was recorded. */
  readonly family: 'tables' | 'regression' | 'pooled';
  /** Whether it pools the steps or fits each apart. By default it does as the sample's tables do. */
  readonly time?: Time;
  /** It is fitted only once: never on a resample if it has scores, and never again on another thread. */
  readonly isCostlyToFit?: boolean;
  /** Its bound is the weighted mean of a term for each episode, so a group's bound follows from its scores. */
  readonly averagesEpisodes?: boolean;
  /** What `details` has a bound for. By default each state. */
  readonly detailsBy?: 'state' | 'episode';
  /** The same method for a fresh factor, whose bounds are shown beside its own. */
  readonly fresh?: Method<Fitted, Own>;
  /** The option of `evaluate` that selects it. With `parameter`, the option's value is that parameter's. */
  readonly option?: { readonly name: string; readonly help: string; readonly parameter?: string };
  /** Its values are reward per step in the long run, not totals. */
  readonly perStep?: boolean;
  /** What a sweep's `"gamma": "true"` means to it, as the name of a fact. By default `trueGamma`. */
  readonly trueGamma?: string;
  /** What a verdict must state, as phrases that follow "the hidden factor". */
  assumptions?(own: Own): string[];

  /** Work that all queries share. Methods with the very same function share its result. */
  fit(this: void, sample: Sample): Later<Fitted>;
  bound(fitted: Fitted, query: Query & Own): Later<Bound>;
  /** `bound` together with its scores, which come from the same backward pass. */
  scores?(fitted: Fitted, query: Query & Own): Later<ScoredBound>;

  /**
   * The same fit for episodes that start as the group's do, still informed by all rows. With neither this nor
   * `averagesEpisodes`, the method is fitted again to the group alone.
   */
  among?(fitted: Fitted, group: Group): Fitted;

  /**
   * `scores` for one side of a gain over `rival`, without the hidden factor's effect on what the two earn before they first
   * differ. It bounds no value: only its difference from the rival's own has a meaning. Nothing if it cannot serve.
   */
  paired?(fitted: Fitted, query: Query & Own, rival: Policy, scored: boolean): Later<ScoredBound | undefined>;

  /** What limits the answer to a question: missing data, overlap, the horizon and so on. */
  diagnose?(fitted: Fitted, question: Question & Own): Later<Diagnosis>;
  /** The hidden factor that a recorded column would be. */
  benchmark?(fitted: Fitted, column: BenchmarkColumn, question: Question & Own): Later<ImpliedConfounding>;
  /** The bounds for an episode that starts in each state, or for each logged episode. */
  details?(fitted: Fitted, question: Question & Own): Later<{ lower: Float64Array; upper: Float64Array }>;
  /** Checks a sample of the work against an independent solver. */
  verify?(fitted: Fitted, questions: readonly (Question & Own)[], random: Random): Later<Verification>;
  /** The policy whose `side` is best: the greatest lower bound or, where lower is better, the least upper bound. */
  improve?(fitted: Fitted, query: Omit<Query, 'policy'> & Own): Later<Policy>;
}
