import { perObject } from '../../model/memo.js';
import { AS_LOGGED } from '../../model/policy.js';
import { didYouMean, listed, quoted } from '../wording.js';
import { canonicalLabel, folded, withDecimalPoint } from '../values/text.js';

/** In place of a level: `*`. */
export const ANY = -1;
/** In place of a level: a label that the log does not have. */
export const UNSEEN = -2;

/** The apostrophe that keeps a label from being a formula in a spreadsheet, or from being the wildcard. */
const GUARDED = /^'+([=+\-@]|\*$)/;

/** Finds the labels of a log as a policy spells them. */
export class Lookup {
  private readonly exact: Map<string, number>;
  private loose: Map<string, number> | undefined;

  constructor(private readonly labels: readonly string[]) {
    this.exact = new Map(labels.map((label, level) => [label, level]));
  }

  /** A level, `ANY` or `UNSEEN`. */
  find(raw: string): number {
    const text = canonicalLabel(raw);
    if (text === '*') return ANY;
    const spellings = GUARDED.test(text) ? [text.slice(1), text] : [text];
    for (const spelling of spellings) if (this.exact.has(spelling)) return this.exact.get(spelling)!;
    this.loose ??= new Map(this.labels.map((label, level) => [looseLabel(label), level]));
    for (const spelling of spellings.map(looseLabel)) if (this.loose.has(spelling)) return this.loose.get(spelling)!;
    return UNSEEN;
  }
}

function looseLabel(label: string): string {
  return folded(canonicalLabel(withDecimalPoint(label)));
}

/** The text that `Lookup` reads as this label and not as the wildcard. `toCsv` guards formulas itself. */
export function literal(label: string): string {
  return /^'*\*$/.test(label) ? `'${label}` : label;
}

const lookupOf = perObject((labels: readonly string[]) => new Lookup(labels));

/** An action as a rule or a column spells it. Unless quoted, `*` and `as logged` are `AS_LOGGED`. */
export function findAction(text: string, actions: readonly string[]): number | undefined {
  const unquoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  if (unquoted === undefined && /^as\s+logged$/i.test(text)) return AS_LOGGED;
  const action = lookupOf(actions).find(unquoted === undefined ? text : literal(unquoted));
  return action === UNSEEN ? undefined : action === ANY ? AS_LOGGED : action;
}

export function unknownAction(text: string, actions: readonly string[]): string {
  const bare = text.replace(/^(["'])(.*)\1$/s, '$2');
  return `the action ${quoted(bare)} is nowhere in the log.${didYouMean(bare, actions)} The log has ${listed(actions)}, and * means "as logged".`;
}
