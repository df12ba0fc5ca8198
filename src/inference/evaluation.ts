import type { Strength, Verification } from '../methods/diagnosis.js';
import type { Range } from '../model/objective.js';
import type { Time } from '../model/table.js';

/** The result of `evaluate`, and a stored format: in JSON, Infinity is the string "inf". */
export interface Evaluation {
  readonly version: 1;
  /** `steady-state` bounds are per step, and `nkyb` has its own Γ and no Δ. */
  readonly method: 'any-confounder' | 'robust-mdp' | 'nkyb';
  readonly steadyState: boolean;
  /** The prior of the robust MDP's two-valued hidden factor. */
  readonly binary?: number;
  readonly confoundedSteps?: number;
  readonly horizon: number;
  readonly discount: number;
  readonly time: Time;
  readonly minCount?: number;
  /** Absent when there is no bootstrap, and then so is every interval. */
  readonly bootstrap?: { readonly replicates: number; readonly level: number; readonly clusters?: number };
  readonly seed: number;
  /** Current practice. Confounding does not bias it, so only missing data gives it a width. */
  readonly logged: Estimate;
  readonly bounds: readonly BoundRow[];
  readonly verdicts: readonly Verdict[];
  readonly benchmarks: readonly Benchmark[];
  readonly diagnostics: Diagnostics;
  readonly verification?: Verification;
  readonly data: DataSummary;
}

export interface Estimate extends Range {
  readonly ciLower?: number;
  readonly ciUpper?: number;
}

export interface BoundRow extends Estimate {
  readonly policy: string;
  readonly gamma: number;
  readonly delta: number;
  /** Present when a search or iteration stopped short: the exact bounds are at most this much tighter. */
  readonly gap?: number;
}

export interface Verdict {
  readonly policy: string;
  /** Against current practice, at Γ = 1 and before sampling error. */
  readonly verdict: 'better' | 'worse' | 'undecided';
  /** The Γ at which the verdict stops holding, at the largest Δ asked for: 1 if undecided, Infinity if it never does. */
  readonly tippingGamma: number;
  /** The same allowing for sampling error: 1 if that alone could explain the difference. */
  readonly tippingGammaCi?: number;
  /** The verdict in words, with the warning if the Markov test failed. */
  readonly sentence: string;
  /** The tipping Γ at each Δ, in order of Δ. Empty when undecided, and for NKYB. */
  readonly frontier: readonly { readonly delta: number; readonly gamma: number }[];
  /**
   * On request, for a contour plot: the bound that decides the verdict (the upper if `worse`, else the lower) at
   * `values[i][j]` for `gamma[i]` and `delta[j]`. Both axes ascend from 1, and the last Δ is Infinity.
   */
  readonly surface?: {
    readonly gamma: readonly number[];
    readonly delta: readonly number[];
    readonly values: readonly (readonly number[])[];
  };
}

/** The confounding that an observed covariate would be if it were hidden. */
export interface Benchmark {
  readonly column: string;
  readonly gamma: Strength;
  readonly delta: Strength;
  /** Each policy's bounds under a hidden factor as strong as the `yardstick`, and whether its verdict survives them. */
  readonly atYardstick: readonly (Range & { readonly policy: string; readonly verdictHolds: boolean })[];
}

export interface Diagnostics {
  /** Absent for a table, and for a log with too few consecutive rows to test. */
  readonly markov?: MarkovTest;
  readonly policies: readonly PolicyDiagnostics[];
  /** Everything above in words, each with its remedy. */
  readonly findings: readonly Finding[];
}

export interface MarkovTest {
  readonly passed: boolean;
  readonly pValue: number;
  /** What the past predicts most clearly, given the state; or `step` if the step's number predicts most. */
  readonly strongest: 'action' | 'reward' | 'next state' | 'luck' | 'step';
}

export interface PolicyDiagnostics {
  readonly policy: string;
  /** The chance that an episode under the policy meets a pair with no data. */
  readonly noData: number;
  /** The same for a pair with few rows or none. Absent for a table whose weights are not counts. */
  readonly littleData?: number;
  /** The chance that an episode is still running at the horizon. */
  readonly stillRunning: number;
  /** What a longer horizon adds at Γ = 1: an endless one, or twice as long if there is no discount. */
  readonly beyondHorizon?: Range & { readonly horizon: number };
  /** The parts of the interval's width at one cell of the grid. */
  readonly width: {
    readonly gamma: number;
    readonly delta: number;
    readonly confounding: number;
    readonly missingData: number;
    readonly sampling?: number;
  };
  /** The states with the largest shares of the bounds' width at that cell. */
  readonly drivers: readonly { readonly state: string; readonly share: number }[];
}

/** The remedy of a finding that needs none. Pages and the terminal leave it out. */
export const NO_REMEDY = 'None needed.';

export interface Finding {
  readonly topic: 'markov' | 'data' | 'horizon' | 'width' | 'drivers';
  readonly policy?: string;
  /** Whether it could change what the reader concludes. */
  readonly warning: boolean;
  readonly text: string;
  readonly remedy: string;
}

export interface DataSummary {
  /** How the data were understood, in words. */
  readonly description: string;
  /** The same as numbers. */
  readonly counts: object;
  /** The data's files and each policy's, by base name. */
  readonly files: readonly { readonly name: string; readonly sha256: string }[];
  /** The command that gives this result, quoted for a POSIX shell; absent for a library call. */
  readonly command?: string;
}
