import type { Evaluation, FitReason } from '../../inference/evaluation.js';
import type { Time } from '../../model/table.js';

export function fitSentence(fit: Evaluation['fit'], reason: FitReason, time: Time): string {
  if (fit === 'regression') return `Fitted by regression (${reason}).`;
  return time === 'pooled' ? 'Steps are pooled.' : 'Each step has its own table.';
}
