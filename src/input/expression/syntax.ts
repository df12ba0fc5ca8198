import { type AnyNode, type CallExpression, parse } from 'acorn';

import { InputError } from '../../model/errors.js';
import { INPUT_LIMITS } from '../limits.js';
import type { Value } from '../values/value.js';
import { grouped, quoted } from '../wording.js';

/** An operator is a call too, under a name such as `<=` or `?:`. */
export type Expression =
  | { type: 'constant'; value: Value; isQuoted?: boolean }
  | { type: 'column'; name: string }
  | { type: 'call'; name: string; parts: Expression[] }
  | { type: 'recode'; subject: Expression; cases: [key: Expression, result: Expression][]; fallback?: Expression };

/** A fault in an expression's text. The caller says which option it came from. */
export class ExpressionError extends InputError {}

const STRING_OR_CONNECTIVE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|(?<=[\s)]|^)(and|or)(?=[\s(]|$)/gi;
const ORDERING = /^[<>]=?$/;
const TEST = /^([<>=]=?|startswith|endswith|includes)$/;
const UNSUPPORTED = 'only columns, numbers, quoted text, operators and the functions in docs/files.md are allowed.';
const CONSTANTS = new Map([
  ['undefined', null],
  ['NaN', null],
  ['Infinity', Infinity],
  ['Math.PI', Math.PI],
  ['Math.E', Math.E],
]);

const constant = (value: Value): Expression => ({ type: 'constant', value });
const text = (value: string): Expression => ({ type: 'constant', value: value.normalize('NFC'), isQuoted: true });
const call = (name: string, ...parts: Expression[]): Expression => ({ type: 'call', name, parts });

/** A bare `PI` is a column like any other name, unless `hasPi` says that there is none. */
export function parseExpression(source: string, hasPi = true): Expression {
  if (source.length > INPUT_LIMITS.expressionLength) {
    throw new ExpressionError(`it is longer than the limit of ${grouped(INPUT_LIMITS.expressionLength)} characters.`);
  }
  const code = source.replace(STRING_OR_CONNECTIVE, (string, word?: string) =>
    word === undefined ? string : /and/i.test(word) ? '&&' : '||',
  );
  const tree = javaScriptTree(code);
  const [body, row] = tree.type === 'ArrowFunctionExpression' ? [tree.body, tree.params[0]] : [tree];
  const expression = simplified(body, { row: row?.type === 'Identifier' ? row.name : 'd', hasPi });
  refuseQuotedColumns(expression);
  return expression;
}

/** Whether a column can be written with no `d.` before it, also in a rule. `class` and `if` cannot. */
export function isBareName(name: string): boolean {
  if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) || /^(if|else)$/i.test(name)) return false;
  try {
    return parseExpression(name).type === 'column';
  } catch {
    return false;
  }
}

/** SQL and R put a column's name in quotes. Here that is text, and `"sex" != "F"` would hold on every row. */
function refuseQuotedColumns(node: Expression): void {
  const parts = partsOf(node);
  const isTest = node.type === 'recode' || (node.type === 'call' && TEST.test(node.name));
  const name = parts.find((part) => part.type === 'constant' && part.isQuoted);
  if (isTest && name?.type === 'constant' && columnsIn(node).length === 0) {
    throw new ExpressionError(
      `${quoted(String(name.value))} is text, so its test reads no column. Write a column as d.name or d["two words"].`,
    );
  }
  parts.forEach(refuseQuotedColumns);
}

function javaScriptTree(code: string): AnyNode {
  // In d.x // 2 the user meant to divide.
  const comments: [] = [];
  try {
    const { body } = parse(`(${code})`, { ecmaVersion: 2022, preserveParens: true, onComment: comments });
    const whole = body.length === 1 && body[0].type === 'ExpressionStatement' && body[0].expression;
    if (whole && whole.type === 'ParenthesizedExpression' && comments.length === 0) return whole.expression;
  } catch {
    // The parser's message is about JavaScript, and would mislead.
  }
  throw new ExpressionError(
    `it is not a valid expression. Write a column as d.name or d["two words"], text in quotes, and a choice as test ? a : b.`,
  );
}

