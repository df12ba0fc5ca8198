import type { Diagnosis, ImpliedConfounding, Verification } from '../methods/diagnosis.js';
import type { CovariateReading } from '../model/episodes.js';
import type { Range, Unbounded } from '../model/objective.js';
import type { Time } from '../model/table.js';
import type { OneOff } from '../model/policy.js';

/** The result of `evaluate`, and a stored format: in JSON, Infinity is the string "inf". Values keep the user's sign. */
export interface Evaluation {
  readonly version: 2;
  /** The hidden factor behind the top-level figures. */
  readonly hidden: 'lasting' | 'fresh';
  readonly fit: 'tables' | 'regression' | 'pooled';
  /** Why that fit was used. */
  readonly fitReason: FitReason;
  readonly method: string;
  /** What the method assumes, as phrases that follow "the hidden factor". A limit on Δ or on steps is not among them. */
  readonly assumptions: readonly string[];
  /** Values are per step in the long run. */
  readonly steadyState: boolean;
  /** The prior of the robust MDP's two-valued hidden factor. */
  readonly binary?: number;
  readonly confoundedSteps?: number;
  /** In steps or, with `followUp`, in the unit of its times. So is the discount. */
  readonly horizon: Unbounded;
  readonly followUp?: FollowUp;
  readonly discount: number;
  readonly time: Time;
  readonly minCount?: number;
  readonly outcome: Outcome;
  /** The policy that the others are compared with. Absent for current practice. */
  readonly baseline?: string;
  /** Whom every figure is for, if not everybody. A table has no episodes to count. */
  readonly among?: { readonly condition: string; readonly episodes?: number };
  /** Absent when sampling error is not allowed for, and then so is every interval. */
  readonly bootstrap?: { readonly replicates: number; readonly level: number; readonly clusters?: number };
  /** Why it is not: a table, no resamples allowed, or a single episode or cluster. */
  readonly noIntervals?: 'table' | 'switched off' | 'one unit';
  readonly seed: number;
  /** Current practice. Confounding does not bias it, so only missing data gives it a width. */
  readonly logged: Estimate;
  readonly bounds: readonly BoundRow[];
  readonly verdicts: readonly Verdict[];
  /** The same for each level of the columns that episodes were grouped by. */
  readonly groups?: readonly GroupResult[];
  /** The level of each group's intervals and verdicts, at which all of them hold together at `bootstrap.level`. */
  readonly groupLevel?: number;
  readonly heterogeneity?: readonly Heterogeneity[];
  /** The same at each of several horizons, in order. The last is `horizon`. */
  readonly curve?: readonly HorizonResult[];
  readonly benchmarks: readonly Benchmark[];
  readonly diagnostics: Diagnostics;
  readonly verification?: Verification;
  readonly data: DataSummary;
}

/** The figures for some of the episodes, or up to some horizon. Its tipping points are interpolated between values of Γ. */
export interface PartResult {
  readonly logged: Estimate;
  readonly bounds: readonly BoundRow[];
  readonly verdicts: readonly PartVerdict[];
}

export interface GroupResult extends PartResult {
  readonly by: string;
  /** A label, a range such as "[40,65)", "(blank)", or `WITHHELD` for all the rare levels together. */
  readonly level: string;
  /** Absent for a table. */
  readonly episodes?: number;
}

export interface HorizonResult extends PartResult {
  readonly horizon: Unbounded;
}

/** A test of whether a policy gains the same at every level of a column, if there is no hidden factor. */
export interface Heterogeneity {
  readonly by: string;
  readonly policy: string;
  /** Absent for a single level, and for a method whose intervals come only from resamples. */
  readonly pValue?: number;
}

/** Each episode is one decision, followed for a time. */
export interface FollowUp {
  /** The column or expression that gives the times. */
  readonly column: string;
  readonly horizon: Unbounded;
  /** The reward is earned for each unit of time, and not once at the ending. */
  readonly isRate: boolean;
  /** How many subjects had ended by the horizon, were censored before it, and were still followed. */
  readonly ended: number;
  readonly censored: number;
  readonly atRisk: number;
  /** The time after which few are at risk under some action, if that is before the longest. */
  readonly thinAfter?: number;
}

export type FitReason =
  /** By name, by a table, or by an option that only tables have. */
  | 'asked'
  /** Tables passed every check, or there was nothing to check. */
  | 'enough'
  | 'covariates'
  | 'continuous state'
  | 'propensities'
  | 'policy column'
  /** A group takes only some of a bin. */
  | 'split bin'
  | 'not markov'
  | 'coarse bins'
  | 'fine state'
  /** The horizon or the discount favours steps that tables would pool with later ones. */
  | 'early steps'
  | 'thin steps'
  | 'long horizon';

