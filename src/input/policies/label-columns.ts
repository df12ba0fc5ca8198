import { canonicalLabel, folded, trimmed } from '../values/text.js';
import { RowError } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import type { Component } from '../episodes/labels.js';
import { listed, nearest, quoted } from '../wording.js';
import { ANY, Lookup } from './lookup.js';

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
      this.byPattern.set(given.join(), (groups = new Map()));
      for (const index of this.components[0].levelOf.keys()) {
        const key = given.map((at) => this.components[at].levelOf[index]).join();
        if (!groups.get(key)?.push(index)) groups.set(key, [index]);
      }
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