/** `row` is the name that stands before a column's, as `d` does in `d.age`. */
function simplified(node: AnyNode | null, { row, hasPi }: { row: string; hasPi: boolean }): Expression {
  const of = (part: AnyNode | null): Expression => simplified(part, { row, hasPi });
  switch (node?.type) {
    case 'ParenthesizedExpression':
      return of(node.expression);
    case 'Literal': {
      const { value, raw = '' } = node;
      if (typeof value === 'string') return text(value);
      if (node.regex || typeof value === 'bigint') break;
      // Codes and long ids keep their digits.
      return constant(/^(0\d+|\d{16,})$/.test(raw) ? raw : (value as Value));
    }
    case 'Identifier':
    case 'MemberExpression': {
      const path = pathOf(node);
      const value = !hasPi && path.join() === 'PI' ? Math.PI : CONSTANTS.get(path.join('.'));
      if (value !== undefined) return constant(value);
      const names = path.length > 1 && path[0] === row ? path.slice(1) : path;
      if (names.length === 1) return { type: 'column', name: names[0].normalize('NFC') };
      throw new ExpressionError(`write a column with a dot in its name as d[${JSON.stringify(names.join('.'))}].`);
    }
    case 'UnaryExpression':
      if (node.operator === '!') return call('!', of(node.argument));
      if (node.operator !== '-' && node.operator !== '+') break;
      return call('*', constant(node.operator === '-' ? -1 : 1), of(node.argument));
    case 'BinaryExpression':
    case 'LogicalExpression': {
      const [left, right] = [of(node.left), of(node.right)];
      if (ORDERING.test(node.operator) && left.type === 'call' && ORDERING.test(left.name)) {
        throw new ExpressionError('comparisons cannot be chained. Write 1 < x < 5 as 1 < x && x < 5.');
      }
      if (node.operator.startsWith('!=')) return call('!', call('==', left, right));
      return call(node.operator.replace('===', '=='), left, right);
    }
    case 'ConditionalExpression':
      return call('?:', of(node.test), of(node.consequent), of(node.alternate));
    case 'TemplateLiteral': {
      const [first, ...rest] = node.quasis.map(({ value }) => text(value.cooked ?? ''));
      return rest.reduce((before, after, at) => call('+', call('+', before, of(node.expressions[at])), after), first);
    }
    case 'CallExpression':
      return simplifiedCall(node, of);
    case 'AssignmentExpression':
      throw new ExpressionError('a single = assigns. Compare with ==.');
  }
  throw new ExpressionError(UNSUPPORTED);
}

/** A list or an object has a meaning only as the cases of `includes` or `recode`. */
function simplifiedCall(node: CallExpression, of: (part: AnyNode | null) => Expression): Expression {
  const { callee } = node;
  const owner = callee.type === 'MemberExpression' && !callee.computed ? callee.object : undefined;
  if (callee.type !== 'Identifier' && !(owner?.type === 'Identifier' && /^(op|aq|Math)$/.test(owner.name))) {
    throw new ExpressionError('there are no methods. Write d.x.f(y) as f(d.x, y).');
  }
  const name = pathOf(callee).at(-1)!;
  const [first, second, third] = node.arguments;
  const count = node.arguments.length;
  if (name === 'includes' && count === 2 && first.type === 'ArrayExpression') {
    const cases = first.elements.map((element): [Expression, Expression] => [of(element), constant(true)]);
    return { type: 'recode', subject: of(second), cases, fallback: constant(false) };
  }
  if (name === 'recode' && second?.type === 'ObjectExpression') {
    const cases = second.properties.map((entry): [Expression, Expression] => {
      if (entry.type !== 'Property' || entry.computed) throw new ExpressionError(UNSUPPORTED);
      return [entry.key.type === 'Identifier' ? text(entry.key.name) : of(entry.key), of(entry.value)];
    });
    return { type: 'recode', subject: of(first), cases, fallback: third && of(third) };
  }
  if (name === 'equal' && count === 2) return call('==', of(first), of(second));
  if (name === 'is_nan' && count === 1) return call('==', of(first), constant(null));
  return call(name, ...node.arguments.map(of));
}

/** The names in `a.b["c"]`. */
function pathOf(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'MemberExpression') {
    const { object, property, computed } = node;
    if (!computed && property.type === 'Identifier') return [...pathOf(object), property.name];
    if (property.type === 'Literal') return [...pathOf(object), String(property.value)];
  }
  throw new ExpressionError(UNSUPPORTED);
}

export function columnsIn(node: Expression): string[] {
  return node.type === 'column' ? [node.name] : partsOf(node).flatMap(columnsIn);
}

export function partsOf(node: Expression): Expression[] {
  if (node.type === 'recode') return [node.subject, node.cases, node.fallback ?? []].flat(2);
  return node.type === 'call' ? node.parts : [];
}