export interface Outcome {
  /** As the user named it, if they did. */
  readonly name?: string;
  /** The column or expression that gives the reward. */
  readonly reward: string;
  readonly better: 'higher' | 'lower';
  /** Every logged episode's total is 0 or 1 and nothing is discounted, so values are chances. */
  readonly isChance: boolean;
}

export interface Estimate extends Range {
  readonly ciLower?: number;
  readonly ciUpper?: number;
}

export interface Compared extends Estimate {
  /** The policy's value less the baseline's. */
  readonly gain: Estimate;
  /** The policy's value over the baseline's, where rewards are never negative. */
  readonly ratio?: Ratio;
}

/** It has no limit where the baseline's value may be 0. */
export interface Ratio {
  readonly lower: Unbounded;
  readonly upper: Unbounded;
  readonly ciLower?: Unbounded;
  readonly ciUpper?: Unbounded;
}

export interface BoundRow extends Compared {
  readonly policy: string;
  readonly gamma: Unbounded;
  readonly delta: Unbounded;
  /** The baseline's own bounds, unless it is current practice. */
  readonly baseline?: Estimate;
  /** The same under a factor that is new at each step, where `hidden` is `lasting`. */
  readonly fresh?: Compared;
  /** Present when a search or iteration stopped short: the exact bounds are at most this much tighter. */
  readonly gap?: number;
}

export interface Tipping {
  /** The Γ at which the verdict stops holding, at the largest Δ asked for: 1 if undecided, Infinity if it never does. */
  readonly tippingGamma: Unbounded;
  /** The same allowing for sampling error. */
  readonly tippingGammaCi?: Unbounded;
}

export interface PartVerdict extends Tipping {
  readonly policy: string;
  /** Against the baseline at Γ = 1, allowing for sampling error wherever that can be measured. */
  readonly verdict: 'better' | 'worse' | 'undecided';
  /** Why it is undecided: whichever of missing data and sampling error widens the gain more, if either does. */
  readonly cause?: 'missing data' | 'sampling error' | 'no difference';
  /** The policy's and the baseline's values at Γ = 1, whether or not that is in `bounds`. Version 1 lacked them. */
  readonly nominal?: Compared & { readonly baseline: Estimate };
  /** Where values are chances: the E-value of the ratio at Γ = 1, and of its interval's limit nearest 1. */
  readonly eValue?: { readonly value: Unbounded; readonly ci?: Unbounded };
}

export interface Verdict extends PartVerdict {
  /** Present where this policy was fitted apart from the first. */
  readonly fit?: Evaluation['fit'];
  readonly fitReason?: FitReason;
  readonly fresh?: Tipping;
  /** The verdict in words, with every caveat that could change it. */
  readonly sentence: string;
  readonly changes?: Changes;
  /** The tipping Γ at each Δ. Empty when undecided, for a method with no Δ, or if not wanted. */
  readonly frontier: readonly FrontierPoint[];
  /**
   * For the report's contour plot: the side of the gain that decides the verdict (the one nearer 0 or, if undecided,
   * the worst case) at `values[i][j]` for `gamma[i]` and `delta[j]`. Both axes ascend from 1, and the last Δ is Infinity.
   */
  readonly surface?: {
    readonly gamma: readonly Unbounded[];
    readonly delta: readonly Unbounded[];
    readonly values: readonly (readonly number[])[];
  };
  /** For the report: the gain up to each of some horizons, with no hidden factor and with one of strength `gamma`. */
  readonly overHorizon?: {
    readonly gamma: Unbounded;
    readonly gains: readonly { readonly horizon: Unbounded; readonly nominal: Estimate; readonly confounded: Range }[];
  };
}

export interface FrontierPoint {
  readonly delta: Unbounded;
  /** Before sampling error. */
  readonly gamma: Unbounded;
  /** Allowing for it: at the verdict's own Δ and, with a `surface`, at the others unless that takes resampling. */
  readonly gammaCi?: Unbounded;
}

/** A state or action in fewer episodes than this could single someone out. */
export const FEWEST_NAMED = 10;
/** Stands for the label of such a state or action, unless a policy names it. */
export const WITHHELD = `(under ${FEWEST_NAMED} episodes)`;

