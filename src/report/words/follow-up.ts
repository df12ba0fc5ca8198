// How far subjects were followed, where each is one decision with a follow-up time.
import type { Finding, FollowUp } from '../../inference/evaluation.js';
import { grouped, quoted } from '../../input/wording.js';
import { note, warning } from './finding.js';

export function followUpSentence({ column, horizon, ended, censored, atRisk }: FollowUp): string {
  const weighting = censored > 0 ? ', whose weight goes to like subjects who were followed longer' : '';
  return (
    `Each row is one decision, followed for ${quoted(column)}. By the horizon of ${horizon}, ${grouped(ended)} had ended, ` +
    `${grouped(atRisk)} were still followed and ${grouped(censored)} were censored${weighting}.`
  );
}

export function tailFinding({ column, horizon, atRisk, thinAfter = Infinity }: FollowUp): Finding {
  const followed = `At the horizon of ${horizon}, ${grouped(atRisk)} ${atRisk === 1 ? 'subject is' : 'subjects are'} still at risk.`;
  if (thinAfter === Infinity) return note('horizon', followed);
  const tail = `After ${column} = ${thinAfter}, censoring leaves few at risk under some action`;
  if (horizon <= thinAfter) return note('horizon', `${followed} ${tail}.`);
  return warning(
    'horizon',
    `${followed} ${tail}, so the values rest on those few, and their intervals are rough.`,
    `Give --horizon ${thinAfter} or less.`,
  );
}
