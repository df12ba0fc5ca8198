import type { Evaluation } from '../../analysis/evaluation.js';
import { isPolicyRule, readPolicy } from '../../input/policy.js';
import type { NamedPolicy } from '../../model/policy.js';
import { type Analysis, type CheckedAnalysis, checkAnalysis } from './analysis.js';
import { assess } from './assess.js';
import { logOptionsOf, readEvidence } from './evidence.js';
import { fingerprint } from './fingerprint.js';
import { type Evidence, type RunOptions, settingsOf } from './settings.js';

/** Bounds each policy's value, and compares it with current practice. Bad input rejects with an `InputError`. */
export async function evaluate(analysis: Analysis, options: RunOptions = {}): Promise<Evaluation> {
  const checked = checkAnalysis(analysis);
  const { evidence, objective, summary } = await readEvidence(checked);
  const policies = await readPolicies(checked, evidence);
  const policyFiles = checked.policy.filter((source) => !isPolicyRule(source)).map((file) => fingerprint(file));
  const files = [...summary.files, ...(await Promise.all(policyFiles))];
  options.onRead?.(summary);
  const assessment = await assess(evidence, policies, settingsOf(checked, objective, options));
  return { ...assessment, data: { ...summary, files } };
}

async function readPolicies(analysis: CheckedAnalysis, { labels }: Evidence): Promise<NamedPolicy[]> {
  const policies: NamedPolicy[] = [];
  for (const source of analysis.policy) {
    const policy = await readPolicy(source, labels, logOptionsOf(analysis));
    // Files in different folders may share a name, and results are told apart by it.
    let { name } = policy;
    for (let copy = 2; policies.some((other) => other.name === name); copy++) name = `${policy.name} (${copy})`;
    policies.push({ rules: policy.rules, name });
  }
  return policies;
}
