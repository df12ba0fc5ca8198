/** What a policy's value adds up. */
export interface Objective {
  /** `Infinity` needs a discount below 1. */
  readonly horizon: number;
  readonly discount: number;
  /** A chosen action with fewer rows than this in a state counts as unseen there. */
  readonly minCount?: number;
  /** Set for a bootstrap replicate, which must not be refused for what it lacks by chance. */
  readonly resampled?: boolean;
}

export interface Range {
  readonly lower: number;
  readonly upper: number;
}

export type Side = 'lower' | 'upper';

export function opposite(side: Side): Side {
  return side === 'lower' ? 'upper' : 'lower';
}

/** An upper bound is minus the lower bound of the negated rewards, so a method only ever minimises. */
export type Sign = 1 | -1;

export function signOf(side: Side): Sign {
  return side === 'lower' ? 1 : -1;
}

/** A difference below this share of the values is rounding. */
export const ROUNDING = 1e-10;

/** A number that may be Infinity, which files spell "inf". */
export type Unbounded = number;
