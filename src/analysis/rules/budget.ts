// `--budget`, and any other share of a log's decisions that a tree's choices settle.
import { sum } from 'd3-array';

import type { LogLabels } from '../../input/episodes/labels.js';
import { findAction, unknownAction } from '../../input/policies/matching.js';
import { quoted } from '../../input/wording.js';
import type { ScoredRows } from '../../learners/policy-tree/tree.js';
import { type Episodes, episodeCount } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { AS_LOGGED } from '../../model/policy.js';
import type { RuleLanguage } from './language.js';

export interface ActionBudget {
  readonly action: number;
  readonly limit: number;
}

export function budgetIn(text: string, { actions }: LogLabels): ActionBudget {
  const [, name, number, percent] = /^\s*(.+?)\s*=\s*(\d*\.?\d+)\s*(%?)\s*$/s.exec(text) ?? [];
  const limit = Number(number) / (percent ? 100 : 1);
  if (!(limit <= 1)) {
    throw new InputError(
      `--budget ${quoted(text)} must be an action and a share from 0 to 1, as in ${quoted(`${actions.at(-1)}=0.2`)}.`,
    );
  }
  const action = findAction(name, actions);
  if (action === undefined)
    throw new InputError(`--budget: ${unknownAction(name, actions).replace(/, and \* .*/, '.')}`);
  if (action === AS_LOGGED) throw new InputError('--budget limits an action, and "as logged" is none.');
  return { action, limit };
}

/** Each row's share of the decisions within the horizon, by its episode's weight. */
export function rowShares(episodes: Episodes, horizon: number): Float64Array {
  const { episodeStart, step, weight } = episodes;
  const weights = new Float64Array(step.length);
  for (let episode = 0, row = 0; episode < episodeCount(episodes); episode++)
    for (; row < episodeStart[episode + 1]; row++) weights[row] = step[row] < horizon ? (weight?.[episode] ?? 1) : 0;
  const total = sum(weights);
  return weights.map((own) => own / total);
}

/** Scores whose total is the share of the decisions that `counts`, given the action chosen and the one logged. */
export function shareScores(
  { choices }: RuleLanguage,
  logged: Int32Array,
  shares: Float64Array,
  counts: (chosen: number, logged: number) => boolean,
): Pick<ScoredRows, 'choices' | 'scores'> {
  const scores = new Float64Array(logged.length * choices.length);
  choices.forEach(({ action }, choice) => {
    for (let row = 0; row < logged.length; row++)
      if (counts(action, logged[row])) scores[row * choices.length + choice] = shares[row];
  });
  return { choices: choices.length, scores };
}
