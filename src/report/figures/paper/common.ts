import { group } from 'd3-array';

import { quantile } from '../../../inference/interval.js';
import { distinct } from '../layer.js';
import type { Series } from '../panels.js';
import type { Reference } from '../references.js';
import { DISTINCT, DOTTED, MUTED } from '../theme.js';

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

/** An estimator has one look in every figure that does not colour by Δ. */
const ESTIMATORS: Readonly<Record<string, Series>> = {
  fqe: { label: 'Nominal (FQE)', colour: MUTED, dash: DOTTED },
  'confounded-fqe': { label: 'Confounded FQE', colour: DISTINCT[0] },
  'robust-mdp': { label: 'Robust MDP', colour: DISTINCT[1] },
  'any-confounder': { label: 'Any confounder', colour: DISTINCT[2] },
  nkyb: { label: 'NKYB', colour: DISTINCT[5] },
};

export const nameOf = ({ estimator }: Result): string => ESTIMATORS[estimator!].label;

export function estimatorSeries(rows: readonly Result[]): Series[] {
  return distinct(rows.map(({ estimator }) => ESTIMATORS[estimator!]));
}

export function byEnvironment<R extends Result>(rows: readonly R[]): [env: string, rows: R[]][] {
  return [...group(rows, ({ env }) => env!)];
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

/** The middle `share` of values in ascending order. */
export function percentileInterval(sorted: Float64Array, share = 0.95): [number, number] {
  return [quantile(sorted, (1 - share) / 2), quantile(sorted, (1 + share) / 2)];
}
