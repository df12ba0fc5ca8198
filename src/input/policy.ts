import { InputError } from '../model/errors.js';
import type { Choice, NamedPolicy } from '../model/policy.js';
import { hasherFor, hex, type InputFile, wholeFile } from './formats/file.js';
import { formatOf } from './formats/read.js';
import { INPUT_LIMITS } from './limits.js';
import type { LogOptions } from './options.js';
import { columnsFunction } from './policies/columns.js';
import { tableFunction } from './policies/file.js';
import { type PolicyFunction, tabulatePolicy } from './policies/function.js';
import type { PolicyData } from './policies/matching.js';
import { ruleInFile } from './policies/rule-file.js';
import { ruleFunction } from './policies/rule.js';
import { isPolicyRule, parsePolicy } from './policies/source.js';
import { baseName, printable, quoted } from './wording.js';

/** A policy as the user gave it, which belongs to no log. */
export interface PolicyDefinition {
  readonly name: string;
  /** What `LogOptions.policy` needs, to keep the columns that it reads. A table of states has none. */
  readonly text?: string;
  /** Finds its actions, states and columns in a log or table. The function also serves any part of that log. */
  resolve(data: PolicyData, options?: LogOptions): Promise<PolicyFunction & Pick<ReadPolicy, 'sha256'>>;
}

export interface ReadPolicy extends NamedPolicy, Pick<PolicyDefinition, 'text'>, Pick<PolicyFunction, 'named'> {
  /** Sentences for the user, about how it was understood. */
  readonly notes: readonly string[];
  /** Of the file's bytes, if it came from one. */
  readonly sha256?: string;
}

/** Reads a rule such as `replace if state >= 10 else as logged`, `column NAME` or `uniform`, or a policy file. */
export async function readPolicy(source: string | InputFile): Promise<PolicyDefinition> {
  if (typeof source === 'string') return writtenPolicy(source);
  const base = baseName(source.name);
  const name = base === 'standard input' ? 'policy' : base.replace(/(?<=.)(\.[^.]+)?\.gz$|(?<=.)\.[^.]+$/i, '');
  if (formatOf(source.name) !== 'csv')
    return { name, resolve: (data, options) => tableFunction(source, data.labels, options) };

  const hash = await hasherFor(source);
  const content = await wholeFile(source, hash, INPUT_LIMITS.policyBytes, 'Use * for the commonest action.');
  const sha256 = hex(hash.digest());
  const text = await ruleInFile(source.name, content);
  if (text === undefined) {
    const held = { name: source.name, createHash: source.createHash?.bind(source), bytes: () => content };
    return {
      name,
      resolve: async (data, options) => ({ ...(await tableFunction(held, data.labels, options)), sha256 }),
    };
  }
  const rule = writtenPolicy(text);
  return {
    name: rule.name === text ? name : rule.name,
    text,
    async resolve(data, options) {
      const policy = await rule.resolve(data, options);
      return {
        ...policy,
        sha256,
        notes: [`${printable(`${base} holds the rule '${text}'`)}.`, ...(policy.notes ?? [])],
      };
    },
  };
}

/** What the policy does in each state, or on each row, of this log or table. */
export async function applyPolicy(
  definition: PolicyDefinition,
  data: PolicyData,
  options?: LogOptions,
): Promise<ReadPolicy> {
  const policy = await definition.resolve(data, options);
  const { notes = [], named, oneOff, sha256 } = policy;
  return {
    name: definition.name,
    text: definition.text,
    ...tabulatePolicy(policy, data),
    notes,
    named,
    oneOff,
    sha256,
  };
}

function writtenPolicy(text: string): PolicyDefinition {
  const policy = isPolicyRule(text) ? parsePolicy(text) : undefined;
  return {
    name: policy?.name ?? text,
    text,
    async resolve(data, options = {}) {
      const { actions } = data.labels;
      if (!policy) throw neitherFileNorRule(text, actions);
      if (policy.kind === 'rule') return ruleFunction(policy, data, options);
      if (policy.kind === 'columns') return columnsFunction(policy, data);
      const choices = actions.map((_, action): Choice => [action, 1 / actions.length]);
      return { readsRow: false, caseOf: () => 0, choicesIn: () => choices };
    },
  };
}

function neitherFileNorRule(word: string, actions: readonly string[]): InputError {
  const action = actions.find((label) => label.toLowerCase() === word.trim().toLowerCase());
  const hint = action
    ? `To take that action everywhere, write ${quoted(`always ${action}`)}.`
    : `For a column of the log, write ${quoted(`column ${word}`)}. Other policies look like ${quoted(`always ${actions[0]}`)}, "ACTION if CONDITION else as logged" or "uniform".`;
  return new InputError(`the policy ${quoted(word)} is not a rule, and there is no such file. ${hint}`);
}
