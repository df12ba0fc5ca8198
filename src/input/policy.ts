import { existsSync } from 'node:fs';
import { basename } from 'node:path';

import { InputError } from '../model/errors.js';
import { type Choice, decisionRule, type NamedPolicy } from '../model/policy.js';
import { ExpressionError } from './expression/syntax.js';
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

/** Reads a policy file, a rule such as `replace if state >= 10 else as logged`, `column NAME` or `uniform`. */
export async function readPolicy(source: string, data: PolicyData, options: LogOptions = {}): Promise<ReadPolicy> {
  const { labels } = data;
  if (!isPolicyRule(source)) {
    if (!/[./\\]|^-$/.test(source) && !existsSync(source)) throw neitherFileNorRule(source, labels.actions);
    const name = source === '-' ? 'policy' : basename(source).replace(/(?<=.)(\.[^.]+)?\.gz$|(?<=.)\.[^.]+$/i, '');
    return { name, ...(await readPolicyFile(source, labels, options)) };
  }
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
