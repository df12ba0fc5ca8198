import type { Side } from '../../model/objective.js';

export interface Sided {
  /** By default both. */
  readonly side?: Side | 'both';
}

export function wants({ side = 'both' }: Sided, wanted: Side): boolean {
  return side === 'both' || side === wanted;
}
