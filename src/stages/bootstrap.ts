import { map, type MonoTypeOperatorFunction } from 'rxjs';

import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import type { Sample } from './sample.js';

/**
 * Stage 4: resamples of whole episodes, shared by every cell so that differences are paired. A worker redraws each from
 * its seed, which is faster than storing it. Infinite data and tables of counts pass through with none.
 */
export function bootstrap<S extends Sample>({
  replicates,
}: {
  readonly replicates: number;
}): MonoTypeOperatorFunction<S> {
  if (!Number.isInteger(replicates) || replicates < 0 || replicates > LIMITS.replicates) {
    throw new InputError(`The number of replicates must be a whole number from 0 to ${LIMITS.replicates}.`);
  }
  return map((sample) => (sample.units < Infinity ? { ...sample, replicates } : sample));
}
