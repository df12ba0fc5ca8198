// The grammar of `--policy`, for all that is not a file.
import { InputError } from '../../model/errors.js';
import { splitList } from '../columns/field.js';
import { columnsIn, type Expression, ExpressionError, parseExpression } from '../expression/syntax.js';
import { quoted } from '../wording.js';

interface Written {
  readonly source: string;
  /** What stands before a colon, or else the whole text. */
  readonly name: string;
}

/** `ACTION if CONDITION else ACTION if CONDITION ... else ACTION`, or `always ACTION`. An action may be `shift +1`. */
export interface Rule extends Written {
  readonly kind: 'rule';
  /** The last has no condition. */
  readonly clauses: readonly { action: string; condition?: { text: string; tree: Expression } }[];
}

/** `column NAME`, or `probabilities ACTION=NAME, ACTION=NAME`. */
export interface Columns extends Written {
  readonly kind: 'columns';
  readonly columns: readonly { action?: string; column: string }[];
  /** Whether it is a lone column that may hold actions. */
  readonly mayBeActions: boolean;
}

const FILE_NAME = /\.(csv|tsv|txt|jsonl?|ndjson|parquet|pq|xls[xm]?|gz)$|^\.{0,2}[/\\]/i;
const NAME = /^([^:"'?]+):(?:\s+|(?=(?:always|columns?|probabilit(?:y|ies)|shift)\s|uniform\s*$))(.*)$/is;
const RULE = /(^|[\s:])(if\s|always\s|as logged\s*$)|(^|:)\s*shift\s+\S+\s*$|^\s*shift[-+]\d+\s*$/i;
const COLUMNS = /^\s*(columns?|probabilit(?:y|ies))\s+(\S.*)$/is;
const UNIFORM = /^\s*uniform\s*$/i;
const FOR_ACTION = /^("[^"]*"|'[^']*'|[^=<>!]+?)\s*=(?![=>])\s*(.+)$/s;
const EXAMPLE = `Write it as 'replace if state >= 10 else as logged', or as 'always replace'.`;

/** Decided by the text alone, so that a mistyped file name is reported as a missing file. */
export function isPolicyRule(source: string): boolean {
  const body = NAME.exec(source)?.[2] ?? source;
  return !FILE_NAME.test(source.trim()) && (RULE.test(source) || COLUMNS.test(body) || UNIFORM.test(body));
}

export function ruleError(source: string, message: string): InputError {
  return new InputError(`the policy rule ${quoted(source)}: ${message}`);
}

export function parsePolicy(source: string): Rule | Columns | (Written & { kind: 'uniform' }) {
  const [, name = source, body = source] = NAME.exec(source) ?? [];
  const written = { source, name: name.trim() };
  if (UNIFORM.test(body)) return { ...written, kind: 'uniform' };
  const [, keyword, list] = COLUMNS.exec(body) ?? [];
  // An action may itself be called "column".
  if (!list || splitAtWord(body, 'else').length > 1)
    return { ...written, kind: 'rule', clauses: clausesOf(source, body) };
  const columns = splitList(list).map((item) => {
    const [, action, column = item] = FOR_ACTION.exec(item) ?? [];
    return { action, column: column.replace(/^(["'])([^"']*)\1$/, '$2') };
  });
  if (columns.some(({ column }) => column === '')) throw ruleError(source, 'a column has no name.');
  const mayBeActions = /^c/i.test(keyword) && columns.length === 1 && columns[0].action === undefined;
  return { ...written, kind: 'columns', columns, mayBeActions };
}

/** The log's columns that a policy names. */
export function policyColumnNames(source: string): string[] {
  const policy = isPolicyRule(source) ? parsePolicy(source) : undefined;
  return policy?.kind === 'columns' ? policy.columns.map(({ column }) => column) : [];
}

/** The names that a rule's conditions read. */
export function conditionNames(source: string): string[] {
  const policy = isPolicyRule(source) ? parsePolicy(source) : undefined;
  if (policy?.kind !== 'rule') return [];
  return policy.clauses.flatMap(({ condition }) => (condition ? columnsIn(condition.tree) : []));
}

function clausesOf(source: string, body: string): Rule['clauses'] {
  const clauses = splitAtWord(body, 'else').map((clause) => {
    const [action, condition, ...extra] = splitAtWord(clause, 'if');
    if (action === '' || condition === '' || extra.length > 0)
      throw ruleError(source, `it is not understood. ${EXAMPLE}`);
    return { action: action.replace(/^always\s+/i, ''), condition };
  });
  if (clauses.findIndex(({ condition }) => condition === undefined) !== clauses.length - 1) {
    throw ruleError(source, `it must end with one "else" that says what to do in the remaining states. ${EXAMPLE}`);
  }
  try {
    return clauses.map(({ action, condition: text }) => ({
      action,
      condition: text === undefined ? undefined : { text, tree: parseExpression(text) },
    }));
  } catch (error) {
    throw error instanceof ExpressionError ? ruleError(source, error.message) : error;
  }
}

function splitAtWord(text: string, word: string): string[] {
  const pieces = [''];
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|(?<![\p{L}\p{N}])'(?:[^'\\]|\\.)*'|[\p{L}\p{N}_.-]+|./gsu)) {
    if (token.toLowerCase() === word) pieces.push('');
    else pieces[pieces.length - 1] += token;
  }
  return pieces.map((piece) => piece.trim().replace(/\s*,$/, ''));
}
