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
}

/** An observed column that is not part of the state, as a level for each row of the episodes. */
export interface Covariate {
  readonly name: string;
  readonly levelCount: number;
  /** From 0, or −1 where the value is missing. */
  readonly level: Int32Array;
}

export function episodeCount(episodes: Episodes): number {
  return episodes.episodeStart.length - 1;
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
