// What a rule on one log may say, and any tree in those words.
import { cross, least } from 'd3-array';

import { WITHHELD, FEWEST_NAMED } from '../../inference/evaluation.js';
import type { Log } from '../../input/log.js';
import { type Condition, type PolicyTree, subtreesOf } from '../../learners/policy-tree/tree.js';
import { InputError } from '../../model/errors.js';
import { AS_LOGGED } from '../../model/policy.js';
import { type RuleColumn, ruleColumns } from './columns.js';
import { actionText } from './spelling.js';

export interface RuleLanguage {
  readonly columns: readonly RuleColumn[];
  /** The first is "as logged". */
  readonly choices: readonly { readonly action: number; readonly text: string }[];
}

/** `shown` has the actions' labels, with the rare ones withheld. */
export function ruleLanguage(log: Log, shown: readonly string[], ruleOn?: readonly string[]): RuleLanguage {
  const actions = shown.flatMap((label, action) => {
    const text = label === WITHHELD ? undefined : actionText(action, log.labels.actions);
    return text === undefined ? [] : { action, text };
  });
  if (actions.length === 0) {
    throw new InputError(
      `A rule names only actions that ${FEWEST_NAMED} or more episodes took, and the log has none. Write a rule, and give it to evaluate.`,
    );
  }
  return { columns: ruleColumns(log, ruleOn), choices: [{ action: AS_LOGGED, text: 'as logged' }, ...actions] };
}

/** The same tree, with each condition or its opposite, so that "as logged" comes last and the rule is shortest. */
export function arranged(tree: PolicyTree, language: RuleLanguage): PolicyTree {
  const turnsOf = (node: PolicyTree): PolicyTree[] => {
    if (typeof node === 'number') return [node];
    const opposite = { column: node.column, holds: node.holds.map((isMet) => 1 - isMet) };
    return cross(turnsOf(node.yes), turnsOf(node.no)).flatMap(([yes, no]) => [
      { ...node, yes, no },
      { ...opposite, yes: no, no: yes },
    ]);
  };
  const endsAsLogged = (own: PolicyTree): boolean => subtreesOf(own).at(-1)!.node === 0;
  const turns = turnsOf(tree);
  return least(turns.some(endsAsLogged) ? turns.filter(endsAsLogged) : turns, (own) => ruleText(own, language).length)!;
}

export function conditionText(conditions: readonly Condition[], { columns }: RuleLanguage): string {
  const implies = (one: Condition, other: Condition): boolean =>
    one.column === other.column && one.holds.every((isMet, code) => isMet <= other.holds[code]);
  const needed = conditions.filter((own, at) => !conditions.slice(at + 1).some((later) => implies(later, own)));
  const parts = [...new Set(needed.flatMap(({ column, holds }) => columns[column].conditions(holds)))];
  return parts.map((part) => (parts.length > 1 && part.includes(' or ') ? `(${part})` : part)).join(' and ');
}

/** A clause for each leaf in turn. It needs only the conditions that were met, since earlier clauses took the other rows. */
export function ruleText(tree: PolicyTree, language: RuleLanguage): string {
  const clausesOf = (node: PolicyTree, met: Condition[]): { choice: number; met: Condition[] }[] =>
    typeof node === 'number'
      ? [{ choice: node, met }]
      : [...clausesOf(node.yes, [...met, node]), ...clausesOf(node.no, met)];
  const clauses = clausesOf(tree, []);
  const last = clauses.at(-1)!.choice;
  const written = clauses
    .slice(0, clauses.findLastIndex(({ choice }) => choice !== last) + 1)
    .map(({ choice, met }) => `${language.choices[choice].text} if ${conditionText(met, language)}`);
  const { text } = language.choices[last];
  return written.length === 0 && last !== 0 ? `always ${text}` : [...written, text].join(' else ');
}
