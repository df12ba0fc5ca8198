import type { Notation } from '../values/notation.js';
import { folded, remembering } from '../values/text.js';
import { flagOfText, RowError, type Value } from '../values/value.js';
import { quoted } from '../wording.js';

/** A binned value as a rule sees it: known only to lie between the least and greatest that the log has in its bin. */
export interface Bin {
  readonly label: string;
  readonly least: number;
  readonly greatest: number;
}

export type Operand = Value | Bin;
export type Present = Exclude<Operand, null>;

const foldedText = remembering(folded);

export function asText(operand: Present): string {
  return typeof operand === 'object' ? operand.label : String(operand);
}

export function asNumber(operand: Present, notation: Notation): number {
  if (typeof operand === 'number') return operand;
  if (typeof operand !== 'object') return notation.number(operand);
  if (operand.least === operand.greatest) return operand.least;
  throw new RowError(`the bin ${operand.label} has no single value. Compare the column with a cut point instead.`);
}

/** Unlike in JavaScript, the texts "false" and "no" are false. */
export function asTruth(operand: Present): boolean {
  if (typeof operand === 'boolean') return operand;
  if (typeof operand === 'number') return operand !== 0;
  const flag = flagOfText(asText(operand));
  if (flag !== null) return flag;
  throw new RowError(`${quoted(asText(operand))} is neither true nor false. Compare it with something, using ==.`);
}

export function sameText(a: Present, b: Present): boolean {
  return a === b || foldedText(asText(a)) === foldedText(asText(b));
}

export function sameValue(a: Present, b: Present, notation: Notation): boolean {
  if (typeof a === 'string') return typeof b === 'string' ? sameText(a, b) : sameValue(b, a, notation);
  if (typeof b !== 'string') return holds((x, y) => x >= y, a, b, notation) && holds((x, y) => x <= y, a, b, notation);
  return sameValue(a, notation.numberOrUndefined(b) ?? flagOfText(b) ?? NaN, notation);
}

/** An ordering of two numbers, which for a bin must be the same throughout it. */
export function holds(test: (a: number, b: number) => boolean, a: Present, b: Present, notation: Notation): boolean {
  if (typeof a === 'number' && typeof b === 'number') return test(a, b);
  const ends = (operand: Present): number[] =>
    typeof operand === 'object' ? [operand.least, operand.greatest] : [asNumber(operand, notation)];
  const answers = ends(a).flatMap((x) => ends(b).map((y) => test(x, y)));
  if (answers.every((answer) => answer === answers[0])) return answers[0];
  const bin = asText(typeof a === 'object' ? a : b);
  throw new RowError(`the comparison splits the bin ${bin}. Use >= or < with a cut point, or add one to --bins.`);
}
