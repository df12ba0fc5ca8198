// The roles that have been handed out so far, and the options that follow from them.
import { greatest } from 'd3-array';

import { splitList } from '../../input/columns/field.js';
import type { LogOptions } from '../../input/options.js';
import { folded } from '../../input/values/text.js';
import type { Analysis } from '../options.js';
import type { Role, Suggestion } from './description.js';
import type { Fit } from './names.js';
import type { Column } from './profile.js';

type RoleOption = Role & keyof LogOptions;

export class Casting {
  readonly roles = new Map<Column, { role: Role; reason?: string }>();
  readonly options: { -readonly [Name in keyof Analysis]?: Analysis[Name] } = {};
  readonly checks: Suggestion['checks'][number][] = [];

  constructor(
    readonly columns: readonly Column[],
    readonly given: LogOptions,
  ) {}

  get free(): Column[] {
    return this.columns.filter((column) => !this.roles.has(column));
  }

  /** Whether the user has said so, with `--episode ""`. A flag's value comes as a list. */
  get hasNoEpisodes(): boolean {
    return String(this.given.episode) === '';
  }

  /** The columns that the user's own option reads, as far as their names show. */
  named(option: RoleOption): Column[] {
    const items = [this.given[option] ?? []].flat().flatMap((list) => [list, ...splitList(list)]);
    const find = (names: readonly string[]): Column[] =>
      this.columns.filter(({ name }) => names.some((other) => folded(other) === folded(name)));
    const whole = find(items);
    if (whole.length > 0) return whole;
    return find(items.flatMap((item) => [...item.split(/["']/), ...(item.match(/[\p{L}\p{N}_]+(?!\.)/gu) ?? [])]));
  }

  /** The first of the free columns whose name fits best. */
  best(fit: Fit, suits: (column: Column) => boolean = () => true): Column | undefined {
    const fitting = this.free.filter(({ name }) => fit(name) > 0).filter(suits);
    return greatest(fitting, ({ name }) => fit(name));
  }

  /** Hands out a role, unless the user has. */
  cast(role: RoleOption, find: () => Column | undefined, reason = 'by its name'): Column | undefined {
    if (this.given[role] !== undefined) return this.named(role)[0];
    const column = find();
    if (!column) return undefined;
    this.roles.set(column, { role, reason });
    this.options[role] = column.name;
    return column;
  }

  check(option: keyof Analysis, text: string): void {
    if (!(option in this.given)) this.checks.push({ option, text });
  }
}
