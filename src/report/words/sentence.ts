// The sentences that the terminal and the page share: the verdict, the benchmarks, the fit and the verification.
import type { Assessment, Benchmark, Evaluation, FitReason, Tipping, Verdict } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import type { Verification } from '../../methods/diagnosis.js';
import { ROUNDING } from '../../model/objective.js';
import type { Time } from '../../model/table.js';
import { formatFactor, formatValue } from './format.js';
import { comesFromColumns } from './scope.js';
import {
  baselineName,
  deltaMeaning,
  gainIntervalName,
  isFragile,
  isSingleDecision,
  largestDelta,
  samplingText,
  showsFresh,
  sureGamma,
} from './terms.js';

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
  const { among, noIntervals, verification } = assessment;
  const whom = among ? `Among episodes that start with ${among.condition}, ` : '';
  const claims =
    verdict.verdict === 'undecided'
      ? [whom + undecided(verdict, assessment)]
      : [
          whom + decided(verdict, assessment),
          verdict.fresh && showsFresh(assessment) && freshBeside(verdict, verdict.fresh),
          isFragile(verdict) && 'The verdict is fragile: a very weak hidden factor could overturn it.',
          factorCaveat(assessment),
        ];
  return [
    ...claims,
    trainingCaveat(verdict, assessment),
    noIntervals && `Sampling error is not allowed for: ${NO_INTERVALS[noIntervals]}.`,
    stateCaveat(assessment),
    verification?.passed === false && 'An independent solver disagrees with these bounds. Do not use them.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** What the bounds assume of the hidden factor besides Γ, as phrases that follow "the hidden factor". */
export function factorLimits(assessment: Assessment): string[] {
  const { hidden, horizon, assumptions, confoundedSteps: steps } = assessment;
  const delta = largestDelta(assessment);
  const limits = [
    hidden === 'fresh' && !isSingleDecision(assessment) && 'is new at each step',
    delta < Infinity && `shifts ${deltaMeaning(assessment)} by at most ${formatValue(delta)}×`,
    ...assumptions,
    steps !== undefined &&
      steps < (isSingleDecision(assessment) ? 1 : horizon) &&
      `affects only the first ${steps === 1 ? 'decision' : `${steps} decisions`}`,
  ];
  return [...new Set(limits.filter((limit) => limit !== false))];
}

function undecided({ policy, cause, nominal }: Judged, assessment: Assessment): string {
  const hasBoth =
    nominal?.gain.ciLower !== undefined && nominal.gain.upper - nominal.gain.lower > ROUNDING * Math.abs(nominal.upper);
  const lesser = cause === 'missing data' ? 'Sampling error matters' : 'Missing data matter';
  const why = cause ? `: ${CAUSES[cause]}` : '';
  return `${policy} cannot be told apart from ${baselineName(assessment)}, even with no hidden factor${why}.${hasBoth ? ` ${lesser} less.` : ''}`;
}

function decided(verdict: Judged, assessment: Assessment): string {
  const { policy, tippingGamma, tippingGammaCi } = verdict;
  const relation = `${policy} ${verdict.verdict === 'better' ? 'beats' : 'is worse than'} ${baselineName(assessment)}`;
  const lasts = assessment.hidden === 'lasting' && !isSingleDecision(assessment);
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

export function factorCaveat(assessment: Assessment): string | false {
  const limits = factorLimits(assessment);
  return limits.length > 0 && `This assumes that the hidden factor ${limits.join(' and ')}.`;
}

/** A model that has seen these rows' outcomes picks the lucky actions, and nothing in the log can show that it did. */
function trainingCaveat({ policy }: Judged, assessment: Assessment): string | false {
  const models = [policy, assessment.baseline].filter(
    (name) => name !== undefined && comesFromColumns(assessment, name),
  );
  return (
    models.length > 0 &&
    `The model behind ${models.join(' or ')} is assumed not to have been trained on these rows: one that was can seem to gain from nothing.`
  );
}

/** Tables see only the state. That goes without saying only if they were chosen for passing every check. */
function stateCaveat(assessment: Assessment): string | false {
  const { fit, fitReason } = assessment;
  const { markov, units } = assessment.diagnostics;
  if (fit !== 'tables') return false;
  const assumes = 'assumes that the state holds all that matters of the record';
  if (markov?.status === 'failed')
    return `Do not rely on this: it ${assumes}, and the log fails the Markov test of that.`;
  if (markov?.status === 'untested') return `The verdict ${assumes}, which the log gives too little to test.`;
  if (!markov && !isSingleDecision(assessment))
    return `The verdict ${assumes}, which ${units ? 'this log' : 'a table'} cannot test.`;
  const isPooled = assessment.time === 'pooled' && !isSingleDecision(assessment);
  return fitReason === 'asked' && `The verdict ${assumes}${isPooled ? ', and that all steps are alike' : ''}.`;
}

/** Whether a verdict survives a benchmark: not at all, only within the benchmark's own Δ, or at any Δ. */
export type Fate = 'fails' | 'needs delta' | 'holds';

export function fateOf({ atYardstick }: Benchmark, policy: string): Fate {
  const { verdictHolds, holdsAtAnyDelta } = atYardstick.find((at) => at.policy === policy)!;
  return !verdictHolds ? 'fails' : holdsAtAnyDelta ? 'holds' : 'needs delta';
}

/** To follow "The verdict". `delta` names the benchmark's Δ. */
export function survivalText(assessment: Assessment, fate: Fate, delta: string): string {
  const factor = `a hidden factor that strong, ${samplingText(gainIntervalName(assessment) !== undefined)}`;
  if (fate === 'fails') return `would not survive ${factor}`;
  return `would survive ${factor}, ${fate === 'holds' ? 'whatever its Δ' : `but that relies on ${delta}: with no limit on Δ it would not`}`;
}

export function yardstickTexts({ gamma, delta }: Benchmark): [gamma: string, delta: string] {
  return [`Γ = ${formatFactor(gamma.yardstick)}`, `Δ = ${formatFactor(delta.yardstick)}`];
}

/** A benchmark's strength, and what it means for each verdict that it could overturn. */
export function benchmarkText(assessment: Assessment, benchmark: Benchmark): string {
  const [gamma, delta] = yardstickTexts(benchmark);
  const strength = `For comparison, ${benchmark.column} shifts the odds of an action by up to ${gamma}, and ${deltaMeaning(assessment)} by up to ${delta}.`;
  const outcomes = assessment.verdicts
    .filter(
      ({ policy, verdict }) => verdict !== 'undecided' && benchmark.atYardstick.some((row) => row.policy === policy),
    )
    .map(
      ({ policy, verdict }) =>
        `The verdict that ${policy} is ${verdict} ${survivalText(assessment, fateOf(benchmark, policy), delta)}.`,
    );
  return [strength, ...outcomes].join(' ');
}

const REASONS: Record<FitReason, string> = {
  asked: 'as the options ask',
  enough: 'because no check found the state wanting',
  covariates: 'because there are covariates',
  'continuous state': 'because a state column is continuous and has no bins',
  propensities: 'because the log has propensities',
  'policy column': 'because a policy reads more than the state',
  'split bin': 'because a group reads more than the state',
  'not markov': 'because the past still predicts what happens, given the state',
  'coarse bins': 'because the values behind a bin still predict the action and the outcome',
  'fine state': 'because the state is crossed so finely that a policy often meets no data',
  'early steps':
    'because early steps count most and may differ from later ones. If all are alike, give --time pooled for a narrower interval',
  'thin steps': 'because tables will not do and the steps have too few rows to be fitted apart',
  'long horizon': 'because tables will not do and the horizon passes the log',
};

/** Which fit was used, and why. */
export function fitSentence(fit: Evaluation['fit'], reason: FitReason, time: Time): string {
  const tables = time === 'pooled' ? 'tables with steps pooled' : 'tables, one for each step';
  return `Fitted by ${{ tables, regression: 'regression', pooled: 'one regression for all steps' }[fit]}, ${REASONS[reason]}.`;
}

export function verificationText({ backups, largestDifference, largestViolation, passed }: Verification): string {
  if (backups === 0)
    return 'Nothing was verified: the policy picks no action that has data and is small enough for GLPK.';
  return (
    `GLPK solved ${counted(backups, 'backup')} again, and ${passed ? 'agrees' : 'disagrees'}. The largest difference is ` +
    `${largestDifference.toExponential(1)}, and the largest fault in a witness is ${largestViolation.toExponential(1)}.`
  );
}
