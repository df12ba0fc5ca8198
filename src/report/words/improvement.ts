import type { Improvement } from '../../inference/evaluation.js';
import { summary } from '../terminal/summary.js';

export function improvementText({ changedStates, episodes, evaluation }: Improvement, columns?: number): string {
  if (changedStates === 0)
    return 'No change to current practice survives that much hidden bias: the policy acts as logged.\n';
  const source = episodes?.heldOut
    ? `It was learned on ${episodes.learnedOn} episodes, and its bounds below come from the other ${episodes.heldOut}.`
    : 'Its bounds below come from the data that it was learned on, so any sampling error flatters them.';
  const states = `${changedStates} state${changedStates === 1 ? '' : 's'}`;
  return `The policy departs from current practice in ${states}.\n${source}\n\n${summary(evaluation, { columns })}`;
}
