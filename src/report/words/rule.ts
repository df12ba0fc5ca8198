// What `improve` wrote, and why.
import type { Evaluation } from '../../inference/evaluation.js';
import type { ImproveResult, LearnedRule } from '../../inference/learned-rule.js';
import { counted, listed, printable, quoted } from '../../input/wording.js';
import { formatShare, formatValue } from './format.js';

/** A recorded confounder that is left out can be far stronger than Γ, and nothing else would give it away. */
export function withUnadjusted(evaluation: Evaluation, columns: readonly string[]): Evaluation {
  if (columns.length === 0) return evaluation;
  const [noun, which] = columns.length === 1 ? ['column', 'it'] : ['columns', 'any of them'];
  const caveat = `It is not adjusted for the log's ${noun} ${listed(columns)}. If ${which} came before the action and may have swayed it, add that to --covariates: the verdict may change.`;
  const verdicts = evaluation.verdicts.map((own) => ({ ...own, sentence: `${own.sentence} ${caveat}` }));
  return { ...evaluation, verdicts };
}

/** The outcome, and then what the candidate is and where its bounds come from. */
export function improvementSentences({
  candidateStates,
  certified,
  episodes,
  evaluation,
  rule,
}: ImproveResult): string[] {
  const atGamma = `at Γ = ${formatValue(evaluation.bounds.at(-1)!.gamma)}`;
  const unchanged = 'so the policy written is current practice: it acts as logged.';
  const budget = rule?.budget ? [budgetText(rule.budget, certified)] : [];
  if (candidateStates === 0) return [`No safe change was found ${atGamma}, ${unchanged}`, ...budget];

  const evidence = episodes?.heldOut ? 'The held-out episodes' : 'The data';
  const outcome = certified
    ? `${evidence} show a gain ${atGamma}, so the policy written is the candidate.`
    : `${evidence} do not show a gain ${atGamma}, ${unchanged}`;
  const candidate = rule
    ? `The candidate is the rule '${printable(rule.text)}'.`
    : `The candidate departs from current practice in ${counted(candidateStates, 'state')}.`;
  const source = episodes?.heldOut
    ? `It was learned on ${counted(episodes.learnedOn, 'episode')}, and its bounds below come from the other ${formatValue(episodes.heldOut)}.`
    : 'Its bounds below come from the data that it was learned on, so any sampling error flatters them.';
  return [outcome, `${candidate} ${source}`, ...budget];
}

function budgetText({ action, limit, share, logged }: NonNullable<LearnedRule['budget']>, certified: boolean): string {
  const spent = `The candidate takes ${quoted(action)} at ${formatShare(share)} of the logged decisions, within the budget of ${formatShare(limit)}.`;
  const practice = `Current practice takes it at ${formatShare(logged)}`;
  return certified || logged <= limit
    ? `${spent} ${practice}.`
    : `${spent} ${practice}, so the policy written is over the budget. If the budget must be met, the candidate is the best rule found that does, and its bounds say what that may cost.`;
}