/** What a policy would have done differently from the baseline, at the logged decisions. */
export interface Changes {
  /** The share of the decisions, and of the episodes with at least one. A table has no episodes. */
  readonly decisions: number;
  readonly episodes?: number;
  /** The commonest changes, with their shares of all decisions. `state` is absent where more than it decides. */
  readonly commonest: readonly { readonly state?: string; readonly action: string; readonly share: number }[];
}

/** The confounding that a recorded column would be if it were hidden. */
export interface Benchmark extends ImpliedConfounding {
  readonly column: string;
  /** Each policy's bounds at the yardsticks of both Γ and Δ, and whether its verdict survives them and sampling error. */
  readonly atYardstick: readonly (Compared & {
    readonly policy: string;
    readonly verdictHolds: boolean;
    /** The same at the yardstick of Γ with no limit on Δ. Older results lack the bounds. */
    readonly holdsAtAnyDelta: boolean;
    readonly atAnyDelta?: Compared;
  })[];
}

export interface Diagnostics {
  /** Absent for a table, for single decisions, and where tables were never in question. */
  readonly markov?: MarkovTest;
  /** The independent episodes or clusters. Absent for a table. */
  readonly units?: number;
  /** The clock ends every episode that is followed to the end, so a longer horizon has no meaning. */
  readonly fixedFollowUp: boolean;
  /** For each policy and then, unless it is current practice, the baseline. */
  readonly policies: readonly PolicyDiagnostics[];
  /** Everything above in words, each with its remedy. */
  readonly findings: readonly Finding[];
}

export interface MarkovTest {
  /** `untested` if the log is too small for a test that finds nothing to mean anything. */
  readonly status: 'passed' | 'failed' | 'untested';
  /** True only if the status is `passed`. */
  readonly passed: boolean;
  readonly pValue: number;
  /** What the past predicts most clearly, given the state; or `step` if the step's number predicts most. */
  readonly strongest?: 'action' | 'reward' | 'next state' | 'luck' | 'step';
}

export interface PolicyDiagnostics extends Partial<Omit<Diagnosis, 'drivers'>> {
  readonly policy: string;
  readonly oneOff?: OneOff;
  /** Where it or the baseline lacks overlap, the groups for which neither does. */
  readonly offers?: readonly OverlapOffer[];
  /** The parts of the interval's width at one point of the grid. */
  readonly width: {
    readonly gamma: Unbounded;
    readonly delta: Unbounded;
    readonly confounding: number;
    readonly missingData: number;
    readonly sampling?: number;
  };
  /** The states with the largest shares of the bounds' width at that point. */
  readonly drivers: readonly { readonly state: string; readonly share: number }[];
}

export interface OverlapOffer {
  /** The group's condition, as an analysis takes it. */
  readonly among: string;
  /** Of the episodes that were asked about. */
  readonly share: number;
  /** Whom it leaves out, in words, and the action that they rarely take. Absent if it is those who took that action. */
  readonly lacking?: readonly { readonly where: string; readonly action: string }[];
}

/** The remedy of a finding that needs none. Pages and the terminal leave it out. */
export const NO_REMEDY = 'None needed.';

export interface Finding {
  readonly topic: 'markov' | 'data' | 'horizon' | 'width' | 'drivers' | 'overlap' | 'balance' | 'models' | 'estimators';
  readonly policy?: string;
  /** Whether it could change what the reader concludes. */
  readonly warning: boolean;
  readonly text: string;
  readonly remedy: string;
}

export interface DataSummary {
  /** How the data were understood and which fit was used, in words. */
  readonly description: string;
  /** The same as numbers. */
  readonly counts: object;
  /** How each covariate was read. Absent for a table, and in older results. */
  readonly covariates?: readonly CovariateReading[];
  /** The text of each policy, the baseline included, that is not a table of states. Older results lack it. */
  readonly rules?: readonly { readonly policy: string; readonly rule: string }[];
  /** The data's files and each policy's, by base name. */
  readonly files: readonly { readonly name: string; readonly sha256: string }[];
  /** The analysis file that gives this result from a folder holding those files. */
  readonly analysis?: Readonly<Record<string, unknown>>;
  /** The release of policy-bounds that made it. */
  readonly release?: string;
  /** The command that gives this result from that folder, quoted for a POSIX shell; absent for a library call. */
  readonly command?: string;
}

/** An evaluation before it is put into words. */
export type Assessment = Omit<Evaluation, 'verdicts' | 'diagnostics'> & {
  readonly verdicts: readonly Omit<Verdict, 'sentence'>[];
  readonly diagnostics: Omit<Diagnostics, 'findings'>;
};
