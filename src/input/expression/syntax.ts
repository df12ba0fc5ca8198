import { parse } from 'arquero';

import { InputError } from '../../model/errors.js';
import { LIMITS } from '../limits.js';
import { grouped } from '../wording.js';

/** The part of Arquero's syntax tree that has a meaning here. `compile` refuses any other node. */
export type Node =
  | { type: 'Literal'; value: unknown; raw: string }
  | { type: 'Column' | 'Parameter' | 'Constant'; name: string }
  | { type: 'UnaryExpression'; operator: string; argument: Node }
  | { type: 'BinaryExpression' | 'LogicalExpression'; operator: string; left: Node; right: Node }
  | { type: 'ConditionalExpression'; test: Node; consequent: Node; alternate: Node }
  | { type: 'CallExpression'; callee: { name: string }; arguments: Node[] }
  | { type: 'ArrayExpression'; elements: Node[] }
  | {
      type: 'ObjectExpression';
      properties: { computed: boolean; key?: { name?: string; value?: string }; value: Node }[];
    }
  | { type: 'TemplateLiteral'; quasis: { value: { cooked: string } }[]; expressions: Node[] }
  | { type: 'ArrowFunctionExpression'; body: Node };

/** A fault in an expression's text. The caller says which option it came from. */
export class ExpressionError extends InputError {}

const NOT_COLUMNS = new Set(['d', 'op', 'aq', 'Math', 'undefined', 'Infinity', 'NaN', 'PI']);
const STRING = /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/;
const METHOD_CALL = /(?<!\b(op|Math))\.\s*[a-z_]\w*\s*\(/i;

/**
 * Arquero only parses. Its compiler passes `"".constructor.constructor` and the like on to `Function`, and even its
 * parser runs whatever is inside `d[...]` unless it is given another compiler, so none of it may see users' text.
 */
export function parseExpression(source: string): Node {
  if (source.length > LIMITS.expressionLength) {
    throw new ExpressionError(`it is longer than the limit of ${grouped(LIMITS.expressionLength)} characters.`);
  }
  const pieces = source.split(STRING);
  const unquoted = pieces.filter((_, at) => at % 2 === 0).join('');
  if (closesUnopened(unquoted)) throw new ExpressionError(explain(''));
  // Arquero would call the function and drop what comes before the dot.
  if (METHOD_CALL.test(unquoted)) throw new ExpressionError('there are no methods. Write d.x.f(y) as f(d.x, y).');
  const code = pieces.map((piece, at) => (at % 2 === 0 ? inArqueroWords(piece) : piece)).join('');
  // Declaring each word a parameter lets `age` stand for `d.age`.
  const argument = /^\s*\(?\s*(\w+)\s*\)?\s*=>/.exec(code)?.[1];
  const words = (code.match(/[\p{L}_][\p{L}\p{N}_]*/gu) ?? []).filter(
    (word) => !NOT_COLUMNS.has(word) && word !== argument,
  );
  const table = { params: () => Object.fromEntries(words.map((word) => [word, null])), column: () => [] };
  try {
    const { exprs } = parse({ value: code }, { ast: true, table, compiler: { param: refuseToRun } });
    return exprs[0] as Node;
  } catch (error) {
    throw new ExpressionError(explain(error instanceof Error ? error.message : ''));
  }
}

/** In Arquero, `min` and `max` run down a column. */
function inArqueroWords(code: string): string {
  return code
    .replace(/(?<=[\s)]|^)and(?=[\s(]|$)/gi, '&&')
    .replace(/(?<=[\s)]|^)or(?=[\s(]|$)/gi, '||')
    .replace(/\bmin(?=\s*\()/g, 'least')
    .replace(/\bmax(?=\s*\()/g, 'greatest');
}

/** Arquero wraps the text in brackets, and silently ignores whatever follows if the text closes them. */
function closesUnopened(code: string): boolean {
  let depth = 0;
  return (code.match(/[()]/g) ?? []).some((bracket) => (depth += bracket === '(' ? 1 : -1) < 0);
}

function refuseToRun(): never {
  throw new Error('Invalid member expression');
}

function explain(message: string): string {
  if (message.startsWith('Assignments')) return 'a single = assigns. Compare with ==.';
  if (message.startsWith('Invalid function call')) {
    return `${message.split('\n')[0].replace('Invalid function call: ', '')} calls an unknown function. docs/logs.md lists the functions.`;
  }
  return `it is not a valid expression. Write a column as d.name or d["two words"], text in quotes, and a choice as test ? a : b.`;
}
