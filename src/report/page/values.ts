import type { Evaluation } from '../../inference/evaluation.js';
import { rangeFormat } from '../words/format.js';

/** Writes values, and ranges of them, with a true minus sign. */
export function valueWriter(evaluation: Evaluation): (from: number, to?: number) => string {
  const format = rangeFormat(evaluation);
  return (from, to) => format(from, to).replaceAll('-', '−');
}

/** What a value measures, to follow "A value is". */
export function valueMeaning({ steadyState, horizon, discount }: Evaluation): string {
  if (steadyState) return 'the reward per step in the long run';
  const span = horizon === Infinity ? 'with no end' : horizon === 1 ? 'of one decision' : `over ${horizon} steps`;
  return `the expected total reward ${span}${discount < 1 ? `, with each step worth ${discount} of the one before` : ''}`;
}
