import { bisectRight } from 'd3-array';

import type { InputError } from '../../model/errors.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { asTruth, RowError } from '../values/value.js';
import { counted, quoted } from '../wording.js';
import type { Binnings } from './bins.js';
import { type Field, requiredFields, resolveFields, roleFields, single } from './field.js';
import { Growable } from './growable.js';
import { FILTERED, missingValue, SKIPPED, TERMINAL, TRUNCATED } from './marks.js';
import { Variable } from './variable.js';

/** Collects what logs and tables share: each row's state, action, reward, next state and flags. */
export class Decisions {
  readonly lines: Lines;
  readonly marks = new Growable(Uint8Array);
  readonly rewards = new Growable(Float64Array);
  readonly hasNext: boolean;

  private constructor(
    readonly header: Header,
    private readonly options: LogOptions,
    readonly states: readonly Variable[],
    readonly actions: readonly Variable[],
    readonly reward: Field,
    readonly terminal: Field | undefined,
    readonly truncated: Field | undefined,
    private readonly filters: readonly Field[],
  ) {
    this.lines = new Lines(header);
    this.hasNext = states[0]?.nextField !== undefined;
  }

  static async start(header: Header, options: LogOptions, binnings: Binnings): Promise<Decisions> {
    const state = await roleFields(header, options, 'state');
    if (state.length === 0 && options.state === undefined && !options.covariates?.length) {
      throw header.noSuchColumn(
        'state',
        'Name what was known at each decision with --covariates or --state, or give --state "" if nothing was.',
      );
    }
    const action = await requiredFields(header, options, 'action');
    const next = await nextStateFields(header, options, state);
    return new Decisions(
      header,
      options,
      state.map((field, at) => new Variable(header, field, LIMITS.states, binnings.for(field.name), options, next[at])),
      action.map((field) => new Variable(header, field, LIMITS.actions, binnings.for(field.name), { fit: 'tables' })),
      single(await requiredFields(header, options, 'reward'), 'reward')!,
      single(await roleFields(header, options, 'terminal'), 'terminal'),
      single(await roleFields(header, options, 'truncated'), 'truncated'),
      await resolveFields(header, 'where', options.where),
    );
  }

  /** `FILTERED`, `SKIPPED` if a filter cannot tell for a missing value, or 0. */
  screen(cells: Row): number {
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

  add(cells: Row, line: number, screened: number): void {
    const { states, actions, options } = this;
    this.lines.note(this.marks.length, line);
    if (screened) return this.addLeftOut(cells, screened, options);
    const flags = this.flags(cells);
    this.marks.push(flags);
    this.rewards.push(this.reward.number(cells));
    for (let at = 0; at < actions.length; at++) actions[at].add(cells);
    for (let at = 0; at < states.length; at++) {
      states[at].add(cells);
      if (this.hasNext) states[at].addNext(flags & TERMINAL ? undefined : cells);
    }
  }

  private flags(cells: Row): number {
    return (this.terminal?.flag(cells) ? TERMINAL : 0) | (this.truncated?.flag(cells) ? TRUNCATED : 0);
  }

  /** A row that is left out may hold anything, but where it is readable it still tells its neighbours something. */
  private addLeftOut(cells: Row, mark: number, { terminalStates, previousAction, rewardTiming }: LogOptions): void {
    let flags = 0;
    ifReadable(cells, (readable) => (flags = readable ? this.flags(readable) : 0));
    this.marks.push(mark | flags);
    ifReadable(rewardTiming === 'end' ? cells : undefined, (readable) =>
      this.rewards.push(readable ? this.reward.number(readable) : NaN),
    );
    for (const action of this.actions)
      ifReadable(previousAction ? cells : undefined, (readable) => action.add(readable));
    for (const state of this.states) {
      ifReadable(terminalStates ? cells : undefined, (readable) => state.add(readable));
      if (this.hasNext) state.addNext(undefined);
    }
  }
}

/** The line of each row, stored only where it is not one more than the last. */
export class Lines {
  private readonly rows = new Growable(Int32Array);
  private readonly offsets = new Growable(Int32Array);
  private offset = NaN;

  constructor(private readonly header: Header) {}

  note(row: number, line: number): void {
    if (line - row === this.offset) return;
    this.offset = line - row;
    this.rows.push(row);
    this.offsets.push(this.offset);
  }

  /** Such as "line 12". */
  place(row: number): string {
    return this.header.place(this.lineOf(row));
  }

  error(message: string, row?: number): InputError {
    return this.header.error(message, row === undefined ? undefined : this.lineOf(row));
  }

  private lineOf(row: number): number {
    return row + this.offsets.data[bisectRight(this.rows.view(), row) - 1];
  }
}

/** Reads cells that the user has filtered out, trying again without them if they are not valid. */
export function ifReadable(cells: Row | undefined, read: (cells: Row | undefined) => unknown): void {
  try {
    read(cells);
  } catch (error) {
    if (!(error instanceof RowError)) throw error;
    read(undefined);
  }
}

/** By default the state's own columns with `next_` before them, shaped as the state is. */
async function nextStateFields(header: Header, options: LogOptions, state: readonly Field[]): Promise<Field[]> {
  if (options.nextState !== undefined) {
    const next = await resolveFields(header, 'nextState', options.nextState);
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
