import type { Assessment, Tipping, Verdict } from '../../inference/evaluation.js';
import { formatFactor, formatValue } from './format.js';
import { baselineName, deltaMeaning, sureGamma } from './terms.js';

type Judged = Assessment['verdicts'][number];

const CAUSES: Record<NonNullable<Verdict['cause']>, string> = {
  'missing data': 'missing data leave room for either to be better',
  'sampling error': 'sampling error could explain the difference',
  'no difference': 'the data show no difference between them',
};

const NO_INTERVALS: Record<NonNullable<Assessment['noIntervals']>, string> = {
  table: 'a table has no episodes to measure it on',
  'switched off': 'intervals were switched off',
  'one unit': 'the log has a single episode or cluster',
};

/** The verdict for someone who has not read the paper, with every assumption that narrows it. */
export function verdictSentence(verdict: Judged, assessment: Assessment): string {
  const { noIntervals, verification } = assessment;
  const claims =
    verdict.verdict === 'undecided'
      ? [undecided(verdict, assessment)]
      : [decided(verdict, assessment), verdict.fresh && freshBeside(verdict, verdict.fresh), factorCaveat(assessment)];
  return [
    ...claims,
    noIntervals && `Sampling error is not allowed for: ${NO_INTERVALS[noIntervals]}.`,
    stateCaveat(assessment),
    verification?.passed === false && 'An independent solver disagrees with these bounds. Do not use them.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** What the bounds assume of the hidden factor besides Γ, as phrases that follow "the hidden factor". */
export function factorLimits(assessment: Assessment): string[] {
  const { hidden, horizon, bounds, assumptions, confoundedSteps: steps } = assessment;
  const delta = bounds.reduce((largest, row) => Math.max(largest, row.delta), 1);
  const limits = [
    hidden === 'fresh' && 'is new at each step',
    delta < Infinity && `shifts ${deltaMeaning(assessment)} by at most ${formatValue(delta)}×`,
    ...assumptions,
    steps !== undefined &&
      steps < horizon &&
      `affects only the first ${steps === 1 ? 'decision' : `${steps} decisions`}`,
  ];
  return [...new Set(limits.filter((limit) => limit !== false))];
}

function undecided({ policy, cause }: Judged, assessment: Assessment): string {
  const why = cause ? `: ${CAUSES[cause]}` : '';
  return `${policy} cannot be told apart from ${baselineName(assessment)}, even with no hidden factor${why}.`;
}

function decided(verdict: Judged, assessment: Assessment): string {
  const { policy, tippingGamma, tippingGammaCi } = verdict;
  const relation = `${policy} ${verdict.verdict === 'better' ? 'beats' : 'is worse than'} ${baselineName(assessment)}`;
  const lasts = assessment.hidden === 'lasting' && assessment.horizon > 1;
  const shifts = `a ${lasts ? 'lasting ' : ''}hidden factor shifts the odds of an action`;
  const sure = sureGamma(verdict);
  if (sure === Infinity) return `${relation} however much ${shifts}.`;
  const unsure = tippingGamma < Infinity ? formatFactor(tippingGamma) : 'no limit';
  const aside = tippingGammaCi === undefined ? '' : ` (${unsure} before sampling error)`;
  return `${relation} unless ${shifts} by more than ${formatFactor(sure)}${aside}.`;
}

function freshBeside(lasting: Tipping, fresh: Tipping): string {
  const [own, beside] = [lasting, fresh].map((tipping) => formatFactor(sureGamma(tipping)));
  if (own === beside) return 'That is so whether it lasts or is new at each step.';
  return `One that is new at each step ${sureGamma(fresh) < Infinity ? `would need ${beside}` : 'could not overturn this'}.`;
}

function factorCaveat(assessment: Assessment): string | false {
  const limits = factorLimits(assessment);
  return limits.length > 0 && `This assumes that the hidden factor ${limits.join(' and ')}.`;
}

/** Tables see only the state. That goes without saying only if they were chosen for passing every check. */
function stateCaveat({ fit, fitReason, horizon, diagnostics: { markov, units } }: Assessment): string | false {
  if (fit !== 'tables') return false;
  const assumes = 'assumes that the state holds all that matters of the record';
  if (markov?.status === 'failed')
    return `Do not rely on this: it ${assumes}, and the log fails the Markov test of that.`;
  if (markov?.status === 'untested') return `The verdict ${assumes}, which the log gives too little to test.`;
  if (!markov && horizon > 1) return `The verdict ${assumes}, which ${units ? 'this log' : 'a table'} cannot test.`;
  return fitReason === 'asked' && `The verdict ${assumes}.`;
}
