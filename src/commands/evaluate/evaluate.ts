import type { Evaluation } from '../../inference/evaluation.js';
import { type ReadPolicy, readPolicy } from '../../input/policy.js';
import { type Analysis, type CheckedAnalysis, checkAnalysis } from './analysis.js';
import { assess } from './assess.js';
import { fingerprint, logOptionsOf, readEvidence } from './evidence.js';
import { type Evidence, type RunOptions, settingsOf } from './settings.js';

/** Bounds each policy's value, and compares it with current practice. Bad input rejects with an `InputError`. */
export async function evaluate(analysis: Analysis, options: RunOptions = {}): Promise<Evaluation> {
  const checked = checkAnalysis(analysis);
  const { evidence, objective, summary } = await readEvidence(checked);
  const policies = await readPolicies(checked, evidence);
  const policyFiles = policies.flatMap(({ sha256 }, index) =>
    sha256 ? [fingerprint(checked.policy[index], sha256)] : [],
  );
  const notes = policies.flatMap((policy) => policy.notes);
  const data = {
    ...summary,
    description: [summary.description, ...notes].join(' '),
    files: [...summary.files, ...policyFiles],
  };
  options.onRead?.(data);
  return { ...(await assess(evidence, policies, settingsOf(checked, objective, options))), data };
}

async function readPolicies(analysis: CheckedAnalysis, { labels }: Evidence): Promise<ReadPolicy[]> {
  const policies: ReadPolicy[] = [];
  for (const source of analysis.policy) {
    const policy = await readPolicy(source, labels, logOptionsOf(analysis));
    // Files in different folders may share a name, and results are told apart by it.
    let { name } = policy;
    for (let copy = 2; policies.some((other) => other.name === name); copy++) name = `${policy.name} (${copy})`;
    policies.push({ ...policy, name });
  }
  return policies;
}
