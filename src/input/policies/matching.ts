// Matches the labels that a policy or initial file spells to those of the log.
import { group } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { AssembledLog } from '../episodes/assemble.js';
import type { Component, LogLabels } from '../episodes/labels.js';
import type { Header, InputRow } from '../formats/header.js';
import { canonicalLabel, folded, trimmed, withDecimalPoint } from '../values/text.js';
import { flagOfText, RowError } from '../values/value.js';
import { didYouMean, listed, nearest, quoted } from '../wording.js';

/** A log, or a table, which has only labels. */
export type PolicyData = AssembledLog | Pick<AssembledLog, 'labels'>;

/** In place of a level: `*`. */
export const ANY = -1;
/** In place of a level: a label that the log does not have. */
const UNSEEN = -2;

/** The apostrophe that keeps a label from being a formula in a spreadsheet, or from being the wildcard. */
const GUARDED = /^'+([=+\-@]|\*$)/;

/** Finds the level of a label as a policy spells it, or `ANY` or `UNSEEN`. */
const levelFinder = perObject((labels: readonly string[]) => {
  const exact = new Map(labels.map((label, level) => [label, level]));
  let loose: Map<string, number> | undefined;
  return (raw: string): number => {
    const text = canonicalLabel(raw);
    if (text === '*') return ANY;
    const bare = GUARDED.test(text) ? text.slice(1) : text;
    const level = exact.get(bare) ?? exact.get(text);
    if (level !== undefined) return level;
    loose ??= new Map(labels.map((label, at) => [looseLabel(label), at]));
    return (
      loose.get(looseLabel(bare)) ?? loose.get(looseLabel(text)) ?? logicalLevel(looseLabel(text), labels) ?? UNSEEN
    );
  };
});

/** Where the labels are a yes and a no in any spelling, 1 or true is the yes, and 0 or false the no. */
export function logicalLevel(text: string, labels: readonly string[]): number | undefined {
  if (labels.length !== 2 || !/^(0|1|true|false)$/.test(text)) return undefined;
  const truths = labels.map((label) => flagOfText(label));
  return truths.includes(true) && truths.includes(false) ? truths.indexOf(flagOfText(text)) : undefined;
}

function looseLabel(label: string): string {
  return folded(canonicalLabel(withDecimalPoint(label)));
}

/** The text that is read as this label and not as the wildcard. `toCsv` guards formulas itself. */
export function literal(label: string): string {
  return /^'*\*$/.test(label) ? `'${label}` : label;
}

/** An action as a rule or a column spells it. Unless quoted, `*` and `as logged` are `AS_LOGGED`. */
export function findAction(text: string, actions: readonly string[]): number | undefined {
  const unquoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
  if (unquoted === undefined && /^as\s+logged$/i.test(text)) return AS_LOGGED;
  const action = levelFinder(actions)(unquoted === undefined ? text : literal(unquoted));
  return action === UNSEEN ? undefined : action === ANY ? AS_LOGGED : action;
}

export function unknownAction(text: string, actions: readonly string[]): string {
  const bare = text.replace(/^(["'])(.*)\1$/s, '$2');
  return `the action ${quoted(bare)} is nowhere in the log.${didYouMean(bare, actions)} The log has ${listed(actions)}, and * means "as logged".`;
}

/** What a policy file calls one of the state's or action's own columns, whose name may be taken for something else. */
export function ownColumnName(role: 'state' | 'action', name: string): string {
  const taken = role === 'state' ? ['action', 'probability'] : ['state', 'step', 'probability'];
  return taken.includes(folded(name)) ? `${role}_${name}` : name;
}

/** What a policy calls the count of decisions. The state may have taken the usual name for a column of its own. */
export function timeColumnName({ stateColumns }: LogLabels): string {
  return stateColumns.some(({ name }) => folded(name) === 'step') ? 'decision' : 'step';
}

/** A state or action as one row of a file gives it. */
export interface Mention {
  readonly texts: readonly string[];
  /** For each text a level, `ANY` or `UNSEEN`. */
  readonly levels: readonly number[];
  /** The log's states or actions that it covers. */
  readonly matches: readonly number[];
}

/** The columns of a policy or initial file that name a state or an action: one for its label, or its own. */
export class LabelColumns {
  readonly columns: readonly number[];
  /** Whether the file leaves out some of the own columns, and so covers all their values. */
  readonly isPartial: boolean = false;
  private readonly components: readonly Component[];
  /** For each set of columns that are not `*`, the log's states or actions by their levels in those. */
  private readonly indexes = new Map<string, Map<string, number[]>>();

  constructor(
    private readonly header: Header,
    role: 'state' | 'action',
    labels: readonly string[],
    own: readonly Component[],
    mayBePartial = false,
  ) {
    const names = own.map(({ name }) => ownColumnName(role, name));
    // An expression that begins with a minus sign is written with an apostrophe before it.
    const found = names.map((name) => Math.max(header.find(name), header.find(`'${name}`)));
    const whole = header.findStandard(role);
    this.columns = found.filter((column) => column >= 0);
    this.components = own.filter((_, at) => found[at] >= 0);
    const lacking = names[found.indexOf(-1)];
    if (whole >= 0 && !found.includes(whole) && (lacking !== undefined || own.length === 1)) {
      this.columns = [whole];
      this.components = [{ name: role, levels: labels, levelOf: Int32Array.from(labels.keys()) }];
    } else if (lacking !== undefined) {
      this.isPartial = this.columns.length > 0;
      if (this.isPartial && mayBePartial) return;
      const forms = [...(names.includes(role) ? [] : [quoted(role)]), listed(names)];
      throw header.noSuchColumn(
        this.isPartial ? lacking : role,
        `The ${role} goes under ${forms.join(', or under ')}.`,
      );
    }
  }

  read(row: InputRow): Mention {
    const blank = this.columns.find((column) => trimmed(row[column]) === '');
    if (blank !== undefined) throw new RowError(`column ${quoted(this.header.names[blank])} is blank. Fill it in.`);
    const texts = this.columns.map((column) => String(row[column]));
    const levels = texts.map((text, at) => levelFinder(this.components[at].levels)(text));
    return { texts: texts.map(canonicalLabel), levels, matches: this.matching(levels) };
  }

  /** The candidate that a row which matches nothing is probably a slip for: `hihg`, or `7` for `007`. */
  likelyMeant({ texts, levels }: Mention, candidates: readonly number[]): number | undefined {
    return candidates.find((index) =>
      this.components.every(({ levels: labels, levelOf }, at) =>
        levels[at] === UNSEEN
          ? isSlip(texts[at], labels[levelOf[index]])
          : levels[at] === ANY || levels[at] === levelOf[index],
      ),
    );
  }

  private matching(levels: readonly number[]): readonly number[] {
    const given = [...levels.keys()].filter((at) => levels[at] !== ANY);
    let index = this.indexes.get(given.join());
    if (!index) {
      const keyOf = (label: number): string => given.map((at) => this.components[at].levelOf[label]).join();
      this.indexes.set(given.join(), (index = group(this.components[0].levelOf.keys(), keyOf)));
    }
    return index.get(given.map((at) => levels[at]).join()) ?? [];
  }
}

/** Labels with different digits, such as s10 and s11, are different on purpose. */
function isSlip(text: string, label: string): boolean {
  if (Number(text) === Number(label)) return true;
  const digits = (of: string): string => of.replace(/\D/g, '');
  return /\p{L}{3}/u.test(label) && digits(text) === digits(label) && nearest(text, [label]) !== undefined;
}
