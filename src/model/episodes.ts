/** In place of a next state: nothing follows. */
export const END = -1;
/** In place of a next state: the episode goes on, but the log does not say where. */
export const CENSORED = -2;

/** Decisions in columns. States and actions are indices from 0; their labels are kept elsewhere. */
export interface Transitions {
  readonly stateCount: number;
  readonly actionCount: number;
  readonly state: Int32Array;
  readonly action: Int32Array;
  readonly reward: Float64Array;
  /** A state, `END` or `CENSORED`. */
  readonly next: Int32Array;
}

/** A log with each episode's rows together and in order. It never holds the hidden factor. */
export interface Episodes extends Transitions {
  /** Episode `e` is the rows from `episodeStart[e]` up to `episodeStart[e + 1]`. */
  readonly episodeStart: Int32Array;
  /** Decisions since the episode began: 0 on its first row, with a gap after a skipped visit. */
  readonly step: Int32Array;
  /** Each episode's cluster, from 0. When given, the bootstrap resamples whole clusters. */
  readonly cluster?: Int32Array;
  /** Where identical episodes have been merged, how many each stands for. */
  readonly copies?: Int32Array;
  /** Each episode's sampling weight, above 0 and scaled to a mean of 1. */
  readonly weight?: Float64Array;
  /** For each row, the logged probability of the action that was taken. */
  readonly propensity?: Float64Array;
  /** 1 for each censored row whose whole outcome is unknown: its reward, stored as 0, and whether it was an ending. */
  readonly lost?: Uint8Array;
  /** What was recorded at each decision besides the state, with a value for each row. */
  readonly covariates?: readonly Covariate[];
  /** The columns that make up the state, with a value for each state. Without them a state is one category. */
  readonly stateParts?: readonly Feature[];
}

/** A recorded column, as numbers. NaN is a blank, and a date counts days from 1970. */
export interface Feature {
  readonly name: string;
  readonly values: Float64Array;
  /** For categories: each value is an index into these. */
  readonly levels?: readonly string[];
}

export interface Covariate extends Feature {
  /** Named as a covariate; a continuous state column with no bins; or the exact values behind a binned one. */
  readonly origin: 'covariate' | 'continuous' | 'binned';
}

/** How a covariate was read, for the user to check. */
export interface CovariateReading {
  readonly name: string;
  /** Dates and durations count days. */
  readonly kind: 'number' | 'date' | 'duration' | 'category';
  /** Rows in use that have no value. */
  readonly blanks: number;
  /** How many categories there are. */
  readonly levels?: number;
  /** What was written beside each number, such as `kg`. */
  readonly unit?: string;
  /** For an unnamed expression of several columns, those columns. They are not adjusted for one by one. */
  readonly combines?: readonly string[];
}

/** Recorded columns to compare hidden factors with, as a level for each row of the episodes. */
export interface BenchmarkColumn {
  readonly name: string;
  readonly levelCount: number;
  /** From 0, or −1 where the value is missing. */
  readonly level: Int32Array;
  /** If it names one or more of the log's covariates, their names. The levels then say nothing. */
  readonly covariates?: readonly string[];
}

export function episodeCount(episodes: Episodes): number {
  return episodes.episodeStart.length - 1;
}

/** How many episodes there were before identical ones were merged. */
export function originalEpisodeCount(episodes: Episodes): number {
  return episodes.copies?.reduce((sum, count) => sum + count) ?? episodeCount(episodes);
}

export function copiesOf(episodes: Episodes): Int32Array {
  return episodes.copies ?? new Int32Array(episodeCount(episodes)).fill(1);
}

/** The number of steps in the longest episode. */
export function loggedSteps({ episodeStart, step }: Episodes): number {
  let longest = 0;
  for (let episode = 1; episode < episodeStart.length; episode++) {
    longest = Math.max(longest, step[episodeStart[episode] - 1] + 1);
  }
  return longest;
}

/** Whether no episode is known to go on past the log's last step. */
export function isEndedByClock(episodes: Episodes): boolean {
  const { next, step, lost } = episodes;
  const lastStep = loggedSteps(episodes) - 1;
  return next.every((to, row) => to === END || step[row] < lastStep || lost?.[row]);
}

export function discountedReturns(episodes: Episodes, discount: number, horizon = Infinity): Float64Array {
  const { episodeStart, step, reward } = episodes;
  const factor = Float64Array.from({ length: loggedSteps(episodes) }, (_, t) => (t < horizon ? discount ** t : 0));
  const returns = new Float64Array(episodeCount(episodes));
  for (let episode = 0; episode < returns.length; episode++) {
    for (let row = episodeStart[episode]; row < episodeStart[episode + 1]; row++) {
      returns[episode] += factor[step[row]] * reward[row];
    }
  }
  return returns;
}
