// Matches the labels that a policy or initial file spells to those of the log.
import { group } from 'd3-array';

import { perObject } from '../../model/memo.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { Component } from '../episodes/labels.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { canonicalLabel, folded, trimmed, withDecimalPoint } from '../values/text.js';
import { RowError } from '../values/value.js';
import { didYouMean, listed, nearest, quoted } from '../wording.js';

/** In place of a level: `*`. */
export const ANY = -1;
/** In place of a level: a label that the log does not have. */
export const UNSEEN = -2;

/** The apostrophe that keeps a label from being a formula in a spreadsheet, or from being the wildcard. */
const GUARDED = /^'+([=+\-@]|\*$)/;

/** Finds the labels of a log as a policy spells them. */
class Lookup {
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

/** What a policy file calls one of the state's or action's own columns, whose name may be taken for something else. */
export function ownColumnName(role: 'state' | 'action', name: string): string {
  const taken = role === 'state' ? ['action', 'probability'] : ['state', 'step', 'probability'];
  return taken.includes(folded(name)) ? `${role}_${name}` : name;
}

/** The columns of a policy or initial file that name a state or an action: one for its label, or its own. */
export class LabelColumns {
  private readonly lookups: Lookup[];
  private readonly byPattern = new Map<string, Map<string, number[]>>();

  private constructor(
    private readonly header: Header,
    readonly columns: readonly number[],
    readonly components: readonly Component[],
  ) {
    this.lookups = components.map(({ levels }) => new Lookup(levels));
  }

  /** With `some`, a file may leave out some of the own columns, and so covers all their values. */
  static find(
    header: Header,
    role: 'state' | 'action',
    labels: readonly string[],
    own: readonly Component[],
    some = false,
  ): LabelColumns {
    const names = own.map(({ name }) => ownColumnName(role, name));
    // An expression that begins with a minus sign is written with an apostrophe before it.
    const columns = names.map((name) => Math.max(header.find(name), header.find(`'${name}`)));
    const whole = header.findStandard(role);
    const given = [...own.keys()].filter((at) => columns[at] >= 0);
    const complete = given.length === own.length;
    if (whole >= 0 && !columns.includes(whole) && !(complete && own.length > 1)) {
      return new LabelColumns(
        header,
        [whole],
        [{ name: role, levels: labels, levelOf: Int32Array.from(labels.keys()) }],
      );
    }
    if (complete || (some && given.length > 0)) {
      return new LabelColumns(
        header,
        given.map((at) => columns[at]),
        given.map((at) => own[at]),
      );
    }
    const forms = [...(names.includes(role) ? [] : [quoted(role)]), listed(names)];
    const absent = given.length > 0 ? names[columns.indexOf(-1)] : role;
    throw header.noSuchColumn(absent, `The ${role} goes under ${forms.join(', or under ')}.`);
  }

  texts(cells: Row): string[] {
    return this.columns.map((column) => canonicalLabel(String(cells[column])));
  }

  /** A level, `ANY` or `UNSEEN` for each column. */
  levels(cells: Row): number[] {
    return this.columns.map((column, at) => {
      if (trimmed(cells[column]) !== '') return this.lookups[at].find(String(cells[column]));
      throw new RowError(`column ${quoted(this.header.names[column])} is blank. Fill it in.`);
    });
  }

  /** The states or actions that have these levels, where `ANY` matches all. */
  matching(levels: readonly number[]): readonly number[] {
    const given = [...levels.keys()].filter((at) => levels[at] !== ANY);
    let groups = this.byPattern.get(given.join());
    if (!groups) {
      const keyOf = (index: number): string => given.map((at) => this.components[at].levelOf[index]).join();
      this.byPattern.set(given.join(), (groups = group(this.components[0].levelOf.keys(), keyOf)));
    }
    return groups.get(given.map((at) => levels[at]).join()) ?? [];
  }

  /** The candidate that a row which matches nothing is probably a slip for: `hihg`, or `7` for `007`. */
  likelyMeant(cells: Row, candidates: Iterable<number>): number | undefined {
    const texts = this.texts(cells);
    const levels = this.levels(cells);
    for (const index of candidates) {
      const close = this.components.every(({ levels: labels, levelOf }, at) =>
        levels[at] >= ANY
          ? levels[at] === ANY || levels[at] === levelOf[index]
          : isSlip(texts[at], labels[levelOf[index]]),
      );
      if (close) return index;
    }
    return undefined;
  }
}

/** Labels with different digits, such as s10 and s11, are different on purpose. */
function isSlip(text: string, label: string): boolean {
  if (Number(text) === Number(label)) return true;
  const digits = (of: string): string => of.replace(/\D/g, '');
  return /\p{L}{3}/u.test(label) && digits(text) === digits(label) && nearest(text, [label]) !== undefined;
}
