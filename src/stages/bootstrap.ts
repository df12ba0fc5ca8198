import type { OperatorFunction } from 'rxjs';
import * as rx from 'rxjs';

import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Dataset } from './dataset.js';

/** Some of a data set's replicates. Replicate 0 is the data, and each later one a resample of whole episodes. */
export interface ReplicateRange {
  readonly first: number;
  readonly count: number;
  /** Set on the data if the next range is of their resamples. */
  readonly resamplesFollow?: boolean;
  /** Only the cells whose scores cannot give their interval are run on these. */
  readonly onlyIfNeeded?: boolean;
}

export interface BootstrapOptions extends Pick<ReplicateRange, 'onlyIfNeeded'> {
  readonly replicates: number;
}

export const DATA_ALONE: ReplicateRange = { first: 0, count: 1 };

/**
 * Stage 4: each data set as ranges of replicates, the data first. Every cell gets the same resamples, so differences are
 * paired. A worker redraws each from its seed, which is faster than storing it. Infinite data, tables of counts and a
 * single episode have nothing to resample.
 */
export function bootstrap<D extends Dataset>({
  replicates,
  onlyIfNeeded,
}: BootstrapOptions): OperatorFunction<D, D & { readonly range: ReplicateRange }> {
  if (!Number.isInteger(replicates) || replicates < 0 || replicates > LIMITS.replicates) {
    throw new InputError(`The number of replicates must be a whole number from 0 to ${LIMITS.replicates}.`);
  }
  const ranges: ReplicateRange[] = [
    { ...DATA_ALONE, resamplesFollow: true },
    { first: 1, count: replicates, onlyIfNeeded },
  ];
  return rx.mergeMap((dataset) => {
    const canResample = replicates > 0 && dataset.units > 1 && dataset.units < Infinity;
    return (canResample ? ranges : [DATA_ALONE]).map((range) => ({ ...dataset, range }));
  });
}
