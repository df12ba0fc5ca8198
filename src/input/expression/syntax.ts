import { type AnyNode, parse } from 'acorn';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { grouped } from '../wording.js';

/** The part of JavaScript's syntax that has a meaning here. */
export type Node =
  | { type: 'Literal'; value: string | number | boolean | null; isQuoted?: boolean }
  | { type: 'Column'; name: string }
  | { type: 'UnaryExpression'; operator: string; argument: Node }
  | { type: 'BinaryExpression' | 'LogicalExpression'; operator: string; left: Node; right: Node }
  | { type: 'ConditionalExpression'; test: Node; consequent: Node; alternate: Node }
  | { type: 'CallExpression'; name: string; arguments: Node[] }
  | { type: 'ArrayExpression'; elements: Node[] }
  | { type: 'ObjectExpression'; entries: [key: Node, value: Node][] };

/** A fault in an expression's text. The caller says which option it came from. */
export class ExpressionError extends InputError {}

const STRING = /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)/;
const LIBRARY = /^(op|aq|Math)$/;
const CONSTANTS = new Map([
  ['undefined', null],
  ['NaN', null],
  ['Infinity', Infinity],
  ['PI', Math.PI],
  ['Math.PI', Math.PI],
  ['Math.E', Math.E],
]);

export function unsupported(): ExpressionError {
  return new ExpressionError(
    'only columns, numbers, quoted text, operators and the functions in docs/files.md are allowed.',
  );
}

export function parseExpression(source: string): Node {
  if (source.length > LIMITS.expressionLength) {
    throw new ExpressionError(`it is longer than the limit of ${grouped(LIMITS.expressionLength)} characters.`);
  }
  const code = source
    .split(STRING)
    .map((piece, at) =>
      at % 2 ? piece : piece.replace(/(?<=[\s)]|^)(?:(and)|or)(?=[\s(]|$)/gi, (_, and) => (and ? '&&' : '||')),
    )
    .join('');
  const tree = javaScriptTree(code);
  const [row] = tree.type === 'ArrowFunctionExpression' ? tree.params : [];
  return simplified(
    tree.type === 'ArrowFunctionExpression' ? tree.body : tree,
    row?.type === 'Identifier' ? row.name : 'd',
  );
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
function simplified(node: AnyNode | null, row: string): Node {
  const of = (part: AnyNode | null): Node => simplified(part, row);
  switch (node?.type) {
    case 'ParenthesizedExpression':
      return of(node.expression);
    case 'Literal': {
      const { value, raw = '' } = node;
      if (typeof value === 'string') return text(value);
      if (node.regex || typeof value === 'bigint') throw unsupported();
      // Codes and long ids keep their digits.
      return { type: 'Literal', value: /^(0\d+|\d{16,})$/.test(raw) ? raw : (value as number | boolean | null) };
    }
    case 'Identifier':
    case 'MemberExpression': {
      const path = pathOf(node);
      const constant = CONSTANTS.get(path.join('.'));
      if (constant !== undefined) return { type: 'Literal', value: constant };
      const names = path.length > 1 && path[0] === row ? path.slice(1) : path;
      if (names.length === 1) return { type: 'Column', name: names[0].normalize('NFC') };
      throw new ExpressionError(`write a column with a dot in its name as d[${JSON.stringify(names.join('.'))}].`);
    }
    case 'UnaryExpression':
      return { type: node.type, operator: node.operator, argument: of(node.argument) };
    case 'BinaryExpression':
    case 'LogicalExpression':
      return { type: node.type, operator: node.operator, left: of(node.left), right: of(node.right) };
    case 'ConditionalExpression':
      return { type: node.type, test: of(node.test), consequent: of(node.consequent), alternate: of(node.alternate) };
    case 'TemplateLiteral':
      return node.quasis
        .flatMap(({ value }, at) => [...(at > 0 ? [of(node.expressions[at - 1])] : []), text(value.cooked ?? '')])
        .reduce((left, right) => ({ type: 'BinaryExpression', operator: '+', left, right }));
    case 'CallExpression': {
      const { callee } = node;
      const owner = callee.type === 'MemberExpression' && callee.object.type === 'Identifier' ? callee.object.name : '';
      if (callee.type !== 'Identifier' && !LIBRARY.test(owner)) {
        throw new ExpressionError('there are no methods. Write d.x.f(y) as f(d.x, y).');
      }
      const name = pathOf(callee).at(-1)!;
      return { type: node.type, name, arguments: node.arguments.map(of) };
    }
    case 'ArrayExpression':
      return { type: node.type, elements: node.elements.map(of) };
    case 'ObjectExpression': {
      const entries = node.properties.map((entry): [Node, Node] => {
        if (entry.type !== 'Property' || entry.computed) throw unsupported();
        return [entry.key.type === 'Identifier' ? text(entry.key.name) : of(entry.key), of(entry.value)];
      });
      return { type: node.type, entries };
    }
    case 'AssignmentExpression':
      throw new ExpressionError('a single = assigns. Compare with ==.');
    default:
      throw unsupported();
  }
}

function text(value: string): Node {
  return { type: 'Literal', value: value.normalize('NFC'), isQuoted: true };
}

/** The names in `a.b["c"]`. */
function pathOf(node: AnyNode): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type !== 'MemberExpression') throw unsupported();
  const { object, property, computed } = node;
  if (!computed && property.type === 'Identifier') return [...pathOf(object), property.name];
  if (property.type === 'Literal') return [...pathOf(object), String(property.value)];
  throw unsupported();
}
