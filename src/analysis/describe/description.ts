// What `describe` says of a file. All of it is plain data, which a worker can post.
import type { Analysis } from '../options.js';

export interface Description {
  readonly file: string;
  readonly rows: number;
  readonly columns: readonly ColumnSummary[];
  readonly suggestion: Suggestion;
}

export interface ColumnSummary {
  readonly name: string;
  /** As a covariate would be read. An `unclear` column would be refused, and `fault` says why. */
  readonly kind: 'number' | 'date' | 'duration' | 'category' | 'empty' | 'unclear';
  readonly fault?: string;
  /** What was written beside each number. */
  readonly unit?: string;
  readonly blanks: number;
  readonly distinct: number;
  /** For categories and for a few numbers, commonest first. A value that under 10 episodes have is not named. */
  readonly commonest: readonly { readonly label: string; readonly rows: number }[];
  /** Bars of equal width from the least value to the greatest. Dates are in days from 1970, and durations in days. */
  readonly histogram?: { readonly from: number; readonly to: number; readonly counts: readonly number[] };
}

export type Role =
  | 'episode'
  | 'step'
  | 'stop'
  | 'action'
  | 'reward'
  | 'state'
  | 'nextState'
  | 'terminal'
  | 'truncated'
  | 'weight'
  | 'propensity'
  | 'cluster'
  | 'covariate'
  /** Looks recorded after the decision, and so is not among the covariates. */
  | 'later'
  | 'unused';

export interface ColumnRole {
  /** In a wide file, a stem may stand for its numbered columns. */
  readonly name: string;
  readonly columns: readonly string[];
  readonly role: Role;
  /** Why, in a few words that name no flag. */
  readonly reason?: string;
}

export interface Suggestion {
  /** What a row is: one decision, one with a follow-up time, a step of an episode, a whole episode, or a count. */
  readonly shape: 'decision' | 'follow-up' | 'panel' | 'wide' | 'table';
  readonly roles: readonly ColumnRole[];
  /** For `evaluate`, with a first policy to try. It lacks only the file, and whatever is `missing`. */
  readonly options: Partial<Analysis>;
  /** The options for which the file offers nothing. */
  readonly missing: readonly ('action' | 'reward' | 'policy' | 'initial' | 'horizon')[];
  /** What was assumed and could change the answer, in sentences that name no flag, each with the option at stake. */
  readonly checks: readonly { readonly option: keyof Analysis; readonly text: string }[];
}
