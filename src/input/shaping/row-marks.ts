import type { Field } from './field.js';

// What is known about a row, as bits.
export const TERMINAL = 1;
export const TRUNCATED = 2;
export const FILTERED = 4;
/** Left out for a missing value. */
export const SKIPPED = 8;
/** Its own state is terminal, so it records an arrival and not a decision. */
export const ARRIVED = 16;
/** Its episode's first row was skipped. */
export const WITHOUT_START = 32;
export const LEFT_OUT = FILTERED | SKIPPED | ARRIVED | WITHOUT_START;

export function countInUse(marks: Uint8Array): number {
  let count = 0;
  for (let row = 0; row < marks.length; row++) if (!(marks[row] & LEFT_OUT)) count++;
  return count;
}

export function missingValue(field: Field, role: string): string {
  const fill = role === 'reward' || role === 'filter' ? ', say what a blank means (as in d.x ?? 0)' : '';
  const label = fill ? '' : ' If a text such as NA is a real label, give --missing-values "".';
  return `the ${role} (${field.description}) is missing. Fill it in${fill}, or skip such rows with --drop-missing.${label}`;
}
