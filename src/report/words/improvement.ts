import type { Improvement } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import { summary } from '../terminal/summary.js';
import { wrapped } from '../terminal/text.js';
import { formatValue } from './format.js';

/** What `improve` wrote and why, followed by the candidate's bounds. */
export function improvementText(improvement: Improvement, columns?: number): string {
  const { candidateStates, certified, episodes, evaluation } = improvement;
  const atGamma = `at Γ = ${formatValue(evaluation.bounds.at(-1)!.gamma)}`;
  const unchanged = 'so the policy written is current practice: it acts as logged.';
  if (candidateStates === 0) return `${wrapped(`No change is safe ${atGamma}, ${unchanged}`, columns)}\n`;

  const evidence = episodes?.heldOut ? 'The held-out episodes' : 'The data';
  const outcome = certified
    ? `${evidence} show a gain ${atGamma}, so the policy written is the candidate.`
    : `${evidence} do not show a gain ${atGamma}, ${unchanged}`;
  const source = episodes?.heldOut
    ? `It was learned on ${counted(episodes.learnedOn, 'episode')}, and its bounds below come from the other ${formatValue(episodes.heldOut)}.`
    : 'Its bounds below come from the data that it was learned on, so any sampling error flatters them.';
  const candidate = `The candidate departs from current practice in ${counted(candidateStates, 'state')}. ${source}`;
  return `${wrapped(outcome, columns)}\n${wrapped(candidate, columns)}\n\n${summary(evaluation, { columns })}`;
}
