import type { Assessment, Evaluation, Finding } from '../../inference/evaluation.js';
import { policyFindings } from './findings.js';
import { plainWriters, type Writers } from './format.js';
import { logFindings } from './log-findings.js';
import { verdictSentence } from './sentence.js';
import { seenFrom } from './terms.js';

/** Adds each verdict's sentence, and the diagnostics in words. */
export function worded(assessment: Assessment): Evaluation {
  const { verdicts, diagnostics } = assessment;
  return {
    ...assessment,
    verdicts: verdicts.map((verdict) => ({
      ...verdict,
      sentence: verdictSentence(verdict, seenFrom(assessment, verdict.policy)),
    })),
    diagnostics: { ...diagnostics, findings: findingsOf(assessment, plainWriters(assessment)) },
  };
}

/** Those on the log as a whole come first. */
export function findingsOf(assessment: Assessment, writers: Writers): Finding[] {
  const { policies } = assessment.diagnostics;
  return [
    ...logFindings(assessment),
    ...policies.flatMap((own) => policyFindings(own, seenFrom(assessment, own.policy), writers)),
  ];
}
