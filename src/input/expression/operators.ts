import type { Notation } from '../values/notation.js';
import { canonicalLabel, remembering } from '../values/text.js';
import { RowError } from '../values/value.js';
import { asDate } from './functions.js';
import { asNumber, asText, holds, type Present, sameText, sameValue } from './operands.js';

export const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '**': (a, b) => a ** b,
};

export const ORDERINGS: Record<string, (a: number, b: number) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const looksLikeDate = remembering((text) => /\d[-/.]\d+[-/.]\d|^\d{4}-\d\d$/.test(text));

export function arithmetic(operator: string, notation: Notation): (a: Present, b: Present) => number {
  const apply = ARITHMETIC[operator];
  return (a, b) => {
    const result = apply(asNumber(a, notation), asNumber(b, notation));
    if (!Number.isNaN(result)) return result;
    throw new RowError(`${asText(a)} ${operator} ${asText(b)} has no value. Guard it with test ? a : b.`);
  };
}

/** Orders numbers or dates. Other text is refused, since "high" < "low" is never what was meant. */
export function ordering(operator: string, notation: Notation): (a: Present, b: Present) => boolean {
  const test = ORDERINGS[operator];
  return (a, b) =>
    typeof a === 'string' && typeof b === 'string' && (looksLikeDate(a) || looksLikeDate(b))
      ? test(asDate(a), asDate(b))
      : holds(test, a, b, notation);
}

/** Quoted text is compared as a label, so that "007" is not 7. */
export function equality(textual: boolean, notation: Notation): (a: Present, b: Present) => boolean {
  if (textual) {
    // The cell has been through `value`, which makes a number of "(1)", so the quoted text must be too.
    const label = remembering((text) => canonicalLabel(String(notation.value(text) ?? text)));
    return (a, b) => a === b || sameText(typeof a === 'string' ? label(a) : a, typeof b === 'string' ? label(b) : b);
  }
  return (a, b) => (typeof a === 'number' && typeof b === 'number' ? a === b : sameValue(a, b, notation));
}
