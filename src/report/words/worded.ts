import type { Assessment, Evaluation } from '../../inference/evaluation.js';
import { markovFinding, policyFindings, unitsFinding } from './findings.js';
import { verdictSentence } from './sentence.js';

export function worded(assessment: Assessment): Evaluation {
  const { bounds, verdicts, diagnostics, bootstrap, noIntervals } = assessment;
  const { markov, units, policies } = diagnostics;
  const delta = Math.max(...bounds.map((row) => row.delta));
  const findings = [
    ...(markov ? [markovFinding(markov)] : []),
    ...(units && noIntervals !== 'switched off'
      ? unitsFinding(units, bootstrap?.clusters ? 'cluster' : 'episode')
      : []),
    ...policies.flatMap((policy, index) => policyFindings(policy, verdicts[index].nominal!)),
  ];
  return {
    ...assessment,
    verdicts: verdicts.map((verdict) => ({
      ...verdict,
      sentence: verdictSentence(verdict, { ...assessment, delta, markov }),
    })),
    diagnostics: { ...diagnostics, findings },
  };
}
