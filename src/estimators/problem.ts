export const METHODS = ['fqe', 'confounded-fqe', 'any-confounder', 'robust-mdp', 'robust-mdp-per-action'] as const;

/** `robust-mdp` is s-rectangular and `robust-mdp-per-action` (s,a)-rectangular; both have a two-valued `u`. */
export type Method = (typeof METHODS)[number];

export interface Confounding {
  /** By default `any-confounder`. */
  readonly method?: Method;
  /** Γ: the hidden factor moves the odds of an action by at most this factor. */
  readonly gamma: number;
  /** Δ: the same for the odds of an outcome. By default ∞. */
  readonly delta?: number;
  /** The robust MDPs' prior probability of one level. By default 0.5. */
  readonly p?: number;
  /** Only this many decisions are confounded, from the first. By default all. */
  readonly confoundedSteps?: number;
  /** The s-rectangular search in a state stops within this share of the state's loss. By default 1e-9. */
  readonly tolerance?: number;
  /** It also stops after this many splits, and still gives a valid bound. */
  readonly maxSplits?: number;
}

export const NO_CONFOUNDING: Confounding = { method: 'fqe', gamma: 1 };

export interface Objective {
  /** `Infinity` needs a discount below 1. */
  readonly horizon: number;
  readonly discount: number;
  /** A chosen action with fewer rows than this in a state counts as unseen there. */
  readonly minCount?: number;
  /**
   * Set for a bootstrap replicate, which also allows for what resampling cannot supply: rare outcomes that the log
   * missed and, if a pooled log has no ending at all, that a pair with no data ends the episode.
   */
  readonly resampled?: { readonly imaginedRows: readonly Uint8Array[] };
}

export type Side = 'lower' | 'upper';

/** An upper bound is minus the lower bound of the negated rewards, so everything below only ever minimises. */
export type Sign = 1 | -1;

export function signOf(side: Side): Sign {
  return side === 'lower' ? 1 : -1;
}
