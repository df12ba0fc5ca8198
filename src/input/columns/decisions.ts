import type { Header, InputRow } from '../formats/header.js';
import { INPUT_LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { asTruth, RowError } from '../values/value.js';
import { counted, quoted } from '../wording.js';
import type { Binning } from './bins.js';
import { type Field, fieldOf, fieldsOf, refuseAbsent } from './field.js';
import { Growable } from './growable.js';
import { Levels } from './levels.js';
import { Lines } from './lines.js';
import { FILTERED, missingValue, SKIPPED, TERMINAL, TRUNCATED } from './marks.js';
import { Quantity, VariableColumn } from './variable.js';

/** A row that a column is not given has a missing value there. */
interface Column {
  add(cells: InputRow, row: number): void;
}

/** Collects what logs and tables share: each row's state, action, reward, next state and flags. */
export class Decisions {
  readonly lines: Lines;
  readonly marks = new Growable(Uint8Array);
  readonly states: readonly VariableColumn[];
  readonly actions: readonly VariableColumn[];
  readonly reward: Quantity;
  readonly terminal?: Field;
  readonly truncated?: Field;
  /** How many rows have passed the filters. */
  screenedIn = 0;
  private readonly filters: readonly Field[];
  readonly nextStates: readonly VariableColumn[];
  private readonly columns: Column[] = [];
  /** Those that are read on filtered rows too, because they tell the rows around them something. */
  private readonly telling: Column[] = [];

  constructor(
    readonly header: Header,
    readonly options: LogOptions,
    private readonly binningOf: (name: string) => Binning | undefined,
  ) {
    const states = fieldsOf(header, options, 'state');
    if (states.length === 0 && options.state === undefined && !options.covariates?.length) {
      throw header.noSuchColumn(
        'state',
        'Name what was known at each decision with --covariates or --state, or give --state "" if nothing was.',
      );
    }
    const actions = fieldsOf(header, options, 'action');
    if (actions.length === 0) refuseAbsent(header, 'action');
    const next = nextStateFields(header, options, states);
    const reward = fieldOf(header, options, 'reward') ?? refuseAbsent(header, 'reward');

    this.lines = new Lines(header);
    this.reward = this.collect(new Quantity(reward), options.rewardTiming === 'end');
    this.actions = actions.map((field) => {
      const levels = new Levels(field, INPUT_LIMITS.actions);
      return this.collect(new VariableColumn(field, binningOf(field.name), 'labels', levels), options.previousAction);
    });
    this.states = states.map((field) => this.collect(this.stateVariable(field), !!options.terminalStates));
    this.nextStates = next.map((field, at) => {
      const state = this.states[at];
      return (state.next = new VariableColumn(field, state.binning, state.holds, state.levels));
    });
    this.terminal = fieldOf(header, options, 'terminal');
    this.truncated = fieldOf(header, options, 'truncated');
    this.filters = fieldsOf(header, options, 'where');
  }

  get hasNext(): boolean {
    return this.nextStates.length > 0;
  }

  /** Has one more column read from each row. */
  collect<T extends Column>(column: T, evenIfFiltered = false): T {
    this.columns.push(column);
    if (evenIfFiltered) this.telling.push(column);
    return column;
  }

  stateVariable(field: Field): VariableColumn {
    const unbinned = this.options.fit === 'tables' ? 'labels' : 'labels unless continuous';
    return new VariableColumn(field, this.binningOf(field.name), unbinned);
  }

  /** `FILTERED`, `SKIPPED` if a filter cannot tell for a missing value, or 0. */
  screen(cells: InputRow): number {
    let undecided: Field | undefined;
    for (let at = 0; at < this.filters.length; at++) {
      const filter = this.filters[at];
      const value = filter.operand(cells);
      if (value === null) undecided = filter;
      else if (!asTruth(value)) return FILTERED;
    }
    if (!undecided) return 0;
    if (this.options.dropMissing) return SKIPPED;
    throw new RowError(missingValue(undecided, 'filter'));
  }

  add(cells: InputRow, line: number, screened = this.screen(cells)): void {
    const { columns, nextStates } = this;
    const row = this.marks.length;
    this.lines.note(row, line);
    if (screened) return this.addLeftOut(cells, row, screened);
    const flags = this.flags(cells);
    this.marks.push(flags);
    this.screenedIn++;
    for (let at = 0; at < columns.length; at++) columns[at].add(cells, row);
    if (!(flags & TERMINAL)) for (let at = 0; at < nextStates.length; at++) nextStates[at].add(cells, row);
  }

  private addLeftOut(cells: InputRow, row: number, mark: number): void {
    this.marks.push(mark);
    ifReadable(() => (this.marks.data[row] |= this.flags(cells)));
    for (const column of this.telling) ifReadable(() => column.add(cells, row));
  }

  private flags(cells: InputRow): number {
    return (this.terminal?.flag(cells) ? TERMINAL : 0) | (this.truncated?.flag(cells) ? TRUNCATED : 0);
  }
}

/** A row that the user has filtered out may hold anything. */
function ifReadable(read: () => unknown): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof RowError)) throw error;
  }
}

/** By default the state's own columns with `next_` before them, shaped as the state is. */
function nextStateFields(header: Header, options: LogOptions, state: readonly Field[]): Field[] {
  if (options.nextState !== undefined) {
    const next = fieldsOf(header, options, 'nextState');
    if (next.length > 0 && next.length !== state.length) {
      throw header.error(
        `the state has ${counted(state.length, 'column')} but --next-state has ${next.length}. List them in the same order.`,
      );
    }
    const plain = next.find((field, at) => field.column >= 0 && state[at].column < 0);
    if (!plain) return next;
    throw header.error(
      `the state is computed but --next-state ${quoted(plain.name)} is a plain column. Give it the same expression or, if it is computed already, write it as d.${plain.name}.`,
    );
  }
  const inputs = new Set(state.flatMap((field) => field.inputs));
  const onlyCandidate =
    state.length === 1 && state[0].column >= 0 && !header.names.some((name) => name.toLowerCase() === 'state');
  const moved = state.map((field) =>
    field.inputs.map((column) => {
      const own = header.findStandard(`next_${header.names[column]}`);
      return own < 0 && onlyCandidate ? header.findStandard('next_state') : own;
    }),
  );
  return inputs.size === 0 || moved.flat().includes(-1) ? [] : state.map((field, at) => field.movedTo(moved[at]));
}
