import { quoted } from '../wording.js';
import { canonicalLabel, folded, remembering, trimmed, withDecimalPoint } from './text.js';

/** What a row holds in one column, or what an expression makes of that. `null` is missing. */
export type Value = string | number | boolean | null;

/** A binned value as a rule sees it: known only to lie between the least and greatest that the log has in its bin. */
export interface Bin {
  readonly label: string;
  readonly least: number;
  readonly greatest: number;
}

export type Operand = Value | Bin;
export type Present = Exclude<Operand, null>;

/** A fault in one row. Whoever knows the file and line turns it into an `InputError`. */
export class RowError extends Error {}

/** Adds to a row's fault the context that its thrower lacked. */
export function within(context: string, error: unknown): unknown {
  return error instanceof RowError ? new RowError(`${context}: ${error.message}`) : error;
}

const TRUE_WORDS = ['1', 'true', 't', 'yes', 'y', 'wahr', 'vrai', 'verdadero'];
const FALSE_WORDS = ['0', 'false', 'f', 'no', 'n', 'falsch', 'faux', 'falso', ''];

/** `null` for a text that is neither true nor false. */
export const flagOfText = remembering((raw): boolean | null => {
  const word = folded(canonicalLabel(withDecimalPoint(trimmed(raw))));
  return TRUE_WORDS.includes(word) ? true : FALSE_WORDS.includes(word) ? false : null;
});

/** A blank is false, since people often mark only the rows where a flag holds. */
export function readFlag(value: Value): boolean {
  const flag = flagOfText(String(value ?? ''));
  if (flag !== null) return flag;
  throw new RowError(
    `${quoted(String(value))} is neither true nor false. Use 1/0, true/false or yes/no, or give a comparison such as 'd.status == "dead"'.`,
  );
}

export function asText(operand: Present): string {
  return typeof operand === 'object' ? operand.label : String(operand);
}

/** Unlike in JavaScript, the texts "false" and "no" are false. */
export function asTruth(operand: Present): boolean {
  if (typeof operand === 'boolean') return operand;
  if (typeof operand === 'number') return operand !== 0;
  const flag = flagOfText(asText(operand));
  if (flag !== null) return flag;
  throw new RowError(`${quoted(asText(operand))} is neither true nor false. Compare it with something, using ==.`);
}
