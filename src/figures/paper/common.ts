import type { Reference } from '../references.js';
import { groupBy } from '../rows.js';

/** The columns of the stages' rows that the paper's figures read. */
export interface Result {
  readonly env?: string;
  readonly estimator?: string;
  readonly gamma?: number;
  readonly delta?: number;
  readonly p?: number;
  readonly horizon?: number;
  readonly lower?: number;
  readonly upper?: number;
}

/** A lower bound with its bootstrap replicates, in ascending order. */
export interface Resampled extends Result {
  readonly replicates: Float64Array;
}

/** What is known exactly about an environment. */
export interface Known {
  readonly env: string;
  readonly horizon: number;
  readonly behaviourValue: number;
  readonly trueValue: number;
  readonly persistentTrueValue: number;
}

export const ESTIMATOR_NAMES: Readonly<Record<string, string>> = {
  fqe: 'Nominal (FQE)',
  'confounded-fqe': 'Confounded FQE',
  'any-confounder': 'Any confounder',
  'robust-mdp': 'Robust MDP',
  nkyb: 'NKYB',
};

export const nameOf = ({ estimator }: Result): string => ESTIMATOR_NAMES[estimator!];

export function byEnvironment<R extends Result>(rows: readonly R[]): [env: string, rows: R[]][] {
  return [...groupBy(rows, ({ env }) => env!)];
}

/** Sets plain FQE's row apart from the bounds, as a line to compare them with. */
export function splitNominal<R extends Result>(rows: readonly R[]): { nominal: Reference[]; bounds: R[] } {
  return {
    nominal: rows
      .filter(({ estimator }) => estimator === 'fqe')
      .map(({ lower }) => ({ label: 'nominal', value: lower! })),
    bounds: rows.filter(({ estimator }) => estimator !== 'fqe'),
  };
}
