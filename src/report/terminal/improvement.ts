import type { ImproveResult } from '../../inference/learned-rule.js';
import { improvementSentences } from '../words/rule.js';
import { summary } from './summary.js';
import { wrapped } from './text.js';

/** What `improve` wrote and why, followed by the candidate's bounds. */
export function improvementSummary(improvement: ImproveResult, columns?: number): string {
  const text = improvementSentences(improvement).map((sentence) => `${wrapped(sentence, columns)}\n`);
  const bounds = improvement.candidateStates > 0 ? `\n${summary(improvement.evaluation, { columns })}` : '';
  return text.join('') + bounds;
}
