import { InputError } from '../model/errors.js';
import { type Choice, decisionRule, type NamedPolicy } from '../model/policy.js';
import { ExpressionError } from './expression/syntax.js';
import { hasherFor, hex, type InputFile, wholeFile } from './formats/file.js';
import { INPUT_LIMITS } from './limits.js';
import type { LogOptions } from './options.js';
import { policyFromColumns } from './policies/columns.js';
import { readPolicyFile } from './policies/file.js';
import type { PolicyData } from './policies/matching.js';
import { policyFromRule } from './policies/rule.js';
import { isPolicyRule, parsePolicy, ruleError } from './policies/source.js';
import { quoted } from './wording.js';

export { isPolicyRule };

export interface ReadPolicy extends NamedPolicy {
  /** Sentences for the user, about how it was understood. */
  readonly notes: readonly string[];
  /** Of the file's bytes. A rule has none. */
  readonly sha256?: string;
}

/** A policy as the user gave it, which belongs to no log. */
export interface PolicyDefinition {
  readonly name: string;
  /** What `LogOptions.policy` needs, to keep the columns that it reads. A table of states has none. */
  readonly text?: string;
  readonly file?: InputFile;
  /** Of the file's bytes. */
  readonly sha256?: string;
}

/** Reads a policy file, a rule such as `replace if state >= 10 else as logged`, `column NAME` or `uniform`. */
export async function readPolicy(source: string | InputFile): Promise<PolicyDefinition> {
  if (typeof source === 'string')
    return { name: isPolicyRule(source) ? parsePolicy(source).name : source, text: source };
  const hash = await hasherFor(source);
  const content = await wholeFile(source, hash, INPUT_LIMITS.parquetBytes);
  const name =
    source.name === 'standard input'
      ? 'policy'
      : source.name.replace(/^.*[/\\]/s, '').replace(/(?<=.)(\.[^.]+)?\.gz$|(?<=.)\.[^.]+$/i, '');
  return { name, file: { ...source, bytes: () => content }, sha256: hex(hash.digest()) };
}

/** What the policy does in each state or row of this log or table. */
export async function applyPolicy(
  definition: PolicyDefinition,
  data: PolicyData,
  options: LogOptions = {},
): Promise<ReadPolicy> {
  const { labels } = data;
  const { text: source = '', file, sha256 } = definition;
  if (file) return { name: definition.name, sha256, ...(await readPolicyFile(file, labels, options)) };
  if (!isPolicyRule(source)) throw neitherFileNorRule(source, labels.actions);
  const policy = parsePolicy(source);
  const { name } = policy;
  if (policy.kind === 'columns') return { name, ...policyFromColumns(policy, data) };
  if (policy.kind === 'uniform') {
    const choices = labels.actions.map((_, action): Choice => [action, 1 / labels.actions.length]);
    return { name, rules: [decisionRule(labels.states.length, () => choices)], notes: [] };
  }
  try {
    return { name, ...policyFromRule(policy, data, options), notes: [] };
  } catch (error) {
    throw error instanceof ExpressionError ? ruleError(source, error.message) : error;
  }
}

function neitherFileNorRule(word: string, actions: readonly string[]): InputError {
  const action = actions.find((label) => label.toLowerCase() === word.trim().toLowerCase());
  const hint = action
    ? `To take that action everywhere, write ${quoted(`always ${action}`)}.`
    : `For a column of the log, write ${quoted(`column ${word}`)}. Other policies look like ${quoted(`always ${actions[0]}`)}, "ACTION if CONDITION else as logged" or "uniform".`;
  return new InputError(`the policy ${quoted(word)} is not a rule, and there is no such file. ${hint}`);
}
