import { readFlag, RowError, type Value, within } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { quoted } from '../wording.js';

/** A column, or an expression over columns. */
export class Field {
  constructor(
    /** What policies and `--bins` call it. */
    readonly name: string,
    private readonly header: Header,
    /** −1 for an expression. */
    readonly column: number,
    /** The columns that it reads. */
    readonly inputs: readonly number[] = [column],
    private readonly evaluate?: (cells: Row) => Value,
  ) {}

  static ofColumn(header: Header, column: number): Field {
    return new Field(header.names[column], header, column);
  }

  get description(): string {
    return `${this.evaluate ? 'expression' : 'column'} ${quoted(this.name)}`;
  }

  value(cells: Row): Value {
    if (this.evaluate === undefined) return cells[this.column];
    try {
      return this.evaluate(cells);
    } catch (error) {
      throw this.blame(error);
    }
  }

  /** As an expression sees it: a number, unless it is text. */
  operand(cells: Row): Value {
    return this.evaluate ? this.value(cells) : this.header.notation.value(cells[this.column]);
  }

  /** NaN if missing. */
  number(cells: Row): number {
    return this.asNumber(this.value(cells));
  }

  asNumber(value: Value): number {
    try {
      const number = this.header.notation.number(value);
      if (Math.abs(number) === Infinity) throw new RowError('the result is infinite. Guard it with test ? a : b.');
      return number;
    } catch (error) {
      throw this.blame(error);
    }
  }

  flag(cells: Row): boolean {
    const value = this.value(cells);
    try {
      return readFlag(value);
    } catch (error) {
      throw this.blame(error);
    }
  }

  blame(error: unknown): unknown {
    return within(this.description, error);
  }

  /** The same field of other columns, as the next state is of the state. */
  movedTo(columns: readonly number[]): Field {
    const { evaluate, inputs } = this;
    if (!evaluate) return Field.ofColumn(this.header, columns[0]);
    const moved: Row[number][] = [];
    return new Field(`next ${this.name}`, this.header, -1, columns, (cells) => {
      for (let at = 0; at < inputs.length; at++) moved[inputs[at]] = cells[columns[at]];
      return evaluate(moved);
    });
  }
}
