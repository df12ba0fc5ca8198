const BACKUP_NAMES = ['fqe', 'confounded-fqe', 'any-confounder', 'robust-mdp', 'robust-mdp-per-action'] as const;

/** `robust-mdp` is s-rectangular and `robust-mdp-per-action` (s,a)-rectangular; both have a two-valued `u`. */
export type BackupName = (typeof BACKUP_NAMES)[number];

export interface Confounding {
  /** By default `any-confounder`. */
  readonly method?: BackupName;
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
