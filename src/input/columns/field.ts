import { InputError } from '../../model/errors.js';
import { compile } from '../expression/compile.js';
import { ExpressionError, parseExpression } from '../expression/syntax.js';
import type { Header, InputRow } from '../formats/header.js';
import { flagOf, type LogOptions } from '../options.js';
import { readFlag, RowError, type Value, within } from '../values/value.js';
import { quoted } from '../wording.js';

/** The options that stand for the column of their own name when they are not given. */
const STANDARD = ['episode', 'step', 'state', 'action', 'reward', 'terminal', 'truncated', 'weight'] as const;
const OTHERS = [
  'nextState',
  'stop',
  'covariates',
  'propensity',
  'lag',
  'where',
  'benchmark',
  'cluster',
  'policy',
] as const;
type FieldOption = (typeof STANDARD)[number] | (typeof OTHERS)[number];

const DESCRIPTIVE: readonly FieldOption[] = ['state', 'covariates', 'lag', 'benchmark'];

const NAMED = /^\s*([\p{L}_][\p{L}\p{N}_]*)\s*=(?![=>])(.*)$/su;
const QUOTED = /^\s*(["'`])((?:(?!\1).)+)\1\s*$/s;
const EXPRESSION = /[-+*/%<>=!?&|(["'`]|\bd\.|^[\d.]+$/;

/** A column, or an expression over columns. */
export class Field {
  constructor(
    /** What policies and `--bins` call it. */
    readonly name: string,
    readonly header: Header,
    /** −1 for an expression. */
    readonly column: number,
    /** The columns that it reads. */
    readonly inputs: readonly number[] = [column],
    private readonly evaluate?: (cells: InputRow) => Value,
  ) {}

  static ofColumn(header: Header, column: number): Field {
    return new Field(header.names[column], header, column);
  }

  get description(): string {
    return `${this.evaluate ? 'expression' : 'column'} ${quoted(this.name)}`;
  }

  value(cells: InputRow): Value {
    if (this.evaluate === undefined) return cells[this.column];
    try {
      return this.evaluate(cells);
    } catch (error) {
      throw this.blame(error);
    }
  }

  /** As an expression sees it: a number, unless it is text. */
  operand(cells: InputRow): Value {
    return this.evaluate ? this.value(cells) : this.header.notation.value(cells[this.column]);
  }

  /** NaN if missing. */
  number(cells: InputRow): number {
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

  flag(cells: InputRow): boolean {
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
    const moved: InputRow[number][] = [];
    return new Field(`next ${this.name}`, this.header, -1, columns, (cells) => {
      for (let at = 0; at < inputs.length; at++) moved[inputs[at]] = cells[columns[at]];
      return evaluate(moved);
    });
  }
}

/** A column as an expression names it. */
export function reference(name: string): string {
  return /^[a-z_]\w*$/i.test(name) ? `d.${name}` : `d[${JSON.stringify(name).replaceAll("'", '\\u0027')}]`;
}

/** Every name that these options might look for in a header. */
export function expectedNames(options: LogOptions): string[] {
  const specs = [
    ...STANDARD.map((option) => options[option] ?? option),
    ...OTHERS.map((option) => options[option] ?? (option === 'nextState' ? 'next_state' : [])),
  ];
  const words = (spec: string): string[] => spec.match(/[\p{L}_][\p{L}\p{N}_]*/gu) ?? [];
  return specs.flat().flatMap((spec) => [spec, ...splitList(spec), ...spec.split(/["']/), ...words(spec)]);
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

export function listedItems(header: Header, lists: string | readonly string[]): string[] {
  return [lists]
    .flat()
    .flatMap((list) => (header.find(list) >= 0 ? [list] : splitList(list)))
    .filter((item) => item !== '');
}

/** The fields that an option lists. An empty text lists none, which switches off a column of the standard name. */
export function fieldsOf(header: Header, options: LogOptions, option: FieldOption): Field[] {
  const lists = options[option];
  if (lists !== undefined) return listedItems(header, lists).map((item) => resolveField(header, option, item));
  const column = STANDARD.some((name) => name === option) ? header.findStandard(option) : -1;
  return column < 0 ? [] : [Field.ofColumn(header, column)];
}

export function fieldOf(header: Header, options: LogOptions, option: FieldOption): Field | undefined {
  const fields = fieldsOf(header, options, option);
  if (fields.length > 1) throw new InputError(`${flagOf(option)} takes one column or expression, not a list.`);
  return fields[0];
}

export function refuseAbsent(header: Header, option: FieldOption): never {
  throw header.noSuchColumn(option, `Name the column, or give an expression, with ${flagOf(option)}.`);
}

export function resolveField(header: Header, option: FieldOption, item: string): Field {
  const whole = header.find(item);
  if (whole >= 0) return Field.ofColumn(header, whole);
  const nameable = option !== 'where' && option !== 'terminal' && option !== 'truncated' && option !== 'reward';
  const [, given, source = item] = (nameable && NAMED.exec(item)) || [];
  const name = given ?? item;
  const inQuotes = QUOTED.exec(source)?.[2];
  const column = header.find(inQuotes ?? source);
  if (column >= 0) return new Field(given ?? header.names[column], header, column);
  const isStem = header.names.some((text) => text.replace(/[_.]?\d+$/, '') === source);
  const remedy = `Correct ${flagOf(option)}${isStem ? ' or, if a row is a whole episode, give --wide' : ''}.`;
  if (inQuotes || !EXPRESSION.test(source.trim())) throw header.noSuchColumn(inQuotes ?? source.trim(), remedy);

  const inputs = new Set<number>();
  const columnReader = (wanted: string): ((cells: InputRow) => Value) => {
    const index = header.find(wanted);
    if (index < 0) throw header.noSuchColumn(wanted, `Correct ${flagOf(option)}, and put any text in quotes.`);
    inputs.add(index);
    return (cells) => cells[index];
  };
  try {
    const tree = parseExpression(source, header.names.includes('PI'));
    const evaluate = compile(tree, { column: columnReader, notation: header.notation });
    if (inputs.size === 0 && DESCRIPTIVE.includes(option)) {
      const none = option === 'state' ? ', or --state "" for one state' : '';
      throw header.error(
        `${flagOf(option)} ${quoted(item)} reads no column, and so adjusts for nothing. Give a column's name${none}.`,
      );
    }
    return new Field(name, header, -1, [...inputs], evaluate as (cells: InputRow) => Value);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    throw header.error(`${flagOf(option)} ${quoted(item)} is not a column, and as an expression: ${error.message}`);
  }
}
