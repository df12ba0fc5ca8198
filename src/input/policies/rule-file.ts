import { InputError } from '../../model/errors.js';
import { isPolicyRule } from './source.js';

/** Room for many conditions of the greatest length. */
const LONGEST_RULE_BYTES = 100_000;
const COMMENT = /^\s*#(?:\s.*)?$/gm;
/** A line break that cannot end a row of a table, since the rule is plainly unfinished there. */
const CONTINUATION =
  /(?<=\s(?:if|else|and|or)|&&|\|\||[:([])\s*\n|\n(?=\s*(?:(?:if|else|and|or)[\s(]|&&|\|\||[)\]]))/gi;

/** The rule that a file holds, or nothing if it may hold a table of states. A table needs at least two lines. */
export async function ruleInFile(name: string, content: Uint8Array): Promise<string | undefined> {
  if (content.length > LONGEST_RULE_BYTES) return undefined;
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(content, 'utf-8');
  // The reader of tables says what to do about other encodings.
  if (text.includes('\ufffd')) return undefined;
  const lines = text
    .replace(COMMENT, '')
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
  // The space lets a line be a lone "else".
  const rules = lines
    .join(' \n ')
    .replace(CONTINUATION, '')
    .split('\n')
    .map((line) => line.trim());
  if (!rules.every(isPolicyRule) || rules.length === 0) return undefined;
  if (rules.length === 1)
    return rules[0].replace(/("(?:[^"\\]|\\.)*"|'[^']*')| +/g, (_, quote = ' ') => quote as string);
  throw new InputError(`${name}: it holds ${rules.length} rules. Give each a file and a --policy of its own.`);
}
