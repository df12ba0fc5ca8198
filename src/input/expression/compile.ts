import type { Notation } from '../values/notation.js';
import { canonicalLabel } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { FUNCTIONS } from './functions.js';
import { asNumber, asText, asTruth, type Operand, type Present, sameValue } from './operands.js';
import { ARITHMETIC, arithmetic, equality, ORDERINGS, ordering } from './operators.js';
import { ExpressionError, type Node } from './syntax.js';

export type Evaluate<Row> = (row: Row) => Operand;

export interface Scope<Row> {
  readonly column: (name: string) => Evaluate<Row>;
  readonly notation: Notation;
}

type Of<Type extends Node['type']> = Node & { type: Type };

const CONSTANTS = new Map<string, Operand>([
  ['undefined', null],
  ['NaN', null],
  ['Infinity', Infinity],
  ['PI', Math.PI],
  ['E', Math.E],
]);
const OPERATOR_HINTS: Record<string, string> = { '^': '**', '&': '&&', '|': '||', in: 'includes([1, 2], d.x)' };

/**
 * Builds closures from the tree, so no text is ever run as code. Anything computed from a missing value is missing,
 * where JavaScript would treat it as 0.
 */
export function compile<Row>(node: Node, scope: Scope<Row>): Evaluate<Row> {
  switch (node?.type) {
    case 'ArrowFunctionExpression':
      return compile(node.body, scope);
    case 'Column':
    case 'Parameter':
      return scope.column(String(node.name));
    case 'Literal':
    case 'Constant': {
      const value = constant(node);
      return () => value;
    }
    case 'UnaryExpression':
      return unary(node, scope);
    case 'BinaryExpression':
      return binary(node, scope);
    case 'LogicalExpression':
      return logical(node.operator, compile(node.left, scope), compile(node.right, scope));
    case 'ConditionalExpression': {
      const [test, yes, no] = [node.test, node.consequent, node.alternate].map((part) => compile(part, scope));
      return (row) => {
        const value = test(row);
        return value === null ? null : asTruth(value) ? yes(row) : no(row);
      };
    }
    case 'TemplateLiteral': {
      const texts = node.quasis.map(({ value }) => value.cooked);
      const parts = node.expressions.map((part) => compile(part, scope));
      return withAll(parts, (values) => texts.reduce((all, text, at) => all + asText(values[at - 1]) + text));
    }
    case 'CallExpression':
      return call(node, scope);
    default:
      throw unsupported();
  }
}

function unsupported(): ExpressionError {
  return new ExpressionError(
    'only columns, numbers, quoted text, operators and the functions in docs/logs.md are allowed.',
  );
}

function constant(node: Node | undefined): Operand {
  if (node?.type === 'Constant' && CONSTANTS.has(node.name)) return CONSTANTS.get(node.name)!;
  if (node?.type !== 'Literal') throw unsupported();
  const { value, raw } = node;
  if (typeof value === 'string') return value.normalize('NFC');
  if (typeof value === 'number') return /^(0\d+|\d{16,})$/.test(raw) ? raw : value;
  if (typeof value === 'boolean' || raw === 'null') return value as boolean | null;
  throw unsupported();
}

/** Whether a node is text by its form. Row never count, so that `+` cannot join "01" and 1 into "011". */
function isText(node: Node): boolean {
  if (node.type === 'Literal') return typeof node.value === 'string';
  if (node.type === 'CallExpression') return FUNCTIONS.get(node.callee.name)?.givesText ?? false;
  if (node.type === 'ConditionalExpression') return isText(node.consequent) && isText(node.alternate);
  if (node.type === 'BinaryExpression') return node.operator === '+' && (isText(node.left) || isText(node.right));
  return node.type === 'TemplateLiteral';
}

function isBlank(node: Node): boolean {
  return (node.type === 'Literal' || node.type === 'Constant') && (constant(node) ?? '') === '';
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
  const [left, right] = [compile(node.left, scope), compile(node.right, scope)];
  const textual = isText(node.left) || isText(node.right);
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
    return withTwo(left, right, (a, b) => equal(a, b) === wanted);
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

function call<Row>({ callee: { name }, arguments: nodes }: Of<'CallExpression'>, scope: Scope<Row>): Evaluate<Row> {
  const { notation } = scope;
  if (name === 'includes' && nodes[0]?.type === 'ArrayExpression' && nodes.length === 2) {
    const tests = nodes[0].elements.map((right) =>
      compile({ type: 'BinaryExpression', operator: '==', left: nodes[1], right }, scope),
    );
    return tests.reduce(
      (any, test) => logical('||', any, test),
      () => false,
    );
  }
  if (name === 'recode' && nodes[1]?.type === 'ObjectExpression') return recode(nodes[0], nodes[1], nodes[2], scope);
  if (name === 'equal' && nodes.length === 2) {
    return compile({ type: 'BinaryExpression', operator: '==', left: nodes[0], right: nodes[1] }, scope);
  }
  if ((name === 'is_nan' || name === 'is_finite') && nodes.length === 1) {
    const operand = compile(nodes[0], scope);
    return name === 'is_nan' ? (row) => operand(row) === null : (row) => Number.isFinite(operand(row));
  }
  const callable = FUNCTIONS.get(name);
  if (!callable) {
    const remedy = name === 'lag' ? 'Use --lag or --previous-action.' : 'docs/logs.md lists those that are.';
    throw new ExpressionError(`the function ${quoted(name)} is not available: an expression sees one row. ${remedy}`);
  }
  const { call: run, takes, least, most } = callable;
  if (nodes.length < least || nodes.length > most) {
    const count = least === most ? least : most === Infinity ? `${least} or more` : `${least} to ${most}`;
    throw new ExpressionError(`${name} takes ${count} argument(s) here, not ${nodes.length}.`);
  }
  const operands = nodes.map((part) => compile(part, scope));
  const convert = nodes.map((_, at) => takes[Math.min(at, takes.length - 1)]);
  const [first, second] = convert;
  const checked = (result: unknown): Operand => {
    if (Number.isNaN(result)) throw new RowError(`${name} has no value for this row. Guard it with test ? a : b.`);
    return (result ?? null) as Operand;
  };
  if (nodes.length === 1) return withOne(operands[0], (a) => checked(run(first(a, notation))));
  if (nodes.length > 2)
    return withAll(operands, (all) => checked(run(...all.map((a, at) => convert[at](a, notation)))));
  return withTwo(operands[0], operands[1], (a, b) => checked(run(first(a, notation), second(b, notation))));
}

function recode<Row>(
  subject: Node,
  { properties }: Of<'ObjectExpression'>,
  fallback: Node | undefined,
  scope: Scope<Row>,
): Evaluate<Row> {
  const value = compile(subject, scope);
  const otherwise = fallback ? compile(fallback, scope) : value;
  const cases = properties.map(({ computed, key, value: result }) => {
    if (computed || !key) throw unsupported();
    return { key: canonicalLabel(String(key.name ?? key.value)), result: compile(result, scope) };
  });
  return (row) => {
    const found = value(row);
    if (found === null) return null;
    return (cases.find(({ key }) => sameValue(found, key, scope.notation))?.result ?? otherwise)(row);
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
