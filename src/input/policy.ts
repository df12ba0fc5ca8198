import { basename } from 'node:path';

import type { Labels } from '../model/labels.js';
import type { NamedPolicy } from '../model/policy.js';
import { asLogLabels } from './labels.js';
import type { LogOptions } from './options.js';
import { readPolicyFile } from './policy/file.js';
import { isPolicyRule } from './policy/rule-syntax.js';

export { isPolicyRule };

export interface ReadPolicy extends NamedPolicy {
  /** Sentences for the user, about rows that had no effect. */
  readonly notes: readonly string[];
  /** Of the file's bytes. A rule has none. */
  readonly sha256?: string;
}

/** Reads a policy file, or a rule such as `replace if state >= 10 else as logged`, against a log's labels. */
export async function readPolicy(source: string, labels: Labels, options: LogOptions = {}): Promise<ReadPolicy> {
  if (isPolicyRule(source)) {
    const { policyFromRule } = await import('./policy/rule.js');
    return { ...policyFromRule(source, asLogLabels(labels)), notes: [] };
  }
  const name = source === '-' ? 'policy' : basename(source).replace(/(?<=.)(\.[^.]+)?\.gz$|(?<=.)\.[^.]+$/i, '');
  return { name, ...(await readPolicyFile(source, asLogLabels(labels), options)) };
}
