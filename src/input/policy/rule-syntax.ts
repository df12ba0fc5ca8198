import { InputError } from '../../model/errors.js';
import { quoted } from '../wording.js';

/** `[NAME:] ACTION if CONDITION else ACTION if CONDITION ... else ACTION`, or `[NAME:] always ACTION`. */
export interface Rule {
  readonly name: string;
  /** The last has no condition. */
  readonly clauses: readonly { action: string; condition?: string }[];
}

const FILE_NAME = /\.(csv|tsv|txt|jsonl?|ndjson|parquet|pq|xls[xm]?|gz)$|^\.{0,2}[/\\]/i;
const NAME = /^([^:"'?]+):\s+(.*)$/s;
const EXAMPLE = `Write it as 'replace if state >= 10 else as logged', or as 'always replace'.`;

/** Decided by the text alone, so that a mistyped file name is reported as a missing file. */
export function isPolicyRule(source: string): boolean {
  return !FILE_NAME.test(source.trim()) && /(^|\s)(if\s|always\s|as logged\s*$)/i.test(source);
}

export function ruleError(source: string, message: string): InputError {
  return new InputError(`the policy rule ${quoted(source)}: ${message}`);
}

export function parseRule(source: string): Rule {
  const [, name = source, body = source] = NAME.exec(source) ?? [];
  const clauses = splitAtWord(body, 'else').map((clause) => {
    const [action, condition, ...extra] = splitAtWord(clause, 'if');
    if (action === '' || condition === '' || extra.length > 0)
      throw ruleError(source, `it is not understood. ${EXAMPLE}`);
    return { action: action.replace(/^always\s+/i, ''), condition };
  });
  if (clauses.findIndex(({ condition }) => condition === undefined) !== clauses.length - 1) {
    throw ruleError(source, `it must end with one "else" that says what to do in the remaining states. ${EXAMPLE}`);
  }
  return { name: name.trim(), clauses };
}

function splitAtWord(text: string, word: string): string[] {
  const pieces = [''];
  for (const [token] of text.matchAll(/"[^"]*"|'[^']*'|[\p{L}\p{N}_.-]+|./gsu)) {
    if (token.toLowerCase() === word) pieces.push('');
    else pieces[pieces.length - 1] += token;
  }
  return pieces.map((piece) => piece.trim().replace(/\s*,$/, ''));
}
