import type { Field } from './field.js';

// What is known about a row, as bits.
export const TERMINAL = 1;
export const TRUNCATED = 2;
/** Its subject was lost to follow-up before its reward was known. */
export const OUTCOME_LOST = 4;
export const FILTERED = 8;
/** Left out for a missing value. */
export const SKIPPED = 16;
/** Its own state is terminal, so it records an arrival and not a decision. */
export const ARRIVED = 32;
/** Its episode's first row was skipped. */
export const WITHOUT_START = 64;
/** Its episode has a sampling weight of 0. */
export const WEIGHTLESS = 128;
export const LEFT_OUT = FILTERED | SKIPPED | ARRIVED | WITHOUT_START | WEIGHTLESS;

export function anyMarked(marks: Uint8Array, mark: number): boolean {
  for (let row = 0; row < marks.length; row++) if (marks[row] & mark) return true;
  return false;
}

const REMEDIES = {
  state: 'Fill it in, make the blank a state of its own (as in d.x ?? "unknown"), or give the column in --covariates.',
  action: 'Fill it in, or say what a blank means (as in d.x ?? "none").',
  reward: 'Fill it in, or give an expression that says what a blank is worth.',
  filter: 'Fill it in, or say what a blank means (as in d.x ?? 0).',
};

/** Dropping rows is never offered as the equal of the other remedies, since it biases the result. */
export function missingValue(field: Field, role: keyof typeof REMEDIES): string {
  const label = role === 'state' || role === 'action' ? ' If NA is a real label, give --missing-values "".' : '';
  return `the ${role} (${field.description}) is missing. ${REMEDIES[role]}${label}`;
}
