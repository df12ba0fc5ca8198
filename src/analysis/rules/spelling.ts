// Names and labels as a rule must spell them to be read back.
import { isBareName } from '../../input/expression/syntax.js';
import { findAction } from '../../input/policies/matching.js';
import { parsePolicy } from '../../input/policies/source.js';
import { labelValue } from '../../input/values/text.js';
import { InputError } from '../../model/errors.js';

const WORD = /^[\p{L}_][\p{L}\p{N}_]*$/u;
const KEYWORD = /^(if|else|and|or|always|uniform|columns?|probabilit(y|ies)|shift)$/i;

function readsBack(test: () => boolean): boolean {
  try {
    return test();
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export function columnText(name: string): string {
  return isBareName(name) && !KEYWORD.test(name) ? name : `d[${JSON.stringify(name)}]`;
}

export function levelText(label: string): string {
  return typeof labelValue(label) === 'number' ? label : JSON.stringify(label);
}

/** Nothing if no rule can name it, as when it has quotes of both kinds or a line break. */
export function actionText(action: number, actions: readonly string[]): string | undefined {
  const label = actions[action];
  if (/[\r\n]/.test(label)) return undefined;
  const isPlain = (WORD.test(label) && !KEYWORD.test(label)) || typeof labelValue(label) === 'number';
  return [...(isPlain ? [label] : []), `"${label}"`, `'${label}'`].find((text) =>
    readsBack(() => {
      const rule = parsePolicy(`${text} if x == "'" else ${text}`);
      const clauses = rule.kind === 'rule' ? rule.clauses : [];
      return clauses.length === 2 && clauses.every((own) => findAction(own.action, actions) === action);
    }),
  );
}
