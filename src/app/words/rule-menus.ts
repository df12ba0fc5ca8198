// A rule as rows of menus, and back. The text is what is kept, so the menus can never say something else.
import { reference } from '../../input/columns/field.js';
import { columnsIn, type Expression, isBareName, parseExpression } from '../../input/expression/syntax.js';
import { isPolicyRule, parsePolicy } from '../../input/policies/source.js';
import { InputError } from '../../model/errors.js';

export const COMPARISONS = {
  '==': 'is',
  '!=': 'is not',
  '<': 'is under',
  '<=': 'is at most',
  '>': 'is over',
  '>=': 'is at least',
  '== null': 'is blank',
  '!= null': 'is not blank',
};

export interface MenuTest {
  readonly column: string;
  readonly comparison: keyof typeof COMPARISONS;
  readonly value: string;
}

/** An action is its label, or absent for "as logged". */
export interface RuleMenus {
  readonly name: string;
  readonly cases: readonly { readonly action?: string; readonly tests: readonly MenuTest[] }[];
  readonly otherwise?: string;
}

export function menusText({ name, cases, otherwise }: RuleMenus): string {
  const clauses = cases.map(
    ({ action, tests }) => `${actionText(action)} if ${tests.map(testText).join(' and ')} else `,
  );
  const always = cases.length === 0 && otherwise !== undefined ? 'always ' : '';
  const title = name.replaceAll(/[:"'?]/g, '').trim();
  return `${title && `${title}: `}${clauses.join('')}${always}${actionText(otherwise)}`;
}

function actionText(action?: string): string {
  if (action === undefined) return 'as logged';
  return /^[\p{L}\p{N}_-]+$/u.test(action) && !/^(if|else|always|columns?)$/i.test(action)
    ? action
    : JSON.stringify(action);
}

function testText({ column, comparison, value }: MenuTest): string {
  const isPlain = isBareName(column) && !/^(and|or)$/i.test(column);
  const start = `${isPlain ? column : reference(column)} ${comparison}`;
  if (comparison.endsWith('null')) return start;
  // In an ordering, 1.50 is a number and not a code.
  const isDecimal = /^[<>]/.test(comparison) && /^-?\d*\.\d+$/.test(value);
  return `${start} ${literalText(isDecimal ? String(Number(value)) : value)}`;
}

/** A code such as 007 or 250.10 keeps its digits. */
export function literalText(value: string): string {
  return /^-?(0|[1-9]\d{0,14})(\.\d*[1-9])?$/.test(value) ? value : JSON.stringify(value);
}

/** Absent if the text says more than the menus can. */
export function menusOf(source: string): RuleMenus | undefined {
  const rule = isPolicyRule(source) ? orNothing(() => parsePolicy(source)) : undefined;
  if (rule?.kind !== 'rule') return undefined;
  const cases = rule.clauses.map(({ action, condition }) => ({
    action: /^as\s+logged$/i.test(action) ? undefined : unquoted(action),
    tests: condition ? conjuncts(condition.tree).map(menuTestOf) : [],
  }));
  if (cases.some(({ tests }) => tests.includes(undefined))) return undefined;
  const name = rule.name === source.trim() ? '' : rule.name;
  return { name, cases: cases.slice(0, -1) as RuleMenus['cases'], otherwise: cases.at(-1)!.action };
}

function unquoted(text: string): string {
  const tree = /^["']/.test(text) ? orNothing(() => parseExpression(text)) : undefined;
  return tree?.type === 'constant' ? String(tree.value) : text;
}

function conjuncts(node: Expression): Expression[] {
  return node.type === 'call' && node.name === '&&' ? node.parts.flatMap(conjuncts) : [node];
}

function menuTestOf(node: Expression): MenuTest | undefined {
  if (node.type !== 'call') return undefined;
  const [left, right] = node.parts;
  if (node.name === '!') {
    const test = menuTestOf(left);
    return test?.comparison.startsWith('==')
      ? { ...test, comparison: test.comparison.replace('=', '!') as never }
      : undefined;
  }
  const value = right && constantIn(right);
  if (left?.type !== 'column' || value === undefined) return undefined;
  const comparison = value === null ? `${node.name} null` : node.name;
  return Object.hasOwn(COMPARISONS, comparison)
    ? { column: left.name, comparison: comparison as never, value: value ?? '' }
    : undefined;
}

function constantIn(node: Expression): string | null | undefined {
  if (node.type === 'constant') return node.value === null ? null : String(node.value);
  const [sign, size] = node.type === 'call' && node.name === '*' ? node.parts.map(constantIn) : [];
  return sign === '-1' && size && /^\d/.test(size) ? `-${size}` : undefined;
}

/** An expression that only compares a column with a value. */
export function simpleTest(source: string): MenuTest | undefined {
  const tree = orNothing(() => parseExpression(source));
  return tree && menuTestOf(tree);
}

function orNothing<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The columns that a formula reads, as far as it can be understood. It may start with a name and an equals sign. */
export function columnsRead(source: string): string[] {
  const tree = orNothing(() => parseExpression(source.replace(/^\s*\w+\s*=(?![=>])/, '')));
  return tree ? columnsIn(tree) : [];
}
