import { loneDate, readDate } from '../values/dates.js';
import type { Notation } from '../values/notation.js';
import { canonicalLabel, folded, remembering } from '../values/text.js';
import { asText, flagOfText, type Present, RowError } from '../values/value.js';
import { quoted } from '../wording.js';

type Test = (a: Present, b: Present) => boolean;

export const foldedText = remembering(folded);
const isDate = remembering((text) => readDate(text) !== undefined);
const isIsoDate = remembering((text) => /^\d{4}-\d\d-\d\d/.test(text) && isDate(text));

export function asNumber(operand: Present, notation: Notation): number {
  if (typeof operand === 'number') return operand;
  if (typeof operand !== 'object') return notation.number(operand);
  if (operand.least === operand.greatest) return operand.least;
  throw new RowError(`the bin ${operand.label} has no single value. Compare the column with a cut point instead.`);
}

/** A number is what `timestamp` gives. */
export function asDate(operand: Present, { dateOrder }: Notation): number {
  return typeof operand === 'number' && Math.abs(operand) > 1e10 ? operand : loneDate(asText(operand), dateOrder);
}

/** Orders numbers or dates. Other text is refused, since "high" < "low" is never what was meant. */
export function ordering(test: (a: number, b: number) => boolean, notation: Notation): Test {
  return (a, b) =>
    typeof a === 'string' && typeof b === 'string' && (isDate(a) || isDate(b))
      ? test(asDate(a, notation), asDate(b, notation))
      : holds(test, a, b, notation);
}

/** Of operands as they are spelled. Quoted text is compared as a label, so that "007" is not 7. */
export function equality(textual: boolean, notation: Notation): Test {
  const valueOf = (operand: Present): Present =>
    typeof operand === 'string' ? (notation.value(operand) ?? operand) : operand;
  const label = remembering((text) => canonicalLabel(asText(valueOf(text))));
  const labelOf = (operand: Present): Present => (typeof operand === 'string' ? label(operand) : operand);
  return (a, b) => {
    if (a === b || (typeof a === 'number' && typeof b === 'number')) return a === b;
    const texts = typeof a === 'string' && typeof b === 'string';
    if (texts && (isIsoDate(b) ? isDate(a) : isIsoDate(a) && isDate(b)))
      return asDate(a, notation) === asDate(b, notation);
    if (!textual) return sameValue(valueOf(a), valueOf(b), notation);
    const same = sameText(labelOf(a), labelOf(b));
    if (!same || !texts || !/^\d+\.\d+$/.test(b) || !/^[\d.]+$/.test(a)) return same;
    throw new RowError(
      `${quoted(a)} and ${quoted(b)} are one number but may be two codes. For numbers, drop the quotes. For codes, compare "#" + d.x with "#${b}".`,
    );
  };
}

function sameText(a: Present, b: Present): boolean {
  return a === b || foldedText(asText(a)) === foldedText(asText(b));
}

function sameValue(a: Present, b: Present, notation: Notation): boolean {
  if (typeof a === 'string') return typeof b === 'string' ? sameText(a, b) : sameValue(b, a, notation);
  if (typeof b !== 'string') return holds((x, y) => x >= y, a, b, notation) && holds((x, y) => x <= y, a, b, notation);
  return sameValue(a, notation.numberOrUndefined(b) ?? flagOfText(b) ?? NaN, notation);
}

/** An ordering of two numbers, which for a bin must be the same throughout it. */
function holds(test: (a: number, b: number) => boolean, a: Present, b: Present, notation: Notation): boolean {
  if (typeof a === 'number' && typeof b === 'number') return test(a, b);
  const ends = (operand: Present): number[] =>
    typeof operand === 'object' ? [operand.least, operand.greatest] : [asNumber(operand, notation)];
  const answers = ends(a).flatMap((x) => ends(b).map((y) => test(x, y)));
  if (answers.every((answer) => answer === answers[0])) return answers[0];
  const bin = asText(typeof a === 'object' ? a : b);
  throw new RowError(`the comparison splits the bin ${bin}. Use >= or < with a cut point, or add one to --bins.`);
}
