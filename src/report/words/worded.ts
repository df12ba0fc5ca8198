import type { Assessment, Evaluation, Finding, PolicyDiagnostics } from '../../inference/evaluation.js';
import { logFindings } from './findings/log.js';
import {
  balanceFinding,
  estimatorsFinding,
  giveawayFindings,
  modelFinding,
  overlapFinding,
} from './findings/models.js';
import { dataFinding, driversFinding, horizonFinding, widthFinding } from './findings/policy.js';
import { verdictSentence } from './sentence.js';

const FINDERS = [
  estimatorsFinding,
  dataFinding,
  overlapFinding,
  balanceFinding,
  modelFinding,
  horizonFinding,
  widthFinding,
  driversFinding,
];

/** The rest would only repeat what is said of the policies. */
const BASELINE_FINDERS = [estimatorsFinding, dataFinding, overlapFinding, balanceFinding];

/** Adds each verdict's sentence, and the diagnostics in words. */
export function worded(assessment: Assessment): Evaluation {
  const { verdicts, diagnostics } = assessment;
  const findings = [
    ...logFindings(assessment),
    ...diagnostics.policies.flatMap((own) => policyFindings(own, assessment)),
  ];
  return {
    ...assessment,
    verdicts: verdicts.map((verdict) => ({ ...verdict, sentence: verdictSentence(verdict, assessment) })),
    diagnostics: { ...diagnostics, findings },
  };
}

function policyFindings(own: PolicyDiagnostics, assessment: Assessment): Finding[] {
  const { policy } = own;
  const nominal = assessment.verdicts.find((verdict) => verdict.policy === policy)?.nominal;
  const findings = nominal
    ? [...giveawayFindings(own), ...FINDERS.map((find) => find(own, assessment, nominal))]
    : BASELINE_FINDERS.map((find) => find(own, assessment, assessment.verdicts[0].nominal!.baseline));
  return findings.filter((finding) => finding !== undefined).map((finding) => ({ ...finding, policy }));
}
