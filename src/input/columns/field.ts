import { InputError } from '../../model/errors.js';
import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { flagOf, type LogOptions, type OptionName as ReadOption } from '../options.js';
import { readFlag, RowError, type Value, within } from '../values/value.js';
import { quoted } from '../wording.js';

type OptionName = ReadOption | 'policy';
type Spec = string | readonly string[];

const COLUMN_OPTIONS = [
  'episode',
  'step',
  'state',
  'action',
  'reward',
  'nextState',
  'terminal',
  'truncated',
  'weight',
] as const;
const OTHER_COLUMNS = ['stop', 'covariates', 'propensity', 'lag', 'where', 'benchmark', 'cluster', 'policy'] as const;
export type Role = (typeof COLUMN_OPTIONS)[number];

const NAMED = /^\s*([\p{L}_][\p{L}\p{N}_]*)\s*=(?![=>])(.*)$/su;
const EXPRESSION = /[-+*/%<>=!?&|(["'`]|\bd\.|^[\d.]+$/;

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
    if (value === 0 || value === 1) return value === 1;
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

function standardName(role: Role): string {
  return role === 'nextState' ? 'next_state' : role;
}

/** Every name that these options might look for in a header. */
export function expectedNames(options: LogOptions): string[] {
  const specs = [
    ...COLUMN_OPTIONS.map((role) => options[role] ?? standardName(role)),
    ...OTHER_COLUMNS.map((option) => options[option] ?? []),
  ];
  return specs
    .flat()
    .flatMap((spec) => [
      spec,
      ...splitList(spec),
      ...spec.split(/["']/),
      ...(spec.match(/[\p{L}_][\p{L}\p{N}_]*/gu) ?? []),
    ]);
}

/** Splits at the commas that are outside brackets and quotes. */
export function splitList(list: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|./gs)) {
    if ('([{'.includes(token)) depth++;
    if (')]}'.includes(token)) depth--;
    if (token === ',' && depth === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim());
}

/** The fields that an option lists. An empty text lists none, which switches off a column of the standard name. */
export async function resolveFields(header: Header, option: OptionName, spec: Spec = []): Promise<Field[]> {
  const fields: Field[] = [];
  for (const item of listedItems(header, spec)) fields.push(await resolveField(header, option, item));
  return fields;
}

export function listedItems(header: Header, spec: Spec): string[] {
  return [spec]
    .flat()
    .flatMap((list) => (header.find(list) >= 0 ? [list] : splitList(list)))
    .filter((item) => item !== '');
}

/** The fields of a role: those that its option lists or else the column of its standard name, if there is one. */
export async function roleFields(header: Header, options: LogOptions, role: Role): Promise<Field[]> {
  if (options[role] !== undefined) return resolveFields(header, role, options[role]);
  const column = header.findStandard(standardName(role));
  return column < 0 ? [] : [Field.ofColumn(header, column)];
}

export async function requiredFields(header: Header, options: LogOptions, role: Role): Promise<Field[]> {
  const fields = await roleFields(header, options, role);
  if (fields.length > 0) return fields;
  throw header.noSuchColumn(standardName(role), `Name the column, or give an expression, with ${flagOf(role)}.`);
}

export function single(fields: readonly Field[], option: OptionName): Field | undefined {
  if (fields.length > 1) throw new InputError(`${flagOf(option)} takes one column or expression, not a list.`);
  return fields[0];
}

async function resolveField(header: Header, option: OptionName, item: string): Promise<Field> {
  const whole = header.find(item);
  if (whole >= 0) return Field.ofColumn(header, whole);
  const nameable = option !== 'where' && option !== 'terminal' && option !== 'truncated' && option !== 'reward';
  const [, name = item, source = item] = (nameable && NAMED.exec(item)) || [];
  const column = header.find(source);
  if (column >= 0) return new Field(name, header, column);
  const isStem = header.names.some((text) => text.replace(/[_.]?\d+$/, '') === source);
  const remedy = `Correct ${flagOf(option)}${isStem ? ' or, if a row is a whole episode, give --wide' : ''}.`;
  if (!EXPRESSION.test(source.trim())) throw header.noSuchColumn(source.trim(), remedy);

  const [{ ExpressionError, parseExpression }, { compile }] = await Promise.all([
    import('../expression/syntax.js'),
    import('../expression/compile.js'),
  ]);
  const { notation } = header;
  const inputs = new Set<number>();
  const columnReader = (wanted: string): ((cells: Row) => Value) => {
    const index = header.find(wanted);
    if (index < 0) throw header.noSuchColumn(wanted, `Correct ${flagOf(option)}, and put any text in quotes.`);
    inputs.add(index);
    return (cells) => cells[index];
  };
  try {
    const evaluate = compile(parseExpression(source), { column: columnReader, notation });
    return new Field(name, header, -1, [...inputs], evaluate as (cells: Row) => Value);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    throw header.error(`${flagOf(option)} ${quoted(item)} is not a column, and as an expression: ${error.message}`);
  }
}
