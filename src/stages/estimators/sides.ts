import type { Side } from '../../estimators/problem.js';

export interface Sided {
  /** By default both. */
  readonly side?: Side | 'both';
}

export function wants({ side = 'both' }: Sided, wanted: Side): boolean {
  return side === 'both' || side === wanted;
}
