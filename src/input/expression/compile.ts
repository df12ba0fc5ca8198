import type { Notation } from '../values/notation.js';
import { asText, asTruth, type Operand, type Present, RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { FUNCTIONS } from './functions.js';
import { ARITHMETIC, arithmetic, asNumber, equality, ORDERINGS, ordering } from './operands.js';
import { ExpressionError, type Node, unsupported } from './syntax.js';

export type Evaluate<Row> = (row: Row) => Operand;

export interface Scope<Row> {
  /** A column's value as the file has it, before `notation` has read it. */
  readonly column: (name: string) => Evaluate<Row>;
  readonly notation: Notation;
}

type Of<Type extends Node['type']> = Node & { type: Type };

const OPERATOR_HINTS: Record<string, string> = { '^': '**', '&': '&&', '|': '||', in: 'includes([1, 2], d.x)' };

/**
 * Builds closures from the tree, so no text is ever run as code. Anything computed from a missing value is missing,
 * where JavaScript would treat it as 0. With `spelled`, a column that is the result gives its text and not its number.
 */
export function compile<Row>(node: Node, scope: Scope<Row>, spelled = false): Evaluate<Row> {
  switch (node.type) {
    case 'Column': {
      const [read, { notation }] = [scope.column(node.name), scope];
      return (row) => {
        const value = read(row);
        if (typeof value === 'string') return spelled ? notation.spelling(value) : notation.value(value);
        return typeof value === 'number' ? notation.value(value) : value;
      };
    }
    case 'Literal':
      return () => node.value;
    case 'UnaryExpression':
      return unary(node, scope);
    case 'BinaryExpression':
      return binary(node, scope);
    case 'LogicalExpression': {
      const [left, right] = [node.left, node.right].map((part) =>
        compile(part, scope, spelled && node.operator === '??'),
      );
      return logical(node.operator, left, right);
    }
    case 'ConditionalExpression': {
      const test = compile(node.test, scope);
      const [yes, no] = [node.consequent, node.alternate].map((part) => compile(part, scope, spelled));
      return (row) => {
        const value = test(row);
        return value === null ? null : asTruth(value) ? yes(row) : no(row);
      };
    }
    case 'CallExpression':
      return call(node, scope);
    default:
      throw unsupported();
  }
}

/** Whether a node is text by its form. Columns never count, so that `+` cannot join "01" and 1 into "011". */
function isText(node: Node): boolean {
  if (node.type === 'Literal') return node.isQuoted === true;
  if (node.type === 'CallExpression') return FUNCTIONS.get(node.name)?.givesText ?? false;
  if (node.type === 'ConditionalExpression') return isText(node.consequent) && isText(node.alternate);
  return node.type === 'BinaryExpression' && node.operator === '+' && (isText(node.left) || isText(node.right));
}

function isBlank(node: Node): boolean {
  return node.type === 'Literal' && (node.value ?? '') === '';
}

function unary<Row>({ operator, argument }: Of<'UnaryExpression'>, scope: Scope<Row>): Evaluate<Row> {
  const operand = compile(argument, scope);
  const sign = operator === '-' ? -1 : 1;
  if (operator === '!') return withOne(operand, (value) => !asTruth(value));
  if (operator === '-' || operator === '+') return withOne(operand, (value) => sign * asNumber(value, scope.notation));
  throw unsupported();
}

function binary<Row>(node: Of<'BinaryExpression' | 'LogicalExpression'>, scope: Scope<Row>): Evaluate<Row> {
  const { operator } = node;
  const { notation } = scope;
  const textual = isText(node.left) || isText(node.right);
  const [left, right] = [node.left, node.right].map((part) => compile(part, scope, textual && /^[+=!]/.test(operator)));
  if (operator === '+' && textual) return withTwo(left, right, (a, b) => asText(a) + asText(b));
  if (Object.hasOwn(ARITHMETIC, operator)) return withTwo(left, right, arithmetic(operator, notation));
  if (Object.hasOwn(ORDERINGS, operator)) {
    if (node.left.type === 'BinaryExpression' && Object.hasOwn(ORDERINGS, node.left.operator)) {
      throw new ExpressionError('comparisons cannot be chained. Write 1 < x < 5 as 1 < x && x < 5.');
    }
    return withTwo(left, right, ordering(operator, notation));
  }
  if (/^[=!]==?$/.test(operator)) {
    const wanted = operator[0] === '=';
    if (isBlank(node.left) || isBlank(node.right))
      return (row) => ((left(row) ?? '') === (right(row) ?? '')) === wanted;
    const equal = equality(textual, notation);
    const [subject, candidate] = node.left.type === 'Literal' ? [right, left] : [left, right];
    return withTwo(subject, candidate, (a, b) => equal(a, b) === wanted);
  }
  const hint = OPERATOR_HINTS[operator];
  throw new ExpressionError(`the operator ${operator} is not allowed.${hint ? ` Did you mean ${hint}?` : ''}`);
}

/** Three-valued, as in SQL, except that `d.wage || 0` fills a blank as it does in Arquero. */
function logical<Row>(operator: string, left: Evaluate<Row>, right: Evaluate<Row>): Evaluate<Row> {
  if (operator === '??') return (row) => left(row) ?? right(row);
  const decisive = operator === '||';
  return (row) => {
    const a = left(row);
    if (a !== null) return asTruth(a) === decisive ? a : right(row);
    const b = right(row);
    return (decisive ? b !== false : b === false) ? b : null;
  };
}

function call<Row>({ name, arguments: nodes }: Of<'CallExpression'>, scope: Scope<Row>): Evaluate<Row> {
  const { notation } = scope;
  if (name === 'includes' && nodes[0]?.type === 'ArrayExpression' && nodes.length === 2) {
    const [yes, no] = [true, false].map((value): Node => ({ type: 'Literal', value }));
    return recode(
      nodes[1],
      nodes[0].elements.map((element) => [element, yes]),
      no,
      scope,
    );
  }
  if (name === 'recode' && nodes[1]?.type === 'ObjectExpression')
    return recode(nodes[0], nodes[1].entries, nodes[2], scope);
  if (name === 'equal' && nodes.length === 2) {
    return compile({ type: 'BinaryExpression', operator: '==', left: nodes[0], right: nodes[1] }, scope);
  }
  if ((name === 'is_nan' || name === 'is_finite') && nodes.length === 1) {
    const operand = compile(nodes[0], scope);
    return name === 'is_nan' ? (row) => operand(row) === null : (row) => Number.isFinite(operand(row));
  }
  const callable = FUNCTIONS.get(name);
  if (!callable) {
    const remedy = name === 'lag' ? 'Use --lag or --previous-action.' : 'docs/files.md lists those that are.';
    throw new ExpressionError(`the function ${quoted(name)} is not available: an expression sees one row. ${remedy}`);
  }
  const { call: apply, takes, least, most, readsText } = callable;
  if (nodes.length < least || nodes.length > most) {
    const count = least === most ? least : most === Infinity ? `${least} or more` : `${least} to ${most}`;
    throw new ExpressionError(`${name} takes ${count} argument(s) here, not ${nodes.length}.`);
  }
  const operands = nodes.map((part, at) => compile(part, scope, readsText && takes[at] !== asNumber));
  const convert = nodes.map((_, at) => takes[Math.min(at, takes.length - 1)]);
  const [first, second] = convert;
  const checked = (result: unknown): Operand => {
    if (Number.isNaN(result)) throw new RowError(`${name} has no value for this row. Guard it with test ? a : b.`);
    return (result ?? null) as Operand;
  };
  if (nodes.length === 1) return withOne(operands[0], (a) => checked(apply(first(a, notation))));
  if (nodes.length > 2)
    return withAll(operands, (all) => checked(apply(...all.map((a, at) => convert[at](a, notation)))));
  return withTwo(operands[0], operands[1], (a, b) => checked(apply(first(a, notation), second(b, notation))));
}

/** The result of the first key that the subject equals. With no fallback, other values stay as they are. */
function recode<Row>(
  subject: Node,
  entries: [Node, Node][],
  fallback: Node | undefined,
  scope: Scope<Row>,
): Evaluate<Row> {
  const { notation } = scope;
  const value = compile(subject, scope, true);
  const otherwise = fallback && compile(fallback, scope);
  const cases = entries.map(([key, result]) => ({
    key: compile(key, scope),
    isBlank: isBlank(key),
    equal: equality(isText(subject) || isText(key), notation),
    result: compile(result, scope),
  }));
  const ifMissing = cases.find((entry) => entry.isBlank)?.result;
  const others = cases.filter((entry) => !entry.isBlank);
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

function withOne<Row>(operand: Evaluate<Row>, apply: (a: Present) => Operand): Evaluate<Row> {
  return (row) => {
    const a = operand(row);
    return a === null ? null : apply(a);
  };
}

function withTwo<Row>(
  left: Evaluate<Row>,
  right: Evaluate<Row>,
  apply: (a: Present, b: Present) => Operand,
): Evaluate<Row> {
  return (row) => {
    const a = left(row);
    const b = right(row);
    return a === null || b === null ? null : apply(a, b);
  };
}

function withAll<Row>(operands: Evaluate<Row>[], apply: (values: Present[]) => Operand): Evaluate<Row> {
  return (row) => {
    const values = operands.map((operand) => operand(row));
    return values.includes(null) ? null : apply(values as Present[]);
  };
}
