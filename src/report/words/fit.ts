import type { Evaluation, FitReason } from '../../inference/evaluation.js';
import type { Time } from '../../model/table.js';

const REASONS: Record<FitReason, string> = {
  asked: 'as the options ask',
  enough: 'because no check found the state wanting',
  covariates: 'because there are covariates',
  'continuous state': 'because a state column is continuous and has no bins',
  propensities: 'because the log has propensities',
  'policy column': 'because a policy reads more than the state',
  'not markov': 'because the past still predicts what happens, given the state',
  'coarse bins': 'because the values behind a bin still predict the action and the outcome',
  'fine state': 'because the state is crossed so finely that a policy often meets no data',
};

/** Which fit was used, and why. */
export function fitSentence(fit: Evaluation['fit'], reason: FitReason, time: Time): string {
  const tables = time === 'pooled' ? 'tables with steps pooled' : 'tables, one for each step';
  return `Fitted by ${fit === 'regression' ? 'regression' : tables}, ${REASONS[reason]}.`;
}
