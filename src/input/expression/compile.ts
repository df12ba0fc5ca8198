import type { Notation } from '../values/notation.js';
import { asText, asTruth, type Operand, type Present, RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { ARGUMENT_COUNTS, GIVES_TEXT, type Operation, operationsUnder, READS_TEXT } from './functions.js';
import { equality } from './operands.js';
import { type Expression, ExpressionError } from './syntax.js';

export type Evaluate<Row> = (row: Row) => Operand;

export interface Scope<Row> {
  /** A column's value as the file has it, before `notation` has read it. */
  readonly column: (name: string) => Evaluate<Row>;
  readonly notation: Notation;
}

const OPERATOR_HINTS: Record<string, string> = { '^': '**', '&': '&&', '|': '||', in: 'includes([1, 2], d.x)' };

/**
 * Builds closures from the tree, so no text is ever run as code. Anything computed from a missing value is missing,
 * where JavaScript would treat it as 0. With `spelled`, a column that is the result gives its text and not its number.
 */
export function compile<Row>(node: Expression, scope: Scope<Row>, spelled = false): Evaluate<Row> {
  const { notation } = scope;
  if (node.type === 'constant') return () => node.value;
  if (node.type === 'recode') return recode(node, scope);
  if (node.type === 'column') {
    const read = scope.column(node.name);
    return (row) => {
      const value = read(row);
      if (typeof value === 'string' && spelled) return notation.spelling(value);
      return typeof value === 'string' || typeof value === 'number' ? notation.value(value) : value;
    };
  }

  const { name, parts } = node;
  const compiled = (spelling: boolean): Evaluate<Row>[] => parts.map((part) => compile(part, scope, spelling));
  const textual = parts.some(isText);
  if (name === '?:') {
    const [test, yes, no] = parts.map((part, at) => compile(part, scope, spelled && at > 0));
    return (row) => {
      const value = test(row);
      return value === null ? null : asTruth(value) ? yes(row) : no(row);
    };
  }
  if (name === '??') {
    const [left, right] = compiled(spelled);
    return (row) => left(row) ?? right(row);
  }
  if (name === '&&' || name === '||') return logical(name === '||', compiled(false));
  if (name === '==') {
    const [left, right] = compiled(textual);
    if (parts.some(isBlank)) return (row) => (left(row) ?? '') === (right(row) ?? '');
    return unlessMissing(
      name,
      equality(textual, notation),
      parts[0].type === 'constant' ? [right, left] : [left, right],
    );
  }
  if (name === 'is_finite' && parts.length === 1) {
    const [operand] = compiled(false);
    return (row) => Number.isFinite(operand(row));
  }
  if (name === '+' && textual) return unlessMissing(name, (a, b) => asText(a) + asText(b), compiled(true));
  return unlessMissing(name, operationNamed(name, parts.length, notation), compiled(READS_TEXT.includes(name)));
}

/** Whether a node is text by its form. Columns never count, so that `+` cannot join "01" and 1 into "011". */
function isText(node: Expression): boolean {
  if (node.type !== 'call') return node.type === 'constant' && node.isQuoted === true;
  if (node.name === '?:') return node.parts.slice(1).every(isText);
  return node.name === '+' ? node.parts.some(isText) : GIVES_TEXT.includes(node.name);
}

function isBlank(node: Expression): boolean {
  return node.type === 'constant' && (node.value ?? '') === '';
}

function operationNamed(name: string, count: number, notation: Notation): Operation {
  const operation = operationsUnder(notation).get(name);
  if (!operation && /^(\W+|in|instanceof)$/.test(name)) {
    const hint = OPERATOR_HINTS[name];
    throw new ExpressionError(`the operator ${name} is not allowed.${hint ? ` Did you mean ${hint}?` : ''}`);
  }
  if (!operation) {
    const remedy = name === 'lag' ? 'Use --lag or --previous-action.' : 'docs/files.md lists those that are.';
    throw new ExpressionError(`the function ${quoted(name)} is not available: an expression sees one row. ${remedy}`);
  }
  const [least, most] = ARGUMENT_COUNTS[name] ?? [operation.length, operation.length];
  if (count >= least && count <= most) return operation;
  const wanted = least === most ? least : most === Infinity ? `${least} or more` : `${least} to ${most}`;
  throw new ExpressionError(`${name} takes ${wanted} argument(s) here, not ${count}.`);
}

/** Most operations have one or two operands, and making a list of those on each row would slow a command by a third. */
function unlessMissing<Row>(name: string, apply: Operation, operands: Evaluate<Row>[]): Evaluate<Row> {
  const [first, second, ...others] = operands;
  return (row) => {
    const a = first(row);
    const b = second?.(row);
    const rest = others.length > 0 ? others.map((operand) => operand(row)) : undefined;
    if (a === null || b === null || rest?.includes(null)) return null;
    const result = rest ? apply(a, b, ...(rest as Present[])) : apply(a, b);
    if (!Number.isNaN(result)) return result;
    const written = /\w/.test(name) ? name : `${asText(a)} ${name} ${asText(b)}`;
    throw new RowError(`${written} has no value for this row. Guard it with test ? a : b.`);
  };
}

/**
 * `decisive` is true for "or" and false for "and". Three-valued, as in SQL, except that `d.wage || 0` fills a blank as
 * it does in Arquero.
 */
function logical<Row>(decisive: boolean, [left, right]: Evaluate<Row>[]): Evaluate<Row> {
  return (row) => {
    const a = left(row);
    if (a !== null) return asTruth(a) === decisive ? a : right(row);
    const b = right(row);
    return (decisive ? b !== false : b === false) ? b : null;
  };
}

/** The result of the first key that the subject equals. With no fallback, other values stay as they are. */
function recode<Row>({ subject, cases, fallback }: Expression & { type: 'recode' }, scope: Scope<Row>): Evaluate<Row> {
  const { notation } = scope;
  const value = compile(subject, scope, true);
  const otherwise = fallback && compile(fallback, scope);
  const compiled = cases.map(([key, result]) => ({
    key: compile(key, scope),
    isBlank: isBlank(key),
    equal: equality(isText(subject) || isText(key), notation),
    result: compile(result, scope),
  }));
  const ifMissing = compiled.find((entry) => entry.isBlank)?.result;
  const others = compiled.filter((entry) => !entry.isBlank);
  return (row) => {
    const found = value(row);
    if (found === null) return ifMissing?.(row) ?? null;
    let undecided = false;
    for (const { key, equal, result } of others) {
      const candidate = key(row);
      if (candidate === null) undecided = true;
      else if (equal(found, candidate)) return result(row);
    }
    return undecided ? null : otherwise ? otherwise(row) : typeof found === 'string' ? notation.value(found) : found;
  };
}
