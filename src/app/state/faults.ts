// Everything that stands in the way of a verdict, each with the control that it belongs beside.
import { checkAnalysis, checkImprovement } from '../../analysis/options.js';
import { messageOf } from '../../engine/failure.js';
import { blamedFor } from '../words/remedies.js';
import { type Choices, inEffect, rowKindOf, optionValues } from './choices.js';
import { askedOf } from './errands.js';
import type { PageState } from './streams.js';

export interface PageFault {
  readonly message: string;
  readonly option?: string;
  /** Which of the policies. */
  readonly index?: number;
}

const NEEDS: Readonly<Record<string, string>> = {
  episode: 'Choose the column that says whose row it is.',
  stop: 'Choose the column that says how long each was followed.',
  initial: 'Choose the file that says where episodes start.',
  action: 'Choose the column that holds the decision.',
  reward: 'Choose the column that holds the outcome.',
};

export function pageFaults(
  { choices, described, understood, analysed }: PageState,
  columns: readonly string[],
): PageFault[] {
  const { options, isLearning } = choices;
  const placed = (message: string): PageFault[] => [{ message, option: blamedFor(message, options, columns) }];
  if (described.fault) return placed(described.fault);
  if (columns.length === 0) return analysed.fault ? placed(analysed.fault) : [];

  const unanswered = needed(choices, columns).filter((name) => inEffect(options, name, columns).length === 0);
  if (unanswered.length > 0) return unanswered.map((option) => ({ option, message: NEEDS[option] }));
  const general = invalidOption(choices) ?? understood.fault;
  if (general) return placed(general);

  const count = optionValues(options.policy).length;
  if (count === 0 && !isLearning) return [{ option: 'policy', message: 'Add a policy to test, or have one learned.' }];
  const ofPolicies = (understood.value?.policies ?? []).flatMap(({ fault }, index) => {
    const message = fault?.replace(/^the policy rule ".*?": /s, '');
    return message ? { message, ...(index < count ? { option: 'policy', index } : { option: 'baseline' }) } : [];
  });
  return ofPolicies.length > 0 || !analysed.fault ? ofPolicies : placed(analysed.fault);
}

function needed(choices: Choices, columns: readonly string[]): string[] {
  const own = { decision: [], wide: [], 'follow-up': ['stop'], table: ['initial'], panel: ['episode'] };
  // Flags or next states can mark episodes with no column of ids, and the reader says so if they do not.
  const isOrdered = ['step', 'terminal'].some((name) => inEffect(choices.options, name, columns).length > 0);
  return [...own[rowKindOf(choices, columns)].filter((name) => name !== 'episode' || !isOrdered), 'action', 'reward'];
}

function invalidOption(choices: Choices): string | undefined {
  try {
    if (choices.isLearning) checkImprovement(askedOf(choices));
    else checkAnalysis({ ...askedOf(choices), policy: 'as logged' });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
